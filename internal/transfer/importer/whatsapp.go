package importer

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"mycelium/internal/memory"
)

const whatsApp = "whatsapp"

// chatHeader is the start of an entry in a WhatsApp chat.
type chatHeader struct {
	stamp
	style  string // what ends the time: "]" on iOS, " - " on Android, ": " in old files
	sender string // empty for a notice from WhatsApp
	text   string
}

const timeFirst = "] " // the style of the desktop app

// unseen is the marks of writing direction that WhatsApp puts around things.
const unseen = "\ufeff\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"

func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if r > 0x2000 && strings.ContainsRune(unseen, r) {
			return -1
		}
		return r
	}, text)
}

// parseHeader reads a line that opens an entry. After an entry in one style,
// a line in another must be a whole message as phones export it: anything else
// was typed or pasted into that entry.
func parseHeader(line, style string) (h chatHeader, ok bool) {
	if !strings.Contains(line, " ") { // copied from a page that made every space unbreakable
		line = strings.ReplaceAll(line, "\u00a0", " ")
	}
	line, bracketed := strings.CutPrefix(strings.TrimLeft(line, unseen), "[")
	styles := []string{" - ", " – ", ": "}
	if bracketed {
		styles = []string{"]"}
	}
	for _, h.style = range styles {
		when, rest, found := strings.Cut(line, h.style)
		if !found || h.style == ": " && style != "" && style != h.style || strings.Contains(when, ": ") {
			continue
		}
		if h.stamp, ok = parseStamp(when); !ok && bracketed && (style == "" || style == timeFirst) {
			clock, date, _ := strings.Cut(when, ", ")
			h.stamp, ok = parseStamp(date + ", " + clock)
			h.style = timeFirst
		}
		if !ok || !h.timed || h.zone != nil || h.style == ": " && h.order != "" { // those are logs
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

// maxPreamble is how many lines of a title may stand above a file's records.
const maxPreamble = 10

// isWhatsApp wants an entry near the top, and one with a sender. A Markdown
// note may quote a chat, or be a journal that looks like one.
func isWhatsApp(s *sample) bool {
	if s.isMarkdown() {
		return false
	}
	var above, notices, said int
	for line := range strings.FieldsFuncSeq(string(s.text[:min(len(s.text), shortSample)]), isLineBreak) {
		switch h, ok := parseHeader(line, ""); {
		case !ok && notices+said == 0:
			above++
		case ok && h.sender != "":
			said++
		case ok:
			notices++
		}
	}
	return above <= maxPreamble && above <= said && (said > 0 || notices >= 2*maxPreamble && strings.Contains(s.name, "WhatsApp"))
}

func isLineBreak(r rune) bool { return r == '\n' || r == '\r' }

// chatEntry is a header with the lines that continue it.
type chatEntry struct {
	chatHeader
	line int
	body []byte
}

// eachEntry hands use every entry of a chat.
func eachEntry(r io.Reader, out *output, use func(*chatEntry) error) error {
	lines := newLineReader(r)
	var e chatEntry
	finish := func() error {
		if e.line == 0 {
			return nil
		}
		return use(&e)
	}
	err := lines.each(out, func(line []byte) error {
		h, ok := parseHeader(string(line), e.style)
		switch {
		case ok:
			err := finish()
			e = chatEntry{h, lines.number, append(e.body[:0], h.text...)}
			return err
		case e.line == 0:
			if len(bytes.TrimSpace(line)) > 0 {
				out.note(lineAt(lines.number), "comes before the first dated line, and is left out")
			}
		case !lines.ended && cutHeader.Match(line) && (e.style == "]") == bytes.Contains(line, []byte("[")):
			out.lose(lineAt(lines.number), explain(io.ErrUnexpectedEOF))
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
	chatFileName = regexp.MustCompile(`WhatsApp Chat (?:with|-) ([^/\\]+?)(?: \(\d+\))?(?:\.txt|(?:\.zip)?[/\\]_chat\.txt)$`)
)

func readWhatsApp(r io.Reader, out *output) error {
	var dates dateSurvey
	if err := out.survey(func(r io.Reader, quiet *output) error {
		return eachEntry(r, quiet, func(e *chatEntry) error {
			dates.see(lineAt(e.line), e.stamp, e.sender != "") // a notice may carry the day of the export
			return nil
		})
	}); err != nil {
		return err
	}
	order, ok := dates.decide(out, true)
	if !ok {
		return nil
	}
	chat := thread{out: out}
	var id, previous string
	if m := chatFileName.FindStringSubmatch(out.in.name); m != nil {
		chat.title, id = m[1], whatsApp+"-"+digest(10, m[1])
	}
	var alike repeats
	err := eachEntry(r, out, func(e *chatEntry) error {
		place := lineAt(e.line)
		if checkUTF8([]byte(e.sender)) == legacyText {
			out.lose(place, notUnicode)
			return nil
		}
		e.sender = shortName(strings.Join(strings.Fields(visible(e.sender)), " "))
		if e.sender == "" || encryptionNotice.Match(e.body) {
			out.file.Omitted++
			return nil
		}
		at := out.localTime(e.stamp, order)
		if at.IsZero() {
			out.skip(place, badTime)
			return nil
		}
		// An export names no chat and no message, and may lack its oldest ones.
		// What comes before tells apart the same words sent to two chats.
		before, when := previous, e.time(order, time.UTC).Format(time.DateTime)
		previous = when + e.sender
		id = cmp.Or(id, whatsApp+"-"+digest(10, previous, string(e.body)))
		body, ok := out.unicode(place, e.body)
		if !ok {
			return nil
		}
		text := typedText(body, e.style == "]")
		if text == "" {
			out.file.Omitted++
			return nil
		}
		key := digest(18, before, previous, text)
		return chat.add(place, memory.Message{
			ID:   whatsApp + "-" + digest(18, key, strconv.Itoa(alike.count(at, key))),
			Role: out.roleOf(e.sender), Author: e.sender, Source: whatsApp, Conversation: id, Time: at, Content: text,
		})
	})
	return cmp.Or(err, chat.close())
}
