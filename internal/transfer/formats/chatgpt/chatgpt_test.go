package chatgpt_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/chatgpt"
	. "mycelium/internal/transfer/formats/formattest"
)

func TestChatGPTBranch(t *testing.T) {
	question := GPTSays("q", "root", "user", 1, "question")
	first, second := GPTSays("a", "q", "assistant", 2, "first"), GPTSays("b", "q", "assistant", 3, "second")
	for name, tc := range map[string]struct {
		tip   string
		nodes []string
		want  string
	}{
		"current node beats a newer leaf": {"a", []string{question, first, second}, "question first ~second"},
		"no current node":                 {"", []string{question, second, first}, "question second ~first"},
		"unknown current node":            {"gone", []string{question, second, first}, "question second ~first"},
		"file order is not tree order":    {"a", []string{first, question}, "question first"},
		"timeless leaf is as new as its parent": {"", []string{
			question, second, GPTSays("c", "b", "user", -1, "thanks"), first,
		}, "question second thanks ~first"},
		"cycle":              {"a", []string{GPTSays("q", "a", "user", 1, "question"), first}, "question first"},
		"cycle with no leaf": {"", []string{GPTSays("q", "a", "user", 1, "question"), first}, "question first"},
		"own parent":         {"q", []string{GPTSays("q", "q", "user", 1, "question")}, "question"},
		"lost node": {"c", []string{
			question, first, GPTSays("c", "gone", "user", 5, "thanks"),
		}, "question first thanks"},
		"lost root revives no dead branch": {"b", []string{
			GPTSays("q", "gone", "user", 9, "question"), first, second,
		}, "question second ~first"},
		"children stand in for a parent": {"a", []string{
			strings.Replace(question, `"parent"`, `"children":["a"],"parent"`, 1),
			GPTSays("a", "", "assistant", 0, "first"),
		}, "question first"},
		"mistyped parent": {"c", []string{
			question, first, strings.Replace(GPTSays("c", "a", "user", 5, "thanks"), `"parent":"a"`, `"parent":["a"]`,
				1),
		}, "question first thanks"},
		"second root": {"c", []string{
			question, first, strings.Replace(GPTSays("c", "a", "user", 5, "edited"), `"parent":"a"`, `"parent":null`,
				1),
		}, "edited ~question ~first"},
		"current node is not an object": {"x", []string{question, first, `"x":7`}, "question first"},
	} {
		t.Run(name, func(t *testing.T) {
			ReadText(t, Array(GPTChat("c", tc.tip, tc.nodes...))).WantTexts(t, strings.Fields(tc.want)...)
		})
	}
}

func TestChatGPTKeepsOnlySpeech(t *testing.T) {
	const words = `"content":{"content_type":"text","parts":["words"]}`
	for name, tc := range map[string]struct{ role, members, want, note string }{
		"to all":      {"assistant", `"recipient":"all",` + words, "words", ""},
		"tool call":   {"assistant", `"recipient":"python",` + words, "", ""},
		"tool result": {"tool", words, "", ""},
		"system":      {"system", words, "", ""},
		"hidden":      {"user", `"metadata":{"is_visually_hidden_from_conversation":true},` + words, "", ""},
		"not hidden":  {"user", `"metadata":{"is_visually_hidden_from_conversation":false},` + words, "words", ""},
		"thoughts":    {"assistant", `"content":{"content_type":"thoughts","parts":["hm"]}`, "", ""},
		"recap":       {"assistant", `"content":{"content_type":"reasoning_recap","content":"5s"}`, "", ""},
		"instructions": {"user", `"content":{"content_type":"user_editable_context","user_instructions":"be brief"}`,
			"", ""},
		"no parts": {"assistant", `"content":{"content_type":"text"}`, "", ""},
		"blank":    {"assistant", `"content":{"content_type":"text","parts":[" \n",null]}`, "", ""},
		"image": {"user", `"content":{"content_type":"multimodal_text",` +
			`"parts":[{"content_type":"image_asset_pointer"},"look","here"]}`,
			"look\nhere", ""},
		"voice": {"user", `"content":{"content_type":"multimodal_text",` +
			`"parts":[{"content_type":"audio_transcription",` +
			`"text":"aloud"}]}`,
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
			got := ReadText(t, GPTChat("c", "z",
				GPTSays("a", "root", "user", 1, "before"), GPTNode("m", "a", tc.role, tc.members),
				GPTSays("z", "m", "user", 3, "after")))
			if tc.want == "" {
				got.WantTexts(t, "before", "after")
			} else {
				got.WantTexts(t, "before", tc.want, "after")
			}
			if tc.note == "" {
				got.WantNotes(t)
			} else {
				got.WantNotes(t, "conversation 1, message 3 "+tc.note)
			}
		})
	}
}

