package memory

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// A turn that a hook captured must get the same id when its transcript is imported later. Vaults recognise repeated
// and forgotten messages by id, so what these two functions compute may never change.

// AgentMessageID returns the id of a message in a coding agent's session. key is the agent's own id for the message
// (Gemini CLI), or else an [AgentTurnKey] (Codex, Cursor).
func AgentMessageID(source, session, key string) string {
	return fmt.Sprintf("%s-%.5x%.6x", source, sha256.Sum256([]byte(session)), sha256.Sum256([]byte(key)))
}

// AgentTurnKey identifies a message within a session, for agents that give ids only to whole turns.
func AgentTurnKey(turnID, role, text string) string {
	return turnID + "\x00" + role + "\x00" + strings.TrimSpace(text)
}
