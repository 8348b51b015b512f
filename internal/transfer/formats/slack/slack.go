// Package slack reads the JSON export of a Slack workspace.
package slack

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/dates"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Formats lists what this package reads.
var Formats = importer.Formats{
	{Name: source, About: "exports of Slack", Recognise: recognise, Read: read},
	importer.Companion(source, "lists of members, channels and apps", func(s *importer.Sample) bool {
		f := s.Fields
		return f["id"] && (f["created"] && f["members"] || f["team_id"] && f["profile"]) ||
			f["change_type"] && f["user_id"] && f["date"]
	}),
}

const source = "slack"

type message struct {
	Type       jsonfile.Scalar          `json:"type"`
	Subtype    jsonfile.Scalar          `json:"subtype"`
	Stamp      jsonfile.Scalar          `json:"ts"`
	User       jsonfile.Scalar          `json:"user"`
	Profile    jsonfile.Object[profile] `json:"user_profile"`
	Bot        jsonfile.Scalar          `json:"bot_id"`
	BotName    jsonfile.Scalar          `json:"username"`
	BotProfile jsonfile.Object[profile] `json:"bot_profile"`
	Text       jsonfile.Scalar          `json:"text"`
	Files      jsonfile.List[jsonfile.Object[struct {
		Name jsonfile.Scalar `json:"name"`
	}]] `json:"files"`
	Comment jsonfile.Object[struct {
		User jsonfile.Scalar `json:"user"`
		Text jsonfile.Scalar `json:"comment"`
	}] `json:"comment"`
}

// record is a message, or an entry in the log of edits. Exports and the API
// have different names for the versions of an edited message.
type record struct {
	message
	New      jsonfile.Object[message] `json:"message"`
	Original jsonfile.Object[message] `json:"original"`
	Previous jsonfile.Object[message] `json:"previous"`
	Before   jsonfile.Object[message] `json:"previous_message"`
	// The stamp of the message that was edited or deleted.
	OriginalStamp jsonfile.Scalar `json:"original_ts"`
	DeletedStamp  jsonfile.Scalar `json:"deleted_ts"`
}

var stampField = regexp.MustCompile(`"ts"\s*:\s*"?\d{9,10}\.\d+`)

func recognise(s *importer.Sample) bool {
	f := s.Fields
	return f["ts"] && f["type"] && (f["user"] || f["bot_id"] || f["subtype"]) && stampField.Match(s.Opening)
}

// day reads one day's file of one conversation.
type day struct {
	out          *importer.Output
	workspace    *workspace
	conversation string
	title        string

	wordings []wording
	seen     map[[2]jsonfile.Scalar]bool         // the stamps and texts of wordings
	latest   map[jsonfile.Scalar]jsonfile.Scalar // each message's text, by its stamp
}

// wording is a message as it stood at some time.
type wording struct {
	place string
	*message
}

// maxHeld is how many messages wait in case a later record edits them.
const maxHeld = 20_000

func read(in *importer.Input, out *importer.Output) error {
	d := day{
		out: out, workspace: workspaceOf(in, out),
		seen: map[[2]jsonfile.Scalar]bool{}, latest: map[jsonfile.Scalar]jsonfile.Scalar{},
	}
	id, title := d.workspace.conversation(path.Base(in.Folder()))
	d.conversation, d.title = source+"-"+importer.Digest(10, id), title
	return cmp.Or(jsonfile.EachLine(in.Text(), out, false, d.record), d.flush())
}

func (d *day) record(place string, r *record) error {
	switch m := &r.message; cmp.Or(m.Subtype, m.Type).Keyword() {
	case "message_changed", "message_deleted":
		d.edit(place, r)
	case "file_comment":
		m.User, m.Text = m.Comment.Value.User, m.Comment.Value.Text
		d.add(place, m)
	case "message", "thread_broadcast", "reply_broadcast", "file_share", "me_message", "bot_message":
		d.add(place, m)
	default:
		d.out.LeaveOut("notices")
	}
	if len(d.wordings) < maxHeld {
		return nil
	}
	return d.flush()
}

