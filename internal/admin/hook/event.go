package hook

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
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

// projectOf returns the root of the repository that holds folder, or else folder. A home folder that is under version
// control is not a project.
func projectOf(folder string) string {
	home, _ := os.UserHomeDir() // without one, the search ends at the root
	for dir := folder; dir != home && dir != filepath.Dir(dir) && filepath.IsAbs(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return folder
}

// exchange returns the prompt and the answer that an event carries. A blank one gives no message, and one over the
// size limit gives several.
func (e *event) exchange(source, turnID, prompt, answer string) (messages []memory.Message) {
	session, now := cmp.Or(e.CursorConversation, e.Session), time.Now()
	turnID = cmp.Or(turnID, now.String()) // with no id, the same words said again must not look like a repeat
	add := func(role, text, metadata string) {
		for rest := strings.TrimSpace(text); rest != ""; {
			id := memory.AgentMessageID(source, session, memory.AgentTurnKey(turnID, role, rest))
			part := reply.Prefix(rest, memory.MaxText)
			rest = strings.TrimSpace(rest[len(part):])
			messages = append(messages, memory.Message{
				ID: id, Role: role, Source: source, Conversation: session,
				Time: now, Content: part, Metadata: withFolder(metadata, e.folder()),
			})
		}
	}
	var model []byte
	if name, ok := e.Model.(string); ok {
		model, _ = json.Marshal(map[string]string{"model": name}) // a string always encodes
	}
	add(memory.RoleUser, prompt, "")
	add(memory.RoleAssistant, answer, string(model))
	return messages
}
