package whatsapp

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/dates"
	"mycelium/internal/transfer/formats/internal/textfile"
	"mycelium/internal/transfer/importer"
)

// chatFileName finds the chat's name in the names that English phones give.
var chatFileName = regexp.MustCompile(`WhatsApp Chat (?:with|-) ([^/\\]+?)(?: \(\d+\))?(?:\.txt|` +
	`(?:\.zip)?[/\\]_chat\.txt)$`)

// reader turns the entries of one chat into messages.
type reader struct {
	out      *importer.Output
	order    importer.DateOrder
	speakers *speakers
	thread   chat.Thread

	conversation string
	previous     string // the time and sender of the latest header that named a sender
	alike        chat.Repeats
}

func read(in *importer.Input, out *importer.Output) error {
	r := reader{out: out, speakers: newSpeakers(), thread: chat.Thread{Out: out}}
	var survey dates.Survey
	if err := eachEntry(in.Preview(), out.Discard(), func(e *entry) error {
		survey.Add(textfile.LineAt(e.line), e.Stamp, e.sender != "") // a notice may carry the day of the export
		r.speakers.add(e)
		return nil
	}); err != nil {
		return err
	}
	var ok bool
	if r.order, ok = survey.Decide(out, true); !ok {
		return nil
	}
	if m := chatFileName.FindStringSubmatch(in.Name); m != nil {
		r.thread.Title, r.conversation = m[1], source+"-"+importer.Digest(10, m[1])
	}
	pastes := pasteFinder{order: r.order, members: r.speakers.members[r.order].names, use: r.entry}
	err := eachEntry(in.Text(), out, pastes.add)
	if err == nil {
		err = pastes.close()
	}
	return cmp.Or(err, r.thread.Close())
}

func (r *reader) entry(e *entry, pasted bool) error {
	place, out := textfile.LineAt(e.line), r.out
	if !importer.CheckUTF8([]byte(e.sender)) {
		out.Lose(place, importer.NotUnicode)
		return nil
	}
	author, body := r.speakers.split(e)
	if author == "" || encryptionNotice.MatchString(body) {
		out.LeaveOut("notices")
		return nil
	}
	at := dates.LocalTime(out, e.Stamp, r.order)
	if at.IsZero() {
		if !pasted {
			out.Skip(place, dates.BadTime)
		}
		return nil
	}
	id := r.messageID(e, at)
	if pasted {
		return nil
	}
	body, ok := out.ValidText(place, append([]byte(body), e.pasted...))
	if !ok {
		return nil
	}
	text := typedText(body, e.style == "]")
	if text == "" {
		out.LeaveOut("media and deleted messages")
		return nil
	}
	if len(e.pasted) > 0 {
		out.Note(place, "is followed by older lines of a chat, which were read as pasted into it")
	}
	return r.thread.Add(place, memory.Message{
		ID: id, Role: out.RoleOf(author), Author: author,
		Source: source, Conversation: r.conversation, Time: at, Content: text,
	})
}

// messageID must be called for each entry with a sender, in order, pasted or not.
//
// An export has no ids, and may lack its oldest messages. So an id includes the time and sender
// of the entry before, which tells apart the same words sent to two chats. Stored ids must not
// change, so they rest on what [parseHeader] reads, and on no correction that is made to it.
func (r *reader) messageID(e *entry, at time.Time) string {
	sender, before, body := cleanName(e.sender), r.previous, string(e.body)
	this := e.Time(r.order, time.UTC).Format(time.DateTime) + sender
	if sender != "" {
		r.previous = this
	} else {
		body = e.rest + body
	}
	r.conversation = cmp.Or(r.conversation, source+"-"+importer.Digest(10, this, body))
	text := typedText(strings.ToValidUTF8(body, "\ufffd"), e.style == "]")
	key := importer.Digest(18, before, this, text)
	return source + "-" + importer.Digest(18, key, strconv.Itoa(r.alike.Count(at, key)))
}
