package importer

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mycelium/internal/memory"
)

func at(second int) time.Time { return time.Unix(epoch+int64(second), 0).UTC() }

func TestChatGPTBranch(t *testing.T) {
	question := gptSays("q", "root", "user", 1, "question")
	first, second := gptSays("a", "q", "assistant", 2, "first"), gptSays("b", "q", "assistant", 3, "second")
	for name, tc := range map[string]struct {
		tip   string
		nodes []string
		want  string
	}{
		"current node beats a newer leaf": {"a", []string{question, first, second}, "question first"},
		"no current node":                 {"", []string{question, second, first}, "question second"},
		"unknown current node":            {"gone", []string{question, second, first}, "question second"},
		"file order is not tree order":    {"a", []string{first, question}, "question first"},
		"timeless leaf is as new as its parent": {"", []string{
			question, second, gptSays("c", "b", "user", -1, "thanks"), first,
		}, "question second thanks"},
		"cycle":              {"a", []string{gptSays("q", "a", "user", 1, "question"), first}, "question first"},
		"cycle with no leaf": {"", []string{gptSays("q", "a", "user", 1, "question"), first}, "question first"},
		"own parent":         {"q", []string{gptSays("q", "q", "user", 1, "question")}, "question"},
		"lost node": {"c", []string{
			question, first, gptSays("c", "gone", "user", 5, "thanks"),
		}, "question first thanks"},
		"lost root revives no dead branch": {"b", []string{
			gptSays("q", "gone", "user", 9, "question"), first, second,
		}, "question second"},
		"children stand in for a parent": {"a", []string{
			strings.Replace(question, `"parent"`, `"children":["a"],"parent"`, 1), gptSays("a", "", "assistant", 0, "first"),
		}, "question first"},
		"mistyped parent": {"c", []string{
			question, first, strings.Replace(gptSays("c", "a", "user", 5, "thanks"), `"parent":"a"`, `"parent":["a"]`, 1),
		}, "question first thanks"},
		"second root": {"c", []string{
			question, first, strings.Replace(gptSays("c", "a", "user", 5, "edited"), `"parent":"a"`, `"parent":null`, 1),
		}, "edited"},
		"current node is not an object": {"x", []string{question, first, `"x":7`}, "question first"},
	} {
		t.Run(name, func(t *testing.T) {
			readText(t, array(gptChat("c", tc.tip, tc.nodes...))).wantTexts(t, strings.Fields(tc.want)...)
		})
	}
}

func TestChatGPTKeepsOnlySpeech(t *testing.T) {
	const words = `"content":{"content_type":"text","parts":["words"]}`
	for name, tc := range map[string]struct{ role, members, want, note string }{
		"to all":       {"assistant", `"recipient":"all",` + words, "words", ""},
		"tool call":    {"assistant", `"recipient":"python",` + words, "", ""},
		"tool result":  {"tool", words, "", ""},
		"system":       {"system", words, "", ""},
		"hidden":       {"user", `"metadata":{"is_visually_hidden_from_conversation":true},` + words, "", ""},
		"not hidden":   {"user", `"metadata":{"is_visually_hidden_from_conversation":false},` + words, "words", ""},
		"thoughts":     {"assistant", `"content":{"content_type":"thoughts","parts":["hm"]}`, "", ""},
		"recap":        {"assistant", `"content":{"content_type":"reasoning_recap","content":"5s"}`, "", ""},
		"instructions": {"user", `"content":{"content_type":"user_editable_context","user_instructions":"be brief"}`, "", ""},
		"no parts":     {"assistant", `"content":{"content_type":"text"}`, "", ""},
		"blank":        {"assistant", `"content":{"content_type":"text","parts":[" \n",null]}`, "", ""},
		"image": {"user", `"content":{"content_type":"multimodal_text","parts":[{"content_type":"image_asset_pointer"},"look","here"]}`,
			"look\nhere", ""},
		"voice": {"user", `"content":{"content_type":"multimodal_text","parts":[{"content_type":"audio_transcription","text":"aloud"}]}`,
			"aloud", ""},
		"parts as a string":   {"user", `"content":{"content_type":"text","parts":"words"}`, "words", ""},
		"content as a string": {"user", `"content":"words"`, "words", ""},
		"mistyped fields":     {"user", `"metadata":[1],"recipient":{},"create_time":[],` + words, "words", ""},
		"repeated name":       {"user", `"recipient":"python","recipient":"all",` + words, "words", ""},
		"lone surrogate":      {"user", `"content":{"parts":["cut \ud83d"]}`, "cut \ufffd", ""},
		"content as a list":   {"user", `"content":[1]`, "", "has content that cannot be read"},
		"new type":            {"user", `"content":{"content_type":"hologram"}`, "", "has an unknown type of content"},
		"no role":             {"", words, "", "has no author"},
	} {
		t.Run(name, func(t *testing.T) {
			got := readText(t, gptChat("c", "z",
				gptSays("a", "root", "user", 1, "before"), gptNode("m", "a", tc.role, tc.members), gptSays("z", "m", "user", 3, "after")))
			if tc.want == "" {
				got.wantTexts(t, "before", "after")
			} else {
				got.wantTexts(t, "before", tc.want, "after")
			}
			if tc.note == "" {
				got.wantNotes(t)
			} else {
				got.wantNotes(t, "conversation 1, message 3 "+tc.note)
			}
		})
	}
}

