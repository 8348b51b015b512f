package claudecode

import (
	"cmp"
	"regexp"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
)

// Kinds of what is left out, besides those in package chat.
const (
	programText = "text written by Claude Code"
	agentText   = "messages of other agents"
	bareCommand = "commands without words"
)

// block is a piece of a line's message.
type block struct {
	Type    jsonfile.Scalar                                `json:"type"`
	Text    jsonfile.Scalar                                `json:"text"`
	IsError jsonfile.Scalar                                `json:"is_error"`
	Result  jsonfile.List[jsonfile.Object[chat.TextBlock]] `json:"content"`
}

// origin says who or what put a prompt in the person's turn. Older files have none.
type origin = jsonfile.Object[struct {
	Kind jsonfile.Scalar `json:"kind"`
}]

var (
	// added matches what Claude Code puts before or after the person's words.
	added = regexp.MustCompile(`(?s)^\s*<(?:system-reminder|ide_\w+|teammate-message)\b[^>]*>.*?` +
		`</(?:system-reminder|ide_\w+|teammate-message)>\s*`)
	fromAgent = regexp.MustCompile(`^\s*(?:<\\?(?:teammate-message|cross-session-message|agent-message)\b|` +
		`<channel source|(?:Another Claude session|The coordinator|A peer session) sent a message)`)
	fromProgram = regexp.MustCompile(`^\s*(?:<(?:local-command-|bash-std|task-notification\b|tick>|[a-z-]+-hook\b)|` +
		`\[Request interrupted|Caveat: The messages below were generated|\w+ hook feedback:|` +
		`This session is being continued from a previous conversation|Base directory for this skill:)`)
	// wrapper matches the opening of an element that is named as Claude Code's own are.
	wrapper = regexp.MustCompile(`^<([a-z]+(?:-[a-z]+)+)[\s>]`)
	// rejection is the result of a tool call that the person refused, with their reason.
	rejection = regexp.MustCompile(`(?s)^(?:The user doesn['’]t want to|Permission for this tool use was denied)` +
		`[^\n]*?(?:[Tt]he user said|following reason for the rejection):\s*(.*)`)
)

// fill gives t what the person or the model said on this line, and the kinds of all else.
func (l *transcriptLine) fill(t *chat.Turn) {
	blocks, from, role := l.Message.Value.Content, l.Origin, l.Type.Keyword()
	automatic := l.Meta.IsTrue() || l.APIError.IsTrue() || l.PromptSource == "system" ||
		l.Message.Value.Model == "<synthetic>"
	if queued := &l.Attachment.Value; queued.Type == "queued_command" {
		blocks, from, role = queued.Prompt, queued.Origin, memory.RoleUser
		automatic = automatic || queued.Meta.IsTrue() || cmp.Or(queued.Mode, "prompt") != "prompt"
	}
	sender := cmp.Or(from.Value.Kind, from.Instead).Keyword()
	switch {
	case role != memory.RoleUser && role != memory.RoleAssistant:
		if blocks != nil { // other lines are the session's bookkeeping
			t.LeftOut = []string{programText}
		}
		return
	case l.Sidechain.IsTrue(), sender == "peer", sender == "coordinator", sender == "channel":
		t.LeftOut = []string{agentText}
		return
	case l.Compacted.IsTrue():
		t.LeftOut = []string{"summaries of earlier turns"}
		return
	case automatic, role == memory.RoleUser && sender != "" && sender != "human":
		t.LeftOut = []string{programText}
		return
	}
	texts := l.answers()
	for _, b := range blocks {
		text, kind := b.Value.words(role)
		if !b.Present {
			text, kind = string(b.Instead), ""
		}
		if role == memory.RoleUser && kind == "" && b.Value.Type != "tool_result" {
			text, kind = typed(text, sender == "human")
		}
		if !words.IsBlank(text) {
			texts = append(texts, text)
		} else if kind != "" {
			t.LeftOut = append(t.LeftOut, kind)
		}
	}
	t.Role, t.Text = role, strings.Join(texts, "\n\n")
}

// answers returns what the person replied to the questions that the model put in a form.
func (l *transcriptLine) answers() (texts []string) {
	if result := &l.Result.Value; result.Questions != nil {
		for _, answer := range result.Answers {
			if !words.IsBlank(string(answer.Value)) {
				texts = append(texts, string(answer.Value))
			}
		}
	}
	return texts
}

// words returns the block's text, or its kind if it is not speech.
func (b *block) words(role string) (text, leftOut string) {
	switch kind := b.Type.Keyword(); {
	case kind == "text":
		return string(b.Text), ""
	case strings.HasSuffix(kind, "thinking"):
		return "", chat.Reasoning
	case kind == "image" || kind == "document":
		return "", chat.Media
	case kind == "tool_result" && role == memory.RoleUser && b.IsError.IsTrue():
		m := rejection.FindStringSubmatch(strings.Join(chat.Speech(b.Result), "\n\n"))
		if m != nil && !strings.HasPrefix(m[1], "The user wants to clarify") { // that is a button's text
			text, _, _ = strings.Cut(m[1], "\n\nNote: The user's next message")
			return withoutAdded(text), ""
		}
	}
	return "", chat.ToolUse
}

// typed returns the part of a prompt that the person typed, or the prompt's kind if there is none.
func typed(prompt string, surelyHuman bool) (text, leftOut string) {
	text = withoutAdded(prompt)
	trimmed := strings.TrimSpace(text)
	var name string
	if m := wrapper.FindStringSubmatch(trimmed); m != nil {
		name = m[1]
	}
	switch {
	case words.IsBlank(prompt):
		return "", ""
	case trimmed == "" && strings.Contains(prompt, "<teammate-message"), fromAgent.MatchString(text):
		return "", agentText
	case strings.HasPrefix(name, "command-"):
		return inside(trimmed, "command-args"), bareCommand
	case name == "bash-input":
		return "!" + inside(trimmed, name), ""
	case name == "user-memory-input":
		return inside(trimmed, name), ""
	case trimmed == "", fromProgram.MatchString(text),
		name != "" && !surelyHuman && strings.HasSuffix(trimmed, "</"+name+">"):
		return "", programText
	}
	return text, ""
}

// withoutAdded removes the context that Claude Code puts around the person's words.
func withoutAdded(text string) string {
	for span := added.FindStringIndex(text); span != nil; span = added.FindStringIndex(text) {
		text = text[span[1]:]
	}
	if strings.HasSuffix(strings.TrimSpace(text), "</system-reminder>") {
		if before, _, found := strings.Cut(text, "\n<system-reminder>"); found {
			return strings.TrimSpace(before)
		}
	}
	return text
}

// inside returns the text of the named element.
func inside(text, name string) string {
	_, text, _ = strings.Cut(text, "<"+name+">")
	if end := strings.LastIndex(text, "</"+name+">"); end >= 0 {
		text = text[:end]
	}
	return strings.TrimSpace(text)
}
