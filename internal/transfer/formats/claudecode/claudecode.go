// Package claudecode reads the transcripts of Claude Code.
package claudecode

import (
	"cmp"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/importer"
)

// Formats lists what this package reads.
var Formats = importer.Formats{{
	Name: source, About: "Claude Code transcripts",
	Recognise: recognise, Read: read,
	MayBeEmpty: true, // many sessions end before a word is said
}}

const source = "claude-code"

// transcriptLine is one event of a Claude Code session.
type transcriptLine struct {
	Type      jsonfile.Scalar `json:"type"`
	UUID      jsonfile.Scalar `json:"uuid"`
	Session   jsonfile.Scalar `json:"sessionId"`
	Time      jsonfile.Scalar `json:"timestamp"`
	Folder    jsonfile.Scalar `json:"cwd"`
	Meta      jsonfile.Scalar `json:"isMeta"`
	Sidechain jsonfile.Scalar `json:"isSidechain"`
	Compacted jsonfile.Scalar `json:"isCompactSummary"`
	APIError  jsonfile.Scalar `json:"isApiErrorMessage"`
	Message   jsonfile.Object[struct {
		Model   jsonfile.Scalar                       `json:"model"`
		Content jsonfile.List[jsonfile.Object[block]] `json:"content"`
	}] `json:"message"`
	// What is typed while the model works is kept only as an attachment.
	Attachment jsonfile.Object[struct {
		Type   jsonfile.Scalar                       `json:"type"`
		Mode   jsonfile.Scalar                       `json:"commandMode"`
		Meta   jsonfile.Scalar                       `json:"isMeta"`
		Origin origin                                `json:"origin"`
		Prompt jsonfile.List[jsonfile.Object[block]] `json:"prompt"`
	}] `json:"attachment"`
	Origin       origin          `json:"origin"`
	PromptSource jsonfile.Scalar `json:"promptSource"`
	Result       jsonfile.Object[struct {
		Questions jsonfile.List[jsonfile.Scalar]    `json:"questions"`
		Answers   jsonfile.Members[jsonfile.Scalar] `json:"answers"`
	}] `json:"toolUseResult"`
	CustomTitle jsonfile.Scalar `json:"customTitle"`
	AITitle     jsonfile.Scalar `json:"aiTitle"`
	Summary     jsonfile.Scalar `json:"summary"`
	Leaf        jsonfile.Scalar `json:"leafUuid"`
}

func recognise(s *importer.Sample) bool {
	f := s.Fields
	return f["type"] && (f["parentUuid"] || f["leafUuid"] || f["snapshot"] && f["messageId"] ||
		(f["uuid"] || f["sessionId"]) && (f["message/role"] || f["message/content"]) ||
		f["sessionId"] && (f["operation"] || f["aiTitle"] || f["customTitle"] || f["permissionMode"] ||
			f["lastPrompt"]))
}

// transcript gathers a session's messages in the order of the file: rewinds and
// parallel tool calls fork the chain of parents, so a walk would lose some.
type transcript struct {
	chat.Thread
	seen          map[jsonfile.Scalar]bool            // the uuids of lines
	summaries     map[jsonfile.Scalar]jsonfile.Scalar // by the uuid they end at, which may be in another session
	named, latest jsonfile.Scalar                     // the person's title, and the program's
	time          time.Time                           // the latest in the file
}

func read(in *importer.Input, out *importer.Output) error {
	t := transcript{
		Thread: chat.Thread{Out: out, WaitForTitle: true},
		seen:   map[jsonfile.Scalar]bool{}, summaries: map[jsonfile.Scalar]jsonfile.Scalar{},
	}
	return cmp.Or(jsonfile.EachLine(in.Text(), out, true, t.line), t.Close())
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
	for _, id := range []jsonfile.Scalar{line.UUID, line.Leaf} {
		if t.seen[id] {
			t.latest = cmp.Or(t.latest, t.summaries[id])
		}
	}
	t.Title = string(cmp.Or(t.named, t.latest))

	said := chat.Turn{Time: line.Time.Time(), Model: string(line.Message.Value.Model), Folder: string(line.Folder)}
	t.time = cmp.Or(said.Time, t.time)
	line.fill(&said)
	for _, kind := range said.LeftOut {
		t.Out.LeaveOut(kind)
	}
	if said.Text == "" {
		return nil
	}
	// A resumed session copies earlier lines, so the session is no part of the id.
	key := cmp.Or(string(line.UUID), said.Fingerprint())
	return t.Add(place, memory.Message{
		ID:   source + "-" + importer.Digest(18, key, string(line.Time)),
		Role: said.Role, Source: source, Conversation: chat.UsableID(string(line.Session)),
		Time: t.time, Content: said.Text, Metadata: said.Metadata(),
	})
}
