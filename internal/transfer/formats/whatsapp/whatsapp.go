// Package whatsapp reads the text that WhatsApp exports of a chat.
package whatsapp

import (
	"regexp"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/dates"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Formats lists what this package reads.
var Formats = importer.Formats{{
	Name: source, About: "exports of WhatsApp",
	Recognise: recognise, Read: read,
}}

const source = memory.SourceWhatsApp

// header is the start of an entry in a WhatsApp chat.
type header struct {
	dates.Stamp
	style  string // what ends the time: "]" on iOS, " - " on Android, ": " in old files
	rest   string // all that follows the time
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
		h.rest = rest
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

// openQuote is text that opens a quotation and does not close it.
var openQuote = regexp.MustCompile(`^[^"“”„«»]* ["“„«][^"“”„«»]*$`)
