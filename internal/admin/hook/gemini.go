package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"mycelium/internal/memory"
)

const geminiSource = "gemini-cli"

// geminiMessages reads lines of Gemini CLI's transcript. A record may be written again, and the last copy counts.
func (e *event) geminiMessages(_ context.Context, lines []byte) ([]memory.Message, error) {
	var turns []turn
	places := map[string]int{}
	for line := range bytes.Lines(lines) {
		var record struct {
			ID, Type, Model         string
			Timestamp               time.Time
			Content, DisplayContent any
		}
		if json.Unmarshal(line, &record) != nil || record.ID == "" || record.Timestamp.IsZero() {
			continue // a header, or a change to one
		}
		t := turn{key: record.ID, text: geminiText(record.DisplayContent), model: record.Model, time: record.Timestamp}
		if t.text == "" {
			t.text = geminiText(record.Content)
		}
		switch record.Type {
		case "user":
			t.role, t.text = memory.RoleUser, typedInGemini(t.text)
		case "gemini":
			t.role = memory.RoleAssistant
		default:
			continue
		}
		if i, seen := places[t.key]; seen {
			turns[i] = t
		} else {
			places[t.key], turns = len(turns), append(turns, t)
		}
	}
	return e.messages(geminiSource, turns...), nil
}

// olderGeminiMessages takes the turn from the event, for versions whose transcript is one JSON document.
func (e *event) olderGeminiMessages() []memory.Message {
	at, _ := e.Timestamp.(string)
	return e.messages(geminiSource, e.exchange(at, typedInGemini(e.Prompt), e.GeminiReply)...)
}

// geminiText returns the speech in a string, a part or a list of parts. Thoughts and tool calls are left out.
func geminiText(content any) string {
	var text strings.Builder
	switch content := content.(type) {
	case string:
		return content
	case map[string]any:
		if content["thought"] != true {
			return geminiText(content["text"])
		}
	case []any:
		for _, part := range content {
			text.WriteString(geminiText(part))
		}
	}
	return text.String()
}

// typedInGemini returns the person's own words. It takes out the context that Gemini CLI adds, which includes our
// briefing, and the files that it pastes in.
func typedInGemini(text string) string {
	text, _, _ = strings.Cut(text, "--- Content from referenced files ---")
	added := regexp.MustCompile(`(?s)<hook_context>.*?</hook_context>|^\s*<session_context>.*</session_context>`)
	return added.ReplaceAllString(text, "")
}