func TestChatGPTRecords(t *testing.T) {
	got := readText(t, gptChat("c", "d",
		gptSays("blank", "root", "user", -1, ""),
		gptSays("a", "blank", "user", -1, "no time"),
		gptNode("b", "a", "user", `"create_time":1735689620.998,"content":{"parts":["question"]},"metadata":{"attachments":[{"name":"plan.pdf"}]}`),
		gptNode("c", "b", "assistant", `"create_time":1735689610,"content":{"parts":["early reply"]},"metadata":{"model_slug":"gpt-5"}`),
		gptSays("d", "c", "user", -1, "no time again"),
	))
	asked := at(20).Add(998 * time.Millisecond)
	want := []memory.Message{
		{Role: "user", Title: "About c", Content: "no time", Time: at(0), Position: at(0), Metadata: `{"timeBorrowed":true}`},
		{Role: "user", Content: "question", Time: asked, Position: asked, Metadata: `{"files":["plan.pdf"]}`},
		{Role: "assistant", Content: "early reply", Time: at(10), Position: asked, Metadata: `{"model":"gpt-5"}`},
		{Role: "user", Content: "no time again", Time: at(10), Position: asked, Metadata: `{"timeBorrowed":true}`},
	}
	got.wantTexts(t, "no time", "question", "early reply", "no time again")
	for i := range want {
		want[i].ID, want[i].Source, want[i].Conversation = got.messages[i].ID, "chatgpt", "c"
	}
	if diff := cmp.Diff(want, got.messages); diff != "" {
		t.Error(diff)
	}
}

func TestNoTimeIsInvented(t *testing.T) {
	undated := func(nodes ...string) string {
		return strings.Replace(gptChat("c", "", nodes...), fmt.Sprint(epoch), "null", 1)
	}
	question := gptSays("q", "root", "user", -1, "question")
	got := readText(t, array(undated(question), undated(question, gptSays("a", "q", "assistant", 7, "answer"))))
	got.wantTexts(t, "question", "answer")
	got.wantNotes(t, "conversation 1 has no time, and nor has any of its messages")
	if !got.messages[0].Time.Equal(at(7)) {
		t.Errorf("got %v, want the answer's time", got.messages[0].Time)
	}
}

func TestTimeSpellings(t *testing.T) {
	for _, s := range []scalar{"1735689601", "1735689601.0004", "1.735689601e9", "1735689601000", "2025-01-01T01:00:01+01:00", "2025-01-01 00:00:01"} {
		if got := s.time(); !got.Equal(at(1)) {
			t.Errorf("%s: got %v", s, got)
		}
	}
	for _, s := range []scalar{"", "0", "-5", "1e300", "NaN", "true", "today", "tomorrow", "01/02/2025"} {
		if got := s.time(); !got.IsZero() {
			t.Errorf("%s: got %v, want no time", s, got)
		}
	}
}

func TestStripMarkup(t *testing.T) {
	for text, want := range map[string]string{
		"Yes.\ue200cite\ue202turn0search1\ue202turn0news2\ue201 No.":           "Yes. No.",
		"\ue203Kept text.\ue204\ue206":                                         "Kept text.",
		"Visit \ue200entity\ue202[\"city\",\"Porto\",0]\ue201 first":           "Visit Porto first",
		"See \ue200url\ue202the map\ue202https://example.com\ue201":            "See [the map](https://example.com)",
		"So \ue200genui\ue202{\"math_block\":{\"content\":\"e=mc^2\"}}\ue201.": "So e=mc^2.",
		"Stopped\ue200cite\ue202turn0sea":                                      "Stopped",
		"A stray \ue200 mark keeps this.\ue200cite\ue202turn0\ue201":           "A stray  mark keeps this.",
		"Old【11†source】 and 【a heading】†":                                      "Old and 【a heading】†",
	} {
		if got := stripMarkup(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestMessageOverTheLimitIsSkippedWhole(t *testing.T) {
	fits := strings.Repeat("x", memory.MaxText)
	got := readText(t, gptChat("c", "", gptSays("a", "root", "user", 1, fits+"x"), gptSays("b", "a", "user", 2, fits)))
	if len(got.messages) != 1 || got.messages[0].Content != fits || got.messages[0].Title != "About c" {
		t.Errorf("got %d messages, want the one that fits, with the title", len(got.messages))
	}
	got.wantNotes(t, "conversation 1, message 2 is over the limit of 8 MiB of text")
}
