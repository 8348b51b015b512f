package importer

import (
	"cmp"
	"io"
	"regexp"
	"strings"
	"time"

	"mycelium/internal/memory"
)

const claudeCode = "claude-code"

// transcriptLine is one event of a Claude Code session.
type transcriptLine struct {
	Type      scalar `json:"type"`
	UUID      scalar `json:"uuid"`
	Session   scalar `json:"sessionId"`
	Time      scalar `json:"timestamp"`
	Folder    scalar `json:"cwd"`
	Meta      scalar `json:"isMeta"`
	Sidechain scalar `json:"isSidechain"`
	Compacted scalar `json:"isCompactSummary"`
	APIError  scalar `json:"isApiErrorMessage"`
	Message   object[struct {
		Model   scalar                  `json:"model"`
		Content list[object[textBlock]] `json:"content"`
	}] `json:"message"`
	// What is typed while the model works is kept only as an attachment.
	Attachment object[struct {
		Type   scalar `json:"type"`
		Mode   scalar `json:"commandMode"`
		Meta   scalar `json:"isMeta"`
		Origin object[struct {
			Kind scalar `json:"kind"`
		}] `json:"origin"`
		Prompt list[object[textBlock]] `json:"prompt"`
	}] `json:"attachment"`
	CustomTitle scalar `json:"customTitle"`
	AITitle     scalar `json:"aiTitle"`
	Summary     scalar `json:"summary"`
	Leaf        scalar `json:"leafUuid"`
}

// textBlock is a piece of a message, which is speech if its type is "text".
type textBlock struct {
	Type scalar `json:"type"`
	Text scalar `json:"text"`
}

// speech returns the texts among blocks. A bare string counts as one.
func speech(blocks list[object[textBlock]]) []string {
	var texts []string
	for _, block := range blocks {
		if text := string(cmp.Or(block.other, block.value.Text)); !isBlank(text) && (!block.present || block.value.Type.word() == "text") {
			texts = append(texts, text)
		}
	}
	return texts
}

var (
	// notTyped opens text that Claude Code wrote in the person's turn.
	notTyped = regexp.MustCompile(`^\s*(?:<(?:command-|local-command-|bash-std|task-notification>|user-prompt-submit-hook>)|\[Request interrupted)`)
	// injected is context that it puts before their words.
	injected = regexp.MustCompile(`(?s)^\s*<(?:system-reminder|ide_\w+)>.*?</(?:system-reminder|ide_\w+)>\s*`)
)

func isClaudeCode(s *sample) bool {
	f := s.fields
	return f["type"] && (f["parentUuid"] || f["leafUuid"] || f["snapshot"] && f["messageId"] ||
		(f["uuid"] || f["sessionId"]) && (f["message/role"] || f["message/content"]) ||
		f["sessionId"] && (f["operation"] || f["aiTitle"] || f["customTitle"] || f["permissionMode"] || f["lastPrompt"]))
}

// transcript gathers a session's messages in the order of the file: rewinds and
// parallel tool calls fork the chain of parents, so a walk would lose some.
type transcript struct {
	thread
	seen          map[scalar]bool   // the uuids of lines
	summaries     map[scalar]scalar // by the uuid they end at, which may be in another session
	named, latest scalar            // the person's title, and the program's
	time          time.Time         // the latest in the file
}

func readClaudeCode(r io.Reader, out *output) error {
	t := transcript{thread: thread{out: out, hold: true}, seen: map[scalar]bool{}, summaries: map[scalar]scalar{}}
	return cmp.Or(eachLine(r, out, true, t.line), t.close())
}

func (t *transcript) line(place string, line *transcriptLine) error {
	if line.UUID != "" {
		if t.seen[line.UUID] {
			return nil
		}
		t.seen[line.UUID] = true
	}
	if line.Leaf != "" {
		t.summaries[line.Leaf] = line.Summary
	}
	t.named, t.latest = cmp.Or(line.CustomTitle, t.named), cmp.Or(line.AITitle, t.latest)
	for _, id := range []scalar{line.UUID, line.Leaf} {
		if t.seen[id] {
			t.latest = cmp.Or(t.latest, t.summaries[id])
		}
	}
	t.title = string(cmp.Or(t.named, t.latest))

	said := turn{time: line.Time.time(), model: string(line.Message.value.Model), folder: string(line.Folder)}
	t.time = cmp.Or(said.time, t.time)
	if said.role, said.text = line.said(); said.text == "" {
		return nil
	}
	// A resumed session copies earlier lines, so the session is no part of the id.
	key := cmp.Or(string(line.UUID), said.fingerprint())
	return t.add(place, memory.Message{
		ID:   claudeCode + "-" + digest(18, key, string(line.Time)),
		Role: said.role, Source: claudeCode, Conversation: usableID(string(line.Session)),
		Time: t.time, Content: said.text, Metadata: said.metadata(),
	})
}

// said returns what the person or the model said on this line, if anything.
func (l *transcriptLine) said() (role, text string) {
	if l.Meta.isTrue() || l.Sidechain.isTrue() || l.Compacted.isTrue() || l.APIError.isTrue() {
		return "", ""
	}
	blocks := l.Message.value.Content
	switch queued := &l.Attachment.value; {
	case l.Type.word() == memory.RoleAssistant:
		return memory.RoleAssistant, strings.Join(speech(blocks), "\n\n")
	case queued.Type == "queued_command" && cmp.Or(queued.Mode, "prompt") == "prompt" && cmp.Or(queued.Origin.value.Kind, "human") == "human" && !queued.Meta.isTrue():
		blocks = queued.Prompt
	case l.Type.word() != memory.RoleUser:
		return "", ""
	}
	var typed []string
	for _, text := range speech(blocks) {
		for span := injected.FindStringIndex(text); span != nil; span = injected.FindStringIndex(text) {
			text = text[span[1]:]
		}
		if text != "" && !notTyped.MatchString(text) {
			typed = append(typed, text)
		}
	}
	return memory.RoleUser, strings.Join(typed, "\n\n")
}
