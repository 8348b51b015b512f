// Package mindscape tests the mindscape through the real program.
package mindscape

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/mindscape/calendar"
	"mycelium/test/harness"
	"mycelium/test/mindscape/planted"
)

var expect = harness.Expect

func TestMain(m *testing.M) { harness.Main(m) }

type args = harness.Args

var (
	now    = time.Now().UTC()
	monday = calendar.DayOf(now).Monday().UTC()
)

// home is a scratch vault, with a client that stays connected to it.
type home struct {
	*harness.Home
	client *harness.Client
}

func newHome(t *testing.T, settings ...string) home {
	h := harness.NewHome(t, settings...)
	return home{h, h.Stdio()}
}

// mapped returns a home that holds messages with their vectors, and their map.
func mapped(t *testing.T, messages []planted.Message) home {
	h := newHome(t)
	h.add(messages)
	return h
}

func (h home) add(messages []planted.Message) {
	h.T.Helper()
	if err := planted.Store(h.T.Context(), h.Data, harness.Key, messages); err != nil {
		h.T.Fatal(err)
	}
	h.Must("enrich")
}

// importTexts adds messages without their vectors.
func (h home) importTexts(messages []planted.Message) {
	var items []args
	for _, m := range messages {
		items = append(items, args{"id": m.ID, "content": m.Content, "timestamp": m.Time.Format(time.RFC3339)})
	}
	h.call("importMessages", args{"messages": items})
}

var garbage = regexp.MustCompile(`NaN|[+-]Inf|%!|<nil>|-0\.0+\b`)

// call also checks what must hold of every reply.
func (h home) call(tool string, arguments args) string {
	h.T.Helper()
	text := h.client.Call(tool, arguments)
	if garbage.MatchString(text) || len(text) > memory.MaxReply {
		h.T.Errorf("%s %v gave %d bytes:\n%s", tool, arguments, len(text), text)
	}
	return text
}

var territoryID = regexp.MustCompile(`(?i)territory (\d+)`)

func idsIn(text string) (ids []string) {
	for _, m := range territoryID.FindAllStringSubmatch(text, -1) {
		ids = append(ids, m[1])
	}
	return ids
}

func (h home) territories() string {
	return h.call("mindscape", args{"view": "territories", "limit": 300})
}

// everything joins the replies of every reader of the map.
func (h home) everything() string {
	h.T.Helper()
	replies := []string{h.territories(), h.call("getContext", args{"include": []string{"phase"}})}
	for i, granularity := range []string{"alpha", "theta", "delta", "alpha"} {
		replies = append(replies,
			h.call("cognitiveState", args{
				"level": "all", "granularity": granularity, "detail": []any{nil, "flow", "shape", nil}[i],
			}),
			h.call("cognitiveHistory", args{
				"period": "all", "granularity": granularity, "windowType": calendar.Steppings[i],
				"metric": "topology_h0_persistence_entropy",
			}),
			h.call("mindscape", args{"scale": []string{"immediate", "session", "daily", "weekly"}[i]}),
			h.call("mindscape", args{"view": "time", "range": []string{"7d", "30d", "90d", "all"}[i]}))
	}
	for _, scope := range []string{"territories", "themes", "realms"} {
		replies = append(replies, h.call("searchMindscape", args{"scope": scope, "limit": 50, "includeTopology": true}))
	}
	for _, id := range idsIn(replies[0]) {
		for _, view := range []string{"territory", "explore", "time"} {
			replies = append(replies, h.call("mindscape", args{
				"view": view, "territory": id, "depth": 3, "range": "all",
			}))
		}
	}
	return strings.Join(replies, "\n")
}
