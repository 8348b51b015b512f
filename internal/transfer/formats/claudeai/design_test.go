package claudeai_test

import (
	"strings"
	"testing"

	"mycelium/internal/transfer/formats/claudeai"
	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/internal/transfer/importer"
)

const designChat = `{"uuid":"d","title":"Label","created_at":"2025-01-01T00:00:00Z","messages":[
 {"uuid":"1","role":"user","content":{"content":"draw a jug","authorName":"Ana",
  "attachments":[{"name":"brief.txt","content":"tall"}]}},
 {"uuid":"2","role":"assistant","content":{"content":"drawing done","timestamp":"2025-01-01T00:00:05Z","contentBlocks":[
  {"type":"thinking","text":"hm"},{"type":"text","text":"drawing"},{"type":"tool_call"},
  {"type":"user_interjection","message":{"content":"in blue","authorName":"Ana","timestamp":"2025-01-01T00:00:09Z"}},
  {"type":"text","text":"done"}]}}]}`

func TestDesignChat(t *testing.T) {
	got := ReadText(t, designChat)
	got.WantTexts(t, "draw a jug", "drawing", "in blue", "done")
	got.WantDocuments(t, "brief.txt: tall")
	got.WantLeftOut(t, map[string]int{"reasoning": 1, "tool calls and results": 1})
	if m := got.Messages; m[0].Title != "Label" || m[2].Role != "user" || !m[2].Time.Equal(At(9)) ||
		m[3].Role != "assistant" {
		t.Errorf("got %+v", m)
	}
	shared := Write(t, t.TempDir(), "a", strings.Replace(designChat, "Ana", "Bo", 1))
	if m := ReadWith(t, importer.Options{Me: "Ana"}, shared).Messages; m[0].Role != "other" || m[2].Role != "user" {
		t.Errorf("got %+v", m)
	}
}

func FuzzDesignChats(f *testing.F) {
	Fuzz(f, claudeai.Formats[3], designChat)
}