// versions returns the wordings before and after an edit. After a deletion there is none.
func (r *record) versions() (old, current *message) {
	current, old = &r.message, &r.Before.Value
	if r.New.Present {
		current = &r.New.Value
	}
	if r.Original.Present {
		old = &r.Original.Value
	} else if r.Previous.Present {
		old = &r.Previous.Value
	}
	stamp := cmp.Or(r.OriginalStamp, r.DeletedStamp, old.Stamp, current.Stamp)
	current.Stamp, old.Stamp = stamp, stamp
	current.User, old.User = cmp.Or(current.User, old.User), cmp.Or(old.User, current.User)
	if r.Subtype == "message_deleted" || current.Subtype == "tombstone" {
		return old, nil
	}
	return old, current
}

// edit takes in an entry of the log of edits.
func (d *day) edit(place string, r *record) {
	old, current := r.versions()
	if current == nil {
		d.add(place, old)
		delete(d.latest, old.Stamp)
		return
	}
	if old.Text != "" {
		d.add(place, old)
	}
	d.add(place, current)
}

// add holds one wording of a message, which is its latest so far.
func (d *day) add(place string, m *message) {
	d.latest[m.Stamp] = m.Text
	if key := [2]jsonfile.Scalar{m.Stamp, m.Text}; !d.seen[key] {
		d.seen[key], d.wordings = true, append(d.wordings, wording{place, m})
	}
}

func (d *day) flush() error {
	wordings := d.wordings
	d.wordings = nil
	defer clear(d.latest)
	clear(d.seen)
	for _, w := range wordings {
		if err := d.store(w.place, w.message, d.latest[w.Stamp] != w.Text); err != nil {
			return err
		}
	}
	return nil
}

func (d *day) store(place string, m *message, superseded bool) error {
	said := chat.Turn{Time: stampTime(m.Stamp), Text: d.workspace.plainText(string(m.Text)), Superseded: superseded}
	switch {
	case words.IsBlank(said.Text):
		d.out.LeaveOut("messages without text")
		return nil
	case said.Time.IsZero():
		d.out.Skip(place, dates.BadTime)
		return nil
	}
	for _, file := range m.Files {
		said.Files = append(said.Files, string(file.Value.Name))
	}
	speaker := d.workspace.speaker(m)
	// An app can post in a member's name, and those words are not the member's.
	role, isBot := memory.RoleOther, m.Bot != "" || m.Subtype == "bot_message" || speaker.IsBot.IsTrue()
	if !isBot {
		role = d.workspace.roleOf(d.out, speaker)
	}
	return chat.AddScattered(d.out, place, memory.Message{
		ID: d.messageID(m, superseded), Role: role, Author: speaker.name(),
		Source: source, Conversation: d.conversation, Time: said.Time, Content: said.Text, Metadata: said.Metadata(),
		AsRow:   memory.Row{Author: words.ShortName(string(cmp.Or(m.BotName, m.User))), Content: string(m.Text)},
		Outside: isBot, // apps pass on what anyone writes to them
	}, d.title)
}

// messageID rests on the conversation and the stamp. If an edit has left several
// wordings, the first live one has that id, and the others add their text to it.
func (d *day) messageID(m *message, superseded bool) string {
	stored, text := d.workspace.storedIn(d.conversation), importer.Digest(8, string(m.Text))
	first, seen := stored[m.Stamp]
	if !seen && !superseded {
		stored[m.Stamp], first = text, text
	}
	if first == text {
		text = ""
	}
	return d.conversation + importer.Digest(12, string(m.Stamp)) + text
}

// stampTime reads seconds with six decimals, without the rounding of a float.
func stampTime(stamp jsonfile.Scalar) time.Time {
	whole, fraction, _ := strings.Cut(string(stamp), ".")
	at := jsonfile.Scalar(whole).Time()
	millis, err := strconv.ParseUint((fraction + "000")[:3], 10, 16)
	if at.IsZero() || err != nil {
		return time.Time{}
	}
	return at.Add(time.Duration(millis) * time.Millisecond)
}
