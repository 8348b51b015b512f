// Package geminicli reads the sessions and saved chats of Gemini CLI.
package geminicli

import (
	"cmp"
	"io"
	"regexp"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Formats lists what this package reads.
var Formats = importer.Formats{
	{
		Name: source, About: "Gemini CLI sessions",
		Recognise: recognise, Read: read,
		MayBeEmpty: true, // many sessions end before a word is said
	},
	importer.Companion(source, "lists of past prompts", func(s *importer.Sample) bool {
		f := s.Fields
		return f["sessionId"] && f["messageId"] && f["type"] && f["message"] && f["timestamp"] && len(f) == 5
	}),
	importer.Companion(source, chat.ToolUse, func(s *importer.Sample) bool {
		_, inside, _ := strings.Cut(s.Folder(), "/.gemini/tmp/")
		return strings.Contains(inside, "/tool-output")
	}),
}

const source = "gemini-cli"

type parts = jsonfile.List[jsonfile.Object[struct {
	Text    jsonfile.Scalar `json:"text"`
	Thought jsonfile.Scalar `json:"thought"`
}]]

// message is a message of a session or, with a role and parts, of a saved chat.
type message struct {
	ID      jsonfile.Scalar `json:"id"`
	Time    jsonfile.Scalar `json:"timestamp"`
	Type    jsonfile.Scalar `json:"type"`
	Model   jsonfile.Scalar `json:"model"`
	Content parts           `json:"content"`
	Display parts           `json:"displayContent"`
	Role    jsonfile.Scalar `json:"role"`
	Parts   parts           `json:"parts"`
}

type messages = jsonfile.List[jsonfile.Object[message]]

type header struct {
	Session  jsonfile.Scalar `json:"sessionId"`
	Started  jsonfile.Scalar `json:"startTime"`
	Summary  jsonfile.Scalar `json:"summary"`
	Kind     jsonfile.Scalar `json:"kind"`
	Messages messages        `json:"messages"`
}

// record is a whole session or saved chat, or one line of a session.
type record struct {
	header
	message
	History  messages                `json:"history"`
	Set      jsonfile.Object[header] `json:"$set"`
	RewindTo jsonfile.Scalar         `json:"$rewindTo"`
}

var modelsTurn = regexp.MustCompile(`"type"\s*:\s*"gemini"`)

func recognise(s *importer.Sample) bool {
	f := s.Fields
	return f["sessionId"] && (f["projectHash"] || f["startTime"] && f["lastUpdated"]) ||
		(f["id"] && f["content"] || f["messages/*/content"]) && modelsTurn.Match(s.Opening) ||
		f["history/*/role"] && f["history/*/parts"] || f["role"] && f["parts/*/text"] && !f["timestamp"]
}

func read(in *importer.Input, out *importer.Output) error {
	s := newSession(in, out)
	err := jsonfile.EachLine(in.Text(), out, true, func(_ string, r *record) error {
		if r.Session != "" && s.ID != "" && string(r.Session) != s.ID { // files were joined
			if err := s.store(); err != nil {
				return err
			}
			s = newSession(in, out)
		}
		s.record(r)
		return nil
	})
	return cmp.Or(err, s.store())
}

// projectFolder returns the working folder, which Gemini CLI notes above its chats.
func projectFolder(in *importer.Input) string {
	for _, name := range []string{"../.project_root", ".project_root"} {
		if r, ok := in.Neighbour(name); ok {
			text, _ := io.ReadAll(io.LimitReader(r, 4<<10)) // the folder is only a label
			return strings.TrimSpace(string(text))
		}
	}
	return ""
}

// Kinds of message that are left out.
const (
	kindContext = "instructions and context"
	kindSummary = "summaries of earlier turns"
)

var (
	// injected matches the start of what the program writes in the person's turn.
	injected = regexp.MustCompile(`^\s*(?:<session_context>|This is the Gemini CLI\b|System: Please continue\.|` +
		`I ran the following shell command:|Here is (?:the user's editor context|a summary of changes in the user's))`)
	// hookContext matches what a hook adds before or after the person's words.
	hookContext = regexp.MustCompile(`(?s)\s*<hook_context>.*?(?:</hook_context>\s*|$)`)
	// slashCommand does not match a path such as /etc/hosts.
	slashCommand = regexp.MustCompile(`^\s*/[a-z?][\w:-]*(?:\s|$)`)
	// thanks matches the reply that the program writes for the model after adding context.
	thanks = regexp.MustCompile(`^Got it\. Thanks for the (?:additional )?context!\s*$`)
)

// fileContents opens the text of the files that a prompt names.
const fileContents = "--- Content from referenced files ---"

// said returns m as a turn. If it is not speech, leftOut says what it is.
func (m *message) said() (turn chat.Turn, leftOut string) {
	turn = chat.Turn{Key: string(m.ID), Time: m.Time.Time(), Model: string(m.Model)}
	text := cmp.Or(textOf(m.Display), textOf(m.Content), textOf(m.Parts))
	switch cmp.Or(m.Type, m.Role).Keyword() {
	case "user":
		turn.Role = memory.RoleUser
		if before, _, found := strings.Cut(text, fileContents); found {
			text = strings.TrimSpace(before)
		}
		hooked := hookContext.MatchString(text)
		switch text = hookContext.ReplaceAllString(text, ""); {
		case strings.Contains(text, "<state_snapshot>") && strings.Contains(text, "</state_snapshot>"):
			return turn, kindSummary
		case injected.MatchString(text), hooked && text == "":
			return turn, kindContext
		case slashCommand.MatchString(text):
			return turn, "slash commands"
		}
	case "gemini", "model":
		if turn.Role = memory.RoleAssistant; thanks.MatchString(text) {
			return turn, kindContext
		}
	default:
		return turn, "notices"
	}
	if words.IsBlank(text) {
		return turn, chat.ToolUse
	}
	var blocks []string
	for _, part := range m.Content {
		blocks = append(blocks, string(part.Instead)) // a part without a type was not taken for text
	}
	turn.Text, turn.AsRow = text, memory.Row{ID: turn.Key, Content: strings.Join(blocks, "\n\n")}
	return turn, ""
}

// textOf joins the spoken parts. They are pieces of one text, so nothing goes between them.
func textOf(list parts) string {
	var text strings.Builder
	for _, part := range list {
		if !part.Value.Thought.IsTrue() {
			text.WriteString(string(part.Instead + part.Value.Text))
		}
	}
	return text.String()
}
