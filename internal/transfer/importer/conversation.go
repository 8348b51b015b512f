package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"mycelium/internal/memory"
)

// conversation is what a chat format reduces one of its records to.
type conversation struct {
	source, id, title string
	created, updated  time.Time // zero if unknown
	turns             []turn    // the live branch, in order
	mended            bool      // see [liveBranch]
}

// turn is one step of a conversation. One that is not speech, such as a tool
// call, has only a time to lend its neighbours.
type turn struct {
	number      int    // its place in the export, from 1
	key         string // its id in the export, if any
	time        time.Time
	role, text  string
	model       string
	forwarded   string   // who first wrote it
	folder      string   // where a coding session worked
	files       []string // names of attached files
	attachments []attachment
	fault       string // why it must be skipped, if so
}

// attachment is the text of an attached file.
type attachment struct{ name, text string }

func (t *turn) hasRecords() bool { return !isBlank(t.text) || len(t.attachments) > 0 }

func (t *turn) same(other *turn) bool {
	return t.role == other.role && t.text == other.text && slices.Equal(t.attachments, other.attachments)
}

func oneLine(s string) string {
	return strings.TrimSpace(strings.Join(strings.FieldsFunc(s, memory.IsControl), " "))
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }

// conversation stores the messages and attachments of c.
func (o *output) conversation(place string, c *conversation) error {
	// What came before the first known time takes the conversation's.
	latest := cmp.Or(c.created, c.firstTime(), c.updated)
	if latest.IsZero() && slices.ContainsFunc(c.turns, func(t turn) bool { return t.hasRecords() }) {
		o.skip(place, "has no time, and nor has any of its messages")
		return nil
	}
	if c.mended {
		o.note(place, "lacks a message that another replies to; the parts around it were joined by time")
	}
	before := o.file
	defer o.count(before)

	id, title := c.stableID(), oneLine(c.title)
	if len(title) > memory.MaxText {
		o.note(place, "has a title that "+overTextLimit)
		title = ""
	}
	names := newNamer(c.source, id)
	var position time.Time
	for i := range c.turns {
		t := &c.turns[i]
		latest = cmp.Or(t.time, latest)
		if t.fault == "" && !t.hasRecords() {
			continue
		}
		place := fmt.Sprintf("%s, message %d", place, t.number)
		if t.fault != "" {
			o.skip(place, t.fault)
			continue
		}
		messageID, fresh := names.name(t)
		if !fresh {
			continue
		}
		m := memory.Message{
			ID: messageID, Role: t.role, Source: c.source, Conversation: id, Title: title,
			Time: latest, Position: later(position, latest), Content: t.text, Metadata: t.metadata(),
		}
		if !isBlank(t.text) {
			if kept, err := o.message(place, m); err != nil {
				return err
			} else if kept {
				title, position = "", m.Position
			}
		}
		if err := o.attachments(place, &m, t.attachments); err != nil {
			return err
		}
	}
	return nil
}

// count classes a conversation by what it has added to the report.
func (o *output) count(before FileReport) {
	switch {
	case o.file.Messages > before.Messages, o.file.Documents > before.Documents:
		o.file.Conversations++
	case o.file.Skipped == before.Skipped:
		o.file.Empty++
	}
}

func (o *output) attachments(place string, m *memory.Message, attachments []attachment) error {
	taken := map[string]int{}
	for i, a := range attachments {
		name := fileName(a.name, taken)
		_, err := o.document(fmt.Sprintf("%s, attachment %d", place, i+1), memory.Document{
			Path:  m.Source + "/attachments/" + m.ID + "/" + name,
			Title: name, Content: a.text, Created: m.Time, Updated: m.Time,
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *conversation) firstTime() time.Time {
	for _, t := range c.turns {
		if !t.time.IsZero() {
			return t.time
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

func (t *turn) metadata() string {
	var meta struct {
		Model        string   `json:"model,omitzero"`
		Folder       string   `json:"folder,omitzero"`
		Forwarded    string   `json:"forwardedFrom,omitzero"`
		Files        []string `json:"files,omitzero"`
		TimeBorrowed bool     `json:"timeBorrowed,omitzero"`
	}
	usable := func(name string) bool { return !isBlank(name) && memory.CheckName("name", name) == nil }
	if usable(t.model) {
		meta.Model = t.model
	}
	if usable(t.forwarded) {
		meta.Forwarded = t.forwarded
	}
	if usable(t.folder) {
		meta.Folder = t.folder
	}
	for _, name := range t.files {
		if usable(name) && len(meta.Files) < maxFilesNamed && !slices.Contains(meta.Files, name) {
			meta.Files = append(meta.Files, name)
		}
	}
	meta.TimeBorrowed = t.time.IsZero()
	encoded, err := json.Marshal(&meta)
	if err != nil || string(encoded) == "{}" {
		return ""
	}
	return string(encoded)
}