func TestChatGPTRecords(t *testing.T) {
	got := ReadText(t, GPTChat("c", "d",
		GPTSays("blank", "root", "user", -1, ""),
		GPTSays("a", "blank", "user", -1, "no time"),
		GPTNode("b", "a", "user", `"create_time":1735689620.998,"content":{"parts":["question"]},`+
			`"metadata":{"attachments":[{"name":"plan.pdf"}]}`),
		GPTNode("c", "b", "assistant", `"create_time":1735689610,"content":{"parts":["early reply"]},`+
			`"metadata":{"model_slug":"gpt-5"}`),
		GPTSays("d", "c", "user", -1, "no time again"),
	))
	asked := At(20).Add(998 * time.Millisecond)
	want := []memory.Message{
		{Role: "user", Title: "About c", Content: "no time", Time: At(0), Position: At(0),
			Metadata: `{"timeBorrowed":true}`},
		{Role: "user", Content: "question", Time: asked, Position: asked, Metadata: `{"files":["plan.pdf"]}`},
		{Role: "assistant", Content: "early reply", Time: At(10), Position: asked, Metadata: `{"model":"gpt-5"}`},
		{Role: "user", Content: "no time again", Time: At(10), Position: asked, Metadata: `{"timeBorrowed":true}`},
	}
	got.WantTexts(t, "no time", "question", "early reply", "no time again")
	for i := range want {
		want[i].ID, want[i].Source, want[i].Conversation = got.Messages[i].ID, "chatgpt", "c"
	}
	if diff := cmp.Diff(want, got.Messages); diff != "" {
		t.Error(diff)
	}
}

func TestNoTimeIsInvented(t *testing.T) {
	undated := func(nodes ...string) string {
		return strings.Replace(GPTChat("c", "", nodes...), fmt.Sprint(Epoch), "null", 1)
	}
	question := GPTSays("q", "root", "user", -1, "question")
	got := ReadText(t, Array(undated(question), undated(question, GPTSays("a", "q", "assistant", 7, "answer"))))
	got.WantTexts(t, "question", "answer")
	got.WantNotes(t, "conversation 1 has no time, and nor has any of its messages")
	if !got.Messages[0].Time.Equal(At(7)) {
		t.Errorf("got %v, want the answer's time", got.Messages[0].Time)
	}
}

func TestMessageOverTheLimitIsSkippedWhole(t *testing.T) {
	fits := strings.Repeat("x", memory.MaxText)
	got := ReadText(t, GPTChat("c", "", GPTSays("a", "root", "user", 1, fits+"x"), GPTSays("b", "a", "user", 2, fits)))
	if len(got.Messages) != 1 || got.Messages[0].Content != fits || got.Messages[0].Title != "About c" {
		t.Errorf("got %d messages, want the one that fits, with the title", len(got.Messages))
	}
	got.WantNotes(t, "conversation 1, message 2 is over the limit of 8 MiB of text")
}

func FuzzChatGPT(f *testing.F) {
	Fuzz(f, chatgpt.Formats[0], Array(GPTChat("c", "", GPTSays("q", "a", "user", 1, "hi"),
		GPTSays("a", "q", "assistant", -1, `\ue200entity\ue202[1,2]\ue201`))), canvasChat, contextChat)
}
