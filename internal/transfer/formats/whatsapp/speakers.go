package whatsapp

import (
	"regexp"
	"strings"
	"time"
	"unicode"

	"mycelium/internal/transfer/importer"
)

// speakers is who writes in a chat, as a first pass over the file finds.
type speakers struct {
	names map[string]bool
	// members has those who write at least once in the order of time, under each reading of the dates.
	members map[importer.DateOrder]*members
}

type members struct {
	names  map[string]bool
	latest time.Time
}

func newSpeakers() *speakers {
	s := &speakers{names: map[string]bool{}, members: map[importer.DateOrder]*members{}}
	for _, order := range orders {
		s.members[order] = &members{names: map[string]bool{}}
	}
	return s
}

func (s *speakers) add(e *entry) {
	name := cleanName(e.sender)
	if name == "" {
		name, _ = unspacedSender(e.rest)
	}
	if name == "" || e.isNotice() {
		return
	}
	s.names[name] = true
	for order, m := range s.members {
		if at := e.Time(order, time.UTC); !at.Before(m.latest) {
			m.names[name], m.latest = true, at
		}
	}
}

// isNotice reports whether WhatsApp wrote the entry under a sender's name.
// Such an entry may carry the day of the export.
func (e *entry) isNotice() bool {
	return strings.HasPrefix(e.text, "\u200e") || encryptionNotice.Match(e.body)
}

var (
	// shortName is up to four words without quotes, which few notices are.
	shortName = regexp.MustCompile(`^[^\s"“”„«»]+(?: [^\s"“”„«»]+){0,3}$`)
	// otherColon is the first colon of a text, where that is in a time or a link.
	otherColon = regexp.MustCompile(`^[^:]*(?:\d:\d\d|://)`)
)

// unspacedSender splits "Name:text", if what stands before the colon could be a name.
func unspacedSender(rest string) (name, text string) {
	name, text, found := strings.Cut(rest, ":")
	if name = cleanName(name); !found || !shortName.MatchString(name) || otherColon.MatchString(rest) ||
		strings.HasPrefix(name, "You ") {
		return "", ""
	}
	return name, text
}

// split returns who wrote an entry and what, or no name for a notice. It
// corrects the header where no space follows the colon after the name.
func (s *speakers) split(e *entry) (name, text string) {
	sender, more := cleanName(e.sender), string(e.body[len(e.text):])
	name, text, found := strings.Cut(e.rest, ":")
	// Where the header found a name that ends at the first colon, it is right.
	if name = cleanName(name); !found || name == sender || !s.names[name] || sender == "" && s.actsIn(name) {
		return sender, string(e.body)
	}
	if text += more; sender == "" && strings.TrimFunc(text, unicode.IsPunct) == "" { // a notice may end like this
		return "", ""
	}
	return name, text
}

// actsIn reports whether text is a speaker's name and more words, as the notice "Ana added Work" is.
func (s *speakers) actsIn(text string) bool {
	for i, r := range text {
		if r == ' ' && s.names[text[:i]] {
			return true
		}
	}
	return false
}
