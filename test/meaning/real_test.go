package meaning

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mycelium/test/harness"
)

// withRealModels returns a home that has the published models, and no hub.
func withRealModels(t *testing.T, settings ...string) home {
	dir := harness.Models(t)
	t.Parallel()
	return newHome(t, append(settings, "MYCELIUM_MODEL_DIR="+dir)...)
}

func messagesIn(reply string) (ids []string) {
	for _, match := range regexp.MustCompile(`(?m)^- \[message:([^\]]+)\]`).FindAllStringSubmatch(reply, -1) {
		ids = append(ids, match[1])
	}
	return ids
}

func TestExternalParaphrasesAndRelatives(t *testing.T) {
	h := withRealModels(t)
	var sets []struct {
		Messages  []json.RawMessage
		Questions []struct {
			Question string
			Evidence []string
		}
		Related   []struct{ Turn, Conversation string }
		Unrelated []string
	}
	data, err := os.ReadFile("testdata/paraphrases.json")
	if err != nil || json.Unmarshal(data, &sets) != nil {
		t.Fatal("cannot read the set: ", err)
	}
	set := sets[0]
	h.call("importMessages", harness.Args{"messages": set.Messages})
	h.Must("enrich")
	client := h.Stdio()

	for mode, want := range map[string][2]int{"keyword": {0, 0}, "hybrid": {25, 30}, "best": {25, 30}} {
		found := 0
		for _, q := range set.Questions {
			hits := messagesIn(client.Call("searchMindscape", harness.Args{
				"query": q.Question, "mode": mode, "limit": 3,
			}))
			if slices.ContainsFunc(hits, func(id string) bool { return slices.Contains(q.Evidence, id) }) {
				found++
			}
		}
		if t.Logf("%s: %d of %d in the first three", mode, found, len(set.Questions)); found < want[0] ||
			found > want[1] {
			t.Errorf("%s found %d, want %d to %d", mode, found, want[0], want[1])
		}
	}

	relatives := func(turn string) []string {
		return messagesIn(client.Call("searchMindscape", harness.Args{"relatedTo": turn, "mode": "hybrid"}))
	}
	recalled := 0
	for _, r := range set.Related {
		if hits := relatives(r.Turn); len(hits) > 0 && strings.HasPrefix(hits[0], r.Conversation+"-") {
			recalled++
		}
	}
	if t.Logf("relatedTo: %d of %d", recalled, len(set.Related)); recalled < 5 {
		t.Errorf("only %d turns recalled their conversation", recalled)
	}
	for _, turn := range set.Unrelated {
		if hits := relatives(turn); hits != nil {
			t.Errorf("%q is taken to be related to %v", turn, hits)
		}
	}
}

func TestExternalMultilingualModelSearchesAcrossLanguages(t *testing.T) {
	h := withRealModels(t, "MYCELIUM_EMBED_MODEL=multilingual")
	h.fill()
	h.call("captureMessage", harness.Args{"id": "rain", "content": "明天会下大雨"})
	h.Must("enrich")
	client := h.Stdio()
	for query, want := range map[string]string{"Mein Auto ist kaputt": "car", "собака у ветеринара": "dog",
		"weather forecast": "rain"} {
		if hits := messagesIn(client.Call("searchMindscape", harness.Args{"query": query, "mode": "hybrid"})); len(
			hits) == 0 || hits[0] != want {
			t.Errorf("%q found %v, want %s first", query, hits, want)
		}
	}
}
