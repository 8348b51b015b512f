package hook

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
)

// event has the fields that we use from every client's events.
type event struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Folder     string `json:"cwd"`
	Prompt     string `json:"prompt"`
	Model      any    `json:"model"`
	Timestamp  any    `json:"timestamp"`
	Subagent   string `json:"agent_id"` // set when a model, not the person, wrote the prompt

	CodexTurn  string `json:"turn_id"`
	CodexReply string `json:"last_assistant_message"`

	GeminiReply string `json:"prompt_response"`

	CursorVersion      string   `json:"cursor_version"`
	CursorConversation string   `json:"conversation_id"`
	CursorTurn         string   `json:"generation_id"`
	CursorReply        string   `json:"text"`
	CursorFolders      []string `json:"workspace_roots"`

	VSCodeName string `json:"hookEventName"`
}

// fromAnotherClient reports whether an event for Claude Code's hook came from Cursor or VS Code, which also run the
// hooks in its settings. The person connected Claude Code, so those get no briefing from it, and no promise of capture.
func (e *event) fromAnotherClient() bool {
	isCursor := e.CursorVersion != "" || e.CursorConversation != "" || e.Name == "sessionStart"
	return isCursor || e.VSCodeName != "" || e.Timestamp != nil && os.Getenv("CLAUDECODE") == ""
}

// folder returns where the agent is working, or "".
func (e *event) folder() string {
	if len(e.CursorFolders) == 0 {
		return e.Folder
	}
	// On Windows, Cursor writes C:\code as /c:/code.
	if path := strings.TrimPrefix(e.CursorFolders[0], "/"); filepath.VolumeName(path) != "" {
		return filepath.Clean(path)
	}
	return e.CursorFolders[0]
}

// turn is something that the person or the agent said.
type turn struct {
	key        string // tells it from the session's other turns
	role, text string
	model      string
	time       time.Time
}

// messages turns what was said into messages. Blank turns give none, and one over the size limit gives several.
func (e *event) messages(source string, turns ...turn) (messages []memory.Message) {
	session := cmp.Or(e.CursorConversation, e.Session)
	var position time.Time
	for _, t := range turns {
		metadata, _ := json.Marshal(struct { // two strings always encode
			Model  string `json:"model,omitzero"`
			Folder string `json:"folder,omitzero"`
		}{t.model, e.folder()})
		if t.time.After(position) {
			position = t.time
		}
		for key, rest := t.key, strings.TrimSpace(t.text); rest != ""; key = t.key + "+" + strconv.Itoa(len(rest)) {
			part := reply.Prefix(rest, memory.MaxText)
			rest = strings.TrimSpace(rest[len(part):])
			messages = append(messages, memory.Message{
				ID: memory.AgentMessageID(source, session, key), Role: t.role, Source: source, Conversation: session,
				Time: t.time, Position: position, Content: part, Metadata: string(metadata),
			})
		}
	}
	return messages
}

// exchange returns the prompt and the reply that an event carries. Either may be blank.
func (e *event) exchange(turnID, prompt, answer string) []turn {
	now := time.Now()
	turnID = cmp.Or(turnID, now.String()) // with no id, the same words said again must not look like a repeat
	model, _ := e.Model.(string)
	return []turn{
		{memory.AgentTurnKey(turnID, memory.RoleUser, prompt), memory.RoleUser, prompt, "", now},
		{memory.AgentTurnKey(turnID, memory.RoleAssistant, answer), memory.RoleAssistant, answer, model, now},
	}
}

func (e *event) codexMessages() []memory.Message {
	prompt := e.Prompt
	// An editor puts the open files before the person's words.
	if _, typed, found := strings.Cut(prompt, "## My request for Codex:"); found {
		prompt = typed
	}
	return e.messages("codex", e.exchange(e.CodexTurn, prompt, e.CodexReply)...)
}

func (e *event) cursorMessages() []memory.Message {
	return e.messages("cursor", e.exchange(e.CursorTurn, e.Prompt, e.CursorReply)...)
}
