// Package codex reads the session files of Codex CLI.
package codex

import (
	"bufio"
	"bytes"
	"cmp"
	"regexp"

	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/importer"
)

// Formats lists what this package reads.
var Formats = importer.Formats{
	{
		Name: source, About: "Codex CLI sessions",
		Recognise: recognise, Read: read,
		MayBeEmpty: true, // many sessions end before a word is said
	},
	importer.Companion(source, "lists of titles and past prompts", func(s *importer.Sample) bool {
		f := s.Fields
		return f["id"] && f["thread_name"] || f["session_id"] && f["ts"] && f["text"] && len(f) == 3
	}),
}

const source = "codex"

// line is one line of a session. In early files it is an item with no envelope.
type line struct {
	item
	Payload jsonfile.Object[item] `json:"payload"`
}

// item has the fields of every kind of payload that matters here.
type item struct {
	Type    jsonfile.Scalar                                `json:"type"`
	Time    jsonfile.Scalar                                `json:"timestamp"`
	Role    jsonfile.Scalar                                `json:"role"`
	Content jsonfile.List[jsonfile.Object[chat.TextBlock]] `json:"content"`

	// A session's header, and the settings of a turn.
	ID         jsonfile.Scalar `json:"id"`
	ForkedFrom jsonfile.Scalar `json:"forked_from_id"`
	TurnID     jsonfile.Scalar `json:"turn_id"`
	Folder     jsonfile.Scalar `json:"cwd"`
	Model      jsonfile.Scalar `json:"model"`
	Source     jsonfile.Object[struct {
		Subagent jsonfile.List[jsonfile.Scalar] `json:"subagent"`
	}] `json:"source"`

	// Events.
	Message    jsonfile.Scalar `json:"message"`
	RolledBack jsonfile.Scalar `json:"num_turns"`
	Title      jsonfile.Scalar `json:"thread_name"`
	Completed  jsonfile.Object[struct {
		Type    jsonfile.Scalar                                `json:"type"`
		Content jsonfile.List[jsonfile.Object[chat.TextBlock]] `json:"content"`
	}] `json:"item"`
}

var envelopeType = regexp.MustCompile(`"type"\s*:\s*"(?:session_meta|response_item|event_msg|turn_context)"`)

func recognise(s *importer.Sample) bool {
	f := s.Fields
	if f["payload"] {
		return f["type"] && envelopeType.Match(s.Opening)
	}
	// An early file has a bare header, and then bare items.
	return f["id"] && f["timestamp"] && (f["record_type"] ||
		f["role"] && f["content/*/text"] && bytes.Contains(s.Opening, []byte(`"input_text"`)))
}

func read(in *importer.Input, out *importer.Output) error {
	s := newSession(in, out)
	err := jsonfile.EachLine(in.Text(), out, true, func(place string, l *line) error {
		if header := &l.Payload.Value; l.Type == "session_meta" && s.isAnother(header) {
			if err := s.close(); err != nil {
				return err
			}
			s = newSession(in, out)
		}
		return s.line(place, l)
	})
	return cmp.Or(err, s.close())
}

// indexedTitle returns the name that Codex's index gives a session, if any.
func indexedTitle(in *importer.Input, id string) (title string) {
	// Sessions lie in sessions/YYYY/MM/DD, or in archived_sessions.
	for _, above := range []string{"../../../../", "../", ""} {
		index, ok := in.Neighbour(above + "session_index.jsonl")
		if !ok || id == "" {
			continue
		}
		for lines, wanted := bufio.NewScanner(index), []byte(id); lines.Scan(); {
			var entry item
			if text := lines.Bytes(); bytes.Contains(text, wanted) && jsonfile.Unmarshal(text, &entry) &&
				string(entry.ID) == id {
				title = string(entry.Title)
			}
		}
		break
	}
	return title
}
