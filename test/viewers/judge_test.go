package viewers

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"mycelium/internal/memory"
)

// viewer is someone who asks, with what the rule promises them. It is written out
// here, and shares no code with the rule.
type viewer struct {
	name string
	memory.Viewer
	// reaches reports whether an item is in the viewer's part of the vault. Nil stands for all.
	reaches func(*item) bool
}

func (v viewer) isOwner() bool { return v.Audience == memory.AudienceOwner }

func (v viewer) mayAsk() bool { return v.Audience >= memory.AudienceAssistant && !v.Grant.NoSensitive }

func (v viewer) mayWrite() bool { return v.Audience >= memory.AudienceAssistant && !v.Grant.ReadOnly }

// canGet reports whether there is any way for the viewer to see an item.
func (v viewer) canGet(i *item) bool {
	return v.Audience != memory.AudiencePublic && (v.reaches == nil || v.reaches(i)) && (!i.sensitive || v.mayAsk())
}

// names reports whether a call names an item, or the sensitive conversation that it is part of.
// A message that is read says which conversation it is in, and forgetting lists the refs that went.
func (c call) names(i *item, marker string) bool {
	return c.named != nil && (c.named == i || c.named == i.parent && i.parent.sensitive && !i.ownMark ||
		marker == i.marker("id") && (c.named.parent == i || c.named == i.parent && c.tool.Destructive))
}

func (v viewer) maySee(i *item, marker string, c call) bool {
	return v.canGet(i) && (!i.sensitive || v.isOwner() || c.asks() || c.names(i, marker))
}

// maySeeCredential allows one that is asked for by ref, and one in a text that may be edited.
func (v viewer) maySeeCredential(i *item, c call) bool {
	editable := c.named == i && i.Kind != memory.KindMessage && i.Kind != memory.KindConversation
	return v.canGet(i) &&
		(v.isOwner() || v.mayAsk() && c.asks() && c.named != nil || editable && (v.mayAsk() || v.mayWrite()))
}

// judge checks what one viewer is shown, and remembers what they have seen.
type judge struct {
	*testing.T
	viewer
	items          []*item
	seen, revealed map[*item]bool
	reported       map[string]bool
}

func newJudge(t *testing.T, v viewer, items []*item) *judge {
	return &judge{t, v, items, map[*item]bool{}, map[*item]bool{}, map[string]bool{}}
}

func (j *judge) itemOf(code string) *item {
	return j.items[slices.IndexFunc(j.items, func(i *item) bool { return i.code == code })]
}

// read checks the reply to a call. where names the tool, route or page.
func (j *judge) read(where string, c call, reply string) {
	encoded, _ := json.Marshal(c.args) // they came from JSON's own types
	given, text := strings.ToLower(string(encoded)), strings.ToLower(reply)
	leak := func(what string, i *item, at int) {
		if key := fmt.Sprint(where, what, i.Kind); !j.reported[key] {
			j.reported[key] = true
			j.Errorf("%s %s shows %s %s of %v:\n…%s…", where, encoded, j.name, what, i,
				text[max(0, at-200):min(len(text), at+100)])
		}
	}
	for _, m := range markerPattern.FindAllStringSubmatchIndex(text, -1) {
		marker, i := text[m[0]:m[1]], j.itemOf(text[m[2]:m[3]])
		if strings.Contains(given, marker) { // a reply may repeat its arguments
			continue
		}
		if j.seen[i] = true; !j.maySee(i, marker, c) {
			leak("the text", i, m[0])
		}
	}
	for _, m := range credentialPattern.FindAllStringSubmatchIndex(text, -1) {
		i := j.itemOf(text[m[2]:m[3]])
		if j.revealed[i] = true; !j.maySeeCredential(i, c) {
			leak("the credential", i, m[0])
		}
	}
	for slug, token := range shareLinks {
		if at := strings.Index(text, token); at >= 0 && (!j.mayWrite() || !j.canGet(j.itemOf(slug))) {
			leak("the share link", j.itemOf(slug), at)
		}
	}
	if at := strings.Index(text, "withheld: "); at >= 0 && !j.mayAsk() {
		leak("a count", j.items[0], at)
	}
}

// sawAll checks that the viewer was shown all that they may see, so that finding
// nothing cannot pass for keeping a secret.
func (j *judge) sawAll(wanted func(*item) bool) {
	var missed []*item
	for _, i := range j.items {
		if !j.canGet(i) || !wanted(i) {
			continue
		}
		if !j.seen[i] || i.Kind == memory.KindMessage && j.mayAsk() && !j.revealed[i] {
			missed = append(missed, i)
		}
	}
	if missed != nil {
		j.Errorf("%s was never shown the text or credential of %d items, such as %v", j.name, len(missed), missed[0])
	}
}

func everyItem(*item) bool { return true }
