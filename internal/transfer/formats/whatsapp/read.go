package whatsapp

import (
	"cmp"
	"regexp"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/dates"
	"mycelium/internal/transfer/formats/internal/textfile"
	"mycelium/internal/transfer/formats/internal/words"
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
	before       predecessors
	alike        chat.Repeats
}

func read(in *importer.Input, out *importer.Output) error {
	r := reader{out: out, speakers: newSpeakers(), thread: chat.Thread{Out: out}}
	var (
		survey dates.Survey
		clues  importer.Sampler
		before predecessors
	)
	if err := eachEntry(in.Preview(), out.Discard(), func(e *entry) error {
		survey.Add(textfile.LineAt(e.line), e.Stamp, e.sender != "") // a notice may carry the day of the export
		if r.speakers.add(e); e.sender != "" && !encryptionNotice.Match(e.body) {
			if named := before.pass(e); !e.isNotice() {
				clues.Add(e.sender, len(e.body), func() importer.Clue { return named.clue(0) })
			}
		}
		return nil
	}); err != nil {
		return err
	}
	if m := chatFileName.FindStringSubmatch(in.Name); m != nil {
		r.thread.Title, r.conversation = m[1], source+"-"+importer.Digest(10, m[1])
	}
	sample := clues.Chat()
	sample.Source, sample.Conversation, sample.Title = source, r.conversation, words.ShortName(r.thread.Title)
	if err := out.Recall(sample); err != nil {
		return err
	}
	r.conversation = cmp.Or(out.Past.Conversation, r.conversation)
	var ok bool
	if r.order, ok = survey.Decide(out, true); !ok {
		return nil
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
	named, at := r.before.pass(e), dates.LocalTime(out, e.Stamp, r.order)
	if at.IsZero() {
		if !pasted {
			out.Skip(place, dates.BadTime)
		}
		return nil
	}
	reading := importer.Reading{Order: r.order}
	if r.conversation == "" {
		r.conversation = source + "-" + importer.Digest(10, named.stamp(reading), named.body())
	}
	key := named.key(reading)
	repeat := r.alike.Count(at, key)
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
		ID: messageID(key, repeat), Role: out.RoleOf(author), Author: author,
		Source: source, Conversation: r.conversation, Time: at, Content: text,
		Former: out.Former(r.order, false, func() importer.Clue { return named.clue(repeat) }),
	})
}
