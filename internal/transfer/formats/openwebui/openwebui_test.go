package openwebui_test

import (
	"path/filepath"
	"strings"
	"testing"

	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/internal/transfer/formats/openwebui"
	"mycelium/test/samples"
)

const bare = `{"id":"","title":"Kiln","models":["m"],"params":{"system":"Be brief"},"timestamp":1735689600000,
"messages":[{"role":"user","content":"how hot?"}],"history":{"currentId":"d","messages":{
"d":{"parentId":"c","role":"assistant","content":"","timestamp":1735689609,"output":[
 {"type":"reasoning","content":[{"text":"hm"}]},{"type":"message","content":[{"type":"output_text",
 "text":"Slowly."}]}]},
"c":{"parentId":"b2","role":"user","content":"and cool?","timestamp":1735689609,"files":[{"name":"log.pdf"}]},
"b1":{"parentId":"a","role":"assistant","content":"Very.","timestamp":1735689601},
"b2":{"parentId":"a","role":"assistant","model":"m","timestamp":1735689605,
 "content":"<details type=\"reasoning\" done=\"true\">\n<summary>Thought</summary>\n> hm\n</details>\n1200 degrees."},
"a":{"parentId":null,"role":"user","content":"how hot?","timestamp":1735689601}}}}`

func TestChat(t *testing.T) {
	got := ReadText(t, `[{"id":"one","title":"Kiln","created_at":1735689600,"chat":`+bare+`}]`)
	got.WantTranscript(t, "user: how hot?", "assistant: 1200 degrees.", "user: and cool?", "assistant: Slowly.",
		"~assistant: Very.")
	got.WantCounted(t, map[string]int{"reasoning and tool calls": 1})
	if m := got.Messages[0]; m.Title != "Kiln" || m.Source != "open-webui" || !m.Time.Equal(At(1)) {
		t.Errorf("got %+v", m)
	}
	// Open WebUI gives a chat a new id when it imports it.
	for _, same := range []string{bare, Array(bare), `{"id":"two","title":"Renamed","chat":` + bare + `}`} {
		ReadText(t, same).WantSameIDs(t, got)
	}
}

func TestChatsWithTheSameMessageIDs(t *testing.T) {
	got := ReadText(t, Array(bare, strings.ReplaceAll(bare, "how hot?", "how big?")))
	if got.WantSameIDs(t, got); got.Report.Total().Conversations != 2 {
		t.Errorf("got %+v", got.Report)
	}
}

func TestChatWithoutHistory(t *testing.T) {
	ReadText(t, `[{"title":"Old","created_at":1735689600,"chat":{"models":["m"],"messages":[
		{"role":"system","content":"Be brief"},{"role":"user","content":"hi"},{"role":"assistant",
 "content":"hello"}]}}]`).
		WantTranscript(t, "user: hi", "assistant: hello")
}

func TestChatWithoutTimes(t *testing.T) {
	got := ReadText(t, `[{"history":{"currentId":"1","messages":{"1":{"role":"user","content":"hi"}}}}]`)
	if got.WantTranscript(t, "user: hi"); !strings.Contains(got.Messages[0].Metadata, "timeBorrowed") {
		t.Errorf("got %+v", got.Messages)
	}
}

func TestBrokenTreeLosesNothing(t *testing.T) {
	for _, parent := range []string{`"d"`, `"gone"`} {
		if got := ReadText(t, strings.Replace(bare, `null`, parent, 1)); len(got.Messages) != 5 {
			t.Errorf("parent %s: got %+v", parent, got.Messages)
		}
	}
}

func TestSample(t *testing.T) {
	MustRead(t, filepath.Join(samples.Dir(t), "more-formats", "open-webui")).WantTranscript(t,
		"user: Co zrobić z rysunkami dzieci?", "assistant: Zrób z nich album.",
		"~user: Stara wersja pytania", "~assistant: Stara odpowiedź")
}

func FuzzOpenWebUI(f *testing.F) { Fuzz(f, openwebui.Formats[0], bare) }
