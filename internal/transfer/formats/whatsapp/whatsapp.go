// Package whatsapp reads the text that WhatsApp exports of a chat.
package whatsapp

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/dates"
	"mycelium/internal/transfer/formats/internal/textfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Formats lists what this package reads.
var Formats = importer.Formats{{
	Name: source, About: "exports of WhatsApp",
	Recognise: recognise, Read: read,
}}

const source = "whatsapp"

// header is the start of an entry in a WhatsApp chat.
type header struct {
	dates.Stamp
	style  string // what ends the time: "]" on iOS, " - " on Android, ": " in old files
	sender string // empty for a notice from WhatsApp
	text   string
}

const timeFirst = "] "

// directionMarks is the marks of writing direction that WhatsApp puts around things.
const directionMarks = "\ufeff\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"

func withoutDirectionMarks(text string) string {
	return strings.Map(func(r rune) rune {
		if r > 0x2000 && strings.ContainsRune(directionMarks, r) {
			return -1
		}
		return r
	}, text)
}

// parseHeader reads a line that opens an entry. After an entry in one style,
// a line in another must be a whole message as phones export it: anything else
// was typed or pasted into that entry.
func parseHeader(line, style string) (h header, ok bool) {
	if !strings.Contains(line, " ") { // copied from a page that made every space unbreakable
		line = strings.ReplaceAll(line, "\u00a0", " ")
	}
	line, bracketed := strings.CutPrefix(strings.TrimLeft(line, directionMarks), "[")
	styles := []string{" - ", " – ", ": "}
	if bracketed {
		styles = []string{"]"}
	}
	for _, h.style = range styles {
		when, rest, found := strings.Cut(line, h.style)
		if !found || h.style == ": " && style != "" && style != h.style || strings.Contains(when, ": ") {
			continue
		}
		if h.Stamp, ok = dates.Parse(when); !ok && bracketed && (style == "" || style == timeFirst) {
			clock, date, _ := strings.Cut(when, ", ")
			h.Stamp, ok = dates.Parse(date + ", " + clock)
			h.style = timeFirst
		}
		if !ok || !h.HasClock || h.Zone != nil || h.style == ": " && h.Order != "" { // those are logs
			continue
		}
		rest = strings.TrimPrefix(strings.TrimLeft(rest, " "), "- ")
		sender, text, found := strings.Cut(rest, ": ")
		if !found { // a message may begin with a line break
			sender, found = strings.CutSuffix(rest, ":")
		}
		// The colon may be in a notice that quotes a group's name.
		if found && !openQuote.MatchString(sender) {
			h.sender, h.text = sender, text
		}
		return h, style == "" || style == h.style || h.sender != ""
	}
	return h, false
}

// recognise wants an entry near the top, and one with a sender. A Markdown
// note may quote a chat, or be a journal that looks like one.
func recognise(s *importer.Sample) bool {
	if s.IsMarkdown() {
		return false
	}
	var above, notices, said int
	for line := range s.Lines() {
		switch h, ok := parseHeader(line, ""); {
		case !ok && notices+said == 0:
			above++
		case ok && h.sender != "":
			said++
		case ok:
			notices++
		}
	}
	return above <= words.MaxPreamble && above <= said &&
		(said > 0 || notices >= 2*words.MaxPreamble && strings.Contains(s.Name, "WhatsApp"))
}

// entry is a header with the lines that continue it.
type entry struct {
	header
	line int
	body []byte
}

// eachEntry hands use every entry of a chat.
func eachEntry(r io.Reader, out *importer.Output, use func(*entry) error) error {
	var e entry
	finish := func() error {
		if e.line == 0 {
			return nil
		}
		return use(&e)
	}
	err := textfile.EachLine(r, out, func(l textfile.Line) error {
		line := l.Text
		h, ok := parseHeader(string(line), e.style)
		switch {
		case ok:
			err := finish()
			e = entry{h, l.Number, append(e.body[:0], h.text...)}
			return err
		case e.line == 0:
			if len(bytes.TrimSpace(line)) > 0 {
				out.Note(textfile.LineAt(l.Number), "comes before the first dated line, and is left out")
			}
		case !l.Ended && cutHeader.Match(line) && (e.style == "]") == bytes.Contains(line, []byte("[")):
			out.Lose(textfile.LineAt(l.Number), importer.Explain(io.ErrUnexpectedEOF))
		case len(e.body) <= memory.MaxText:
			e.body = append(append(e.body, '\n'), line...)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return finish()
}

var (
	openQuote = regexp.MustCompile(`^[^"“”„«»]* ["“„«][^"“”„«»]*$`)
	cutHeader = regexp.MustCompile(`^\x{200e}?(?:\[[\d./\-, :]*|\d+[./-]\d+[./-]\d+,[ \d:]*-?)$`)
	// chatFileName finds the chat's name in the names that English phones give.
	chatFileName = regexp.MustCompile(`WhatsApp Chat (?:with|-) ([^/\\]+?)(?: \(\d+\))?(?:\.txt|` +
		`(?:\.zip)?[/\\]_chat\.txt)$`)
)

func read(in *importer.Input, out *importer.Output) error {
	var survey dates.Survey
	if err := eachEntry(in.Preview(), out.Discard(), func(e *entry) error {
		survey.Add(textfile.LineAt(e.line), e.Stamp, e.sender != "") // a notice may carry the day of the export
		return nil
	}); err != nil {
		return err
	}
	order, ok := survey.Decide(out, true)
	if !ok {
		return nil
	}
	thread := chat.Thread{Out: out}
	var id, previous string
	if m := chatFileName.FindStringSubmatch(in.Name); m != nil {
		thread.Title, id = m[1], source+"-"+importer.Digest(10, m[1])
	}
	var alike chat.Repeats
	err := eachEntry(in.Text(), out, func(e *entry) error {
		place := textfile.LineAt(e.line)
		if !importer.CheckUTF8([]byte(e.sender)) {
			out.Lose(place, importer.NotUnicode)
			return nil
		}
		e.sender = words.ShortName(strings.Join(strings.Fields(withoutDirectionMarks(e.sender)), " "))
		if e.sender == "" || encryptionNotice.Match(e.body) {
			out.LeaveOut("notices")
			return nil
		}
		at := dates.LocalTime(out, e.Stamp, order)
		if at.IsZero() {
			out.Skip(place, dates.BadTime)
			return nil
		}
		// An export has no ids, and may lack its oldest messages. So an id includes the time
		// and sender of the message before, which tells apart the same words sent to two chats.
		before, when := previous, e.Time(order, time.UTC).Format(time.DateTime)
		previous = when + e.sender
		id = cmp.Or(id, source+"-"+importer.Digest(10, previous, string(e.body)))
		body, ok := out.ValidText(place, e.body)
		if !ok {
			return nil
		}
		text := typedText(body, e.style == "]")
		if text == "" {
			out.LeaveOut("media and deleted messages")
			return nil
		}
		key := importer.Digest(18, before, previous, text)
		return thread.Add(place, memory.Message{
			ID:   source + "-" + importer.Digest(18, key, strconv.Itoa(alike.Count(at, key))),
			Role: out.RoleOf(e.sender), Author: e.sender, Source: source, Conversation: id, Time: at, Content: text,
		})
	})
	return cmp.Or(err, thread.Close())
}
