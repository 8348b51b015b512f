// Package chat turns conversations into messages: it picks the live branch,
// gives out ids, and fills in missing times.
package chat

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// WrappedList is the advice for an export whose list was put inside an object.
const WrappedList = `wraps its conversations in another object; keep only the list under "conversations"`

// Kinds of what several formats leave out.
const (
	ToolUse   = "tool calls and results"
	Reasoning = "reasoning"
	Media     = "images and other files"
)

// Conversation is what a chat format reduces one of its records to.
type Conversation struct {
	Source, ID, Title string
	Created, Updated  time.Time // zero if unknown
	Turns             []Turn    // the live branch in order, and any superseded turns
	Rejoined          bool      // see [LiveBranch]
}

// Turn is one step of a conversation. One that is not speech, such as a tool
// call, has only a time, which is used for neighbours that lack one.
type Turn struct {
	Number      int    // its place in the export, from 1
	Key         string // its id in the export, if any
	Time        time.Time
	Role, Text  string
	Author      string // who wrote it, in a chat between people
	Model       string
	Forwarded   string   // who first wrote it
	Folder      string   // where a coding session worked
	Files       []string // names of attached files
	Attachments []Attachment
	SkipReason  string // why it must be skipped, if so
	// LeftOut has a kind, such as "tool calls and results", for each part that is not stored.
	LeftOut []string
	// Superseded marks a turn that an edit or a retry has replaced.
	Superseded bool
	// AsRow is as in [memory.Message].
	AsRow memory.Row

	branchTime time.Time // stands in for the time of a superseded turn that has none
}

// Attachment is the text of an attached file.
type Attachment struct{ Name, Text string }

// HasRecords reports whether t has text or an attachment to store.
func (t *Turn) HasRecords() bool { return !words.IsBlank(t.Text) || len(t.Attachments) > 0 }

func (t *Turn) same(other *Turn) bool {
	return t.Role == other.Role && t.Text == other.Text && slices.Equal(t.Attachments, other.Attachments)
}

// Store stores the messages and attachments of c.
func Store(out *importer.Output, place string, c *Conversation) error {
	// Messages before the first known time take the conversation's time.
	latest := cmp.Or(c.Created, c.firstTime(), c.Updated)
	if latest.IsZero() && slices.ContainsFunc(c.Turns, func(t Turn) bool { return t.HasRecords() }) {
		out.Skip(place, "has no time, and nor has any of its messages")
		return nil
	}
	if c.Rejoined {
		out.Note(place, "lacks a message that another replies to; the parts around it were joined by time")
	}
	before := out.Report
	defer countConversation(out, before)

	id, title := c.StableID(), words.OneLine(c.Title)
	if len(title) > memory.MaxText {
		out.Note(place, "has a title that "+importer.OverTextLimit)
		title = ""
	}
	names := newIDMaker(c.Source, id)
	var position time.Time
	for _, t := range c.liveFirst() {
		latest = cmp.Or(t.Time, t.branchTime, latest)
		for _, kind := range t.LeftOut {
			out.LeaveOut(kind)
		}
		if t.SkipReason == "" && !t.HasRecords() {
			continue
		}
		place := fmt.Sprintf("%s, message %d", place, t.Number)
		if t.SkipReason != "" {
			out.Skip(place, t.SkipReason)
			continue
		}
		messageID, fresh := names.next(t)
		if !fresh {
			continue
		}
		m := memory.Message{
			ID: messageID, Role: t.Role, Author: t.Author, Source: c.Source, Conversation: id, Title: title,
			Time: latest, Position: later(position, latest), Content: t.Text, Metadata: t.Metadata(), AsRow: t.AsRow,
		}
		if t.Superseded {
			m.Position = m.Time
		}
		if !words.IsBlank(t.Text) {
			if kept, err := out.Message(place, m); err != nil {
				return err
			} else if kept {
				title, position = "", m.Position
			}
		}
		if err := storeAttachments(out, place, &m, t.Attachments); err != nil {
			return err
		}
	}
	return nil
}

// liveFirst returns the superseded turns last, so that they change no id, time or title of the others.
func (c *Conversation) liveFirst() []*Turn {
	turns := make([]*Turn, 0, len(c.Turns))
	for _, superseded := range []bool{false, true} {
		for i := range c.Turns {
			if c.Turns[i].Superseded == superseded {
				turns = append(turns, &c.Turns[i])
			}
		}
	}
	return turns
}

// countConversation counts a conversation as read or as empty, by what it has added to the report.
func countConversation(out *importer.Output, before importer.FileReport) {
	switch {
	case out.Report.Messages > before.Messages, out.Report.Documents > before.Documents:
		out.Report.Conversations++
	case out.Report.Skipped == before.Skipped:
		out.Report.Empty++
	}
}

func storeAttachments(out *importer.Output, place string, m *memory.Message, attachments []Attachment) error {
	taken := map[string]int{}
	for i, a := range attachments {
		name := FileName(a.Name, taken)
		_, err := out.Document(fmt.Sprintf("%s, attachment %d", place, i+1), memory.Document{
			Path:  m.Source + "/attachments/" + m.ID + "/" + name,
			Title: name, Content: a.Text, Created: m.Time, Updated: m.Time,
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Conversation) firstTime() time.Time {
	for _, t := range c.liveFirst() {
		if !t.Time.IsZero() {
			return t.Time
		}
	}
	return time.Time{}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// maxFilesNamed keeps a message's metadata small.
const maxFilesNamed = 50

// Metadata returns the JSON that is stored with the message, or "" if there is none.
func (t *Turn) Metadata() string {
	var meta struct {
		Model        string   `json:"model,omitzero"`
		Folder       string   `json:"folder,omitzero"`
		Forwarded    string   `json:"forwardedFrom,omitzero"`
		Files        []string `json:"files,omitzero"`
		TimeBorrowed bool     `json:"timeBorrowed,omitzero"`
		Superseded   bool     `json:"superseded,omitzero"`
	}
	usable := func(name string) bool { return !words.IsBlank(name) && memory.CheckName("name", name) == nil }
	if usable(t.Model) {
		meta.Model = t.Model
	}
	if usable(t.Forwarded) {
		meta.Forwarded = t.Forwarded
	}
	if usable(t.Folder) {
		meta.Folder = t.Folder
	}
	for _, name := range t.Files {
		if usable(name) && len(meta.Files) < maxFilesNamed && !slices.Contains(meta.Files, name) {
			meta.Files = append(meta.Files, name)
		}
	}
	meta.TimeBorrowed, meta.Superseded = t.Time.IsZero(), t.Superseded
	encoded, err := json.Marshal(&meta)
	if err != nil || string(encoded) == "{}" {
		return ""
	}
	return string(encoded)
}
