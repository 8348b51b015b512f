package chatgpt_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "mycelium/internal/transfer/formats/formattest"
)

// chain returns a conversation whose messages follow one another. Each is a role, a space and its members.
func chain(id string, messages ...string) string {
	nodes, parent := []string{GPTSays("0", "root", "user", 1, "go")}, "0"
	for i, m := range messages {
		role, members, _ := strings.Cut(m, " ")
		nodes = append(nodes, GPTNode(fmt.Sprint(i+1), parent, role, members))
		parent = fmt.Sprint(i + 1)
	}
	return GPTChat(id, parent, nodes...)
}

func call(to, text string) string {
	return fmt.Sprintf(`assistant "recipient":%q,"content":{"content_type":"text","parts":[%q]}`, to, text)
}

func update(pattern, replacement string) string {
	return call("canmore.update_textdoc",
		fmt.Sprintf(`{"updates":[{"pattern":%q,"multiple":true,"replacement":%q}]}`, pattern, replacement))
}

func reply(members string) string { return `tool "metadata":{"canvas":{` + members + `}}` }

var canvasChat = chain("c",
	call("canmore.create_textdoc", `{"name":"Glaze","content":"cone 6, then cone 8"}`), reply(`"textdoc_id":"g"`),
	call("canmore.create_textdoc", `{"name":"Clay","content":"two\nlines"}`), reply(`"textdoc_id":"c"`),
	update(".*", `\times 1`),
	update(`cone (\d)`, `\1 $1`), reply(`"textdoc_id":"g"`),
	update("then", "lost"), reply(`"textdoc_id":"g","is_failure":true`),
	update(`(?<=x)y`, "stray words"))

func TestCanvasEditsAreReplayed(t *testing.T) {
	got := ReadText(t, canvasChat)
	got.WantTexts(t, "go")
	got.WantDocuments(t, "Glaze: 6 $1, then 8 $1\n\n## Edits that could not be placed\n\nstray words", `Clay: \times 1`)
}

var contextChat = chain("c",
	`user "content":{"content_type":"user_editable_context","user_instructions":"wrapped"},`+
		`"metadata":{"user_context_message_data":{"about_user_message":"I throw pots","about_model_message":""}}`,
	`user "content":{"content_type":"user_editable_context","user_profile":"The user provided this:\n`+
		"```Be brief```"+`"}`,
	call("bio", "Has a kiln."),
	`assistant "content":{"content_type":"model_editable_context",`+
		`"model_set_context":"1. [2025-01-01]. Has a kiln.\n\n2. [2025-01-02]. Likes ash."}`,
	call("web", "search"), `assistant "content":{"content_type":"thoughts"}`,
	`tool "metadata":{"chatgpt_sdk":{"widget_state":{"report_message":{"content":{"parts":["# Ash\nIt melts."]}}}}}`)

func TestWordsOutsideMessagesBecomeDocumentsOnce(t *testing.T) {
	got := ReadText(t, Array(contextChat, chain("d", call("bio", "Likes ash."))))
	got.WantTexts(t, "go", "go")
	got.WantDocuments(t, "Ash: # Ash\nIt melts.", "Custom instructions for ChatGPT: I throw pots",
		"Custom instructions for ChatGPT: Be brief", "ChatGPT's memory: Has a kiln.", "ChatGPT's memory: Likes ash.")
	got.WantLeftOut(t, map[string]int{"tool calls and results": 1, "reasoning": 1})
}

func TestSupersededBranchChangesNoLiveMessage(t *testing.T) {
	live := []string{GPTSays("q", "root", "user", 5, "new"), GPTSays("a", "q", "assistant", -1, "reply")}
	alone := ReadText(t, GPTChat("c", "a", live...))
	both := ReadText(t, GPTChat("c", "a", slices.Concat([]string{GPTSays("p", "root", "user", 1, "old"),
		GPTSays("b", "p", "assistant", -1, "gone")}, live)...))
	both.WantTexts(t, "new", "reply", "~old", "~gone")
	if m := both.Messages; !slices.Equal(m[:2], alone.Messages) || m[2].Title != "" || !m[3].Position.Equal(At(1)) {
		t.Errorf("got %+v", m)
	}
}
