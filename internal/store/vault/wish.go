package vault

// This file keeps the owner's standing instructions and preferences.

import (
	"slices"
	"strings"
	"unicode"

	"mycelium/internal/credentials"
	"mycelium/internal/memory"
	"mycelium/internal/wishes"
)

// notToAssistants are the sources whose nameless messages are not the owner
// speaking to an assistant: files, chats between people, and what a repair could not place.
var notToAssistants = []string{
	uploadSource, "recovered", "mail", "email", "gmail", "sms", "imessage", "messenger", "signal", "discord", "slack",
	"teams", "telegram", "whatsapp",
}

// ownerToAssistant reports whether a speaker is the owner, talking to an assistant.
// One with a name may be anyone, since chats between people have been stored under the role user.
func (s speaker) ownerToAssistant() bool {
	return s.role == memory.RoleUser && s.author == "" && !s.outside && !slices.Contains(notToAssistants, s.app())
}

// app returns the first word of a speaker's source, since a caller may write "Discord" or "discord_general".
func (s speaker) app() string {
	end := strings.IndexFunc(s.source+" ", func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.ToLower(s.source[:end])
}

// mayInstruct reports whether a message's words are known to be the owner's own.
func mayInstruct(m *memory.Message) bool {
	return speakerOf(m).ownerToAssistant() && !m.Unconfirmed
}

// repeatsKept is how often one wish is kept, so that a habit cannot crowd out the others.
const repeatsKept = 3

// addWishes stores the wishes that a message holds.
func (w *Writer) addWishes(num uint32, m *memory.Message) {
	if !mayInstruct(m) {
		return
	}
	found := wishes.Find(m.Content)
	if found == nil {
		return
	}
	// A credential may not be recognised once it is cut out of its turn.
	if masked := credentials.Mask(m.Content); masked != m.Content {
		found = wishes.Find(masked)
	}
	for _, wish := range found {
		key := wishes.Key(wish.Text)
		w.exec("INSERT OR IGNORE INTO wishes (message, key, strength, time, text) VALUES (?, ?, ?, ?, ?)",
			num, key, int(wish.Strength), m.Time, wish.Text)
		w.exec(`DELETE FROM wishes WHERE rowid IN (SELECT rowid FROM wishes WHERE key = ? ORDER BY time DESC
			LIMIT -1 OFFSET ?)`, key, repeatsKept)
	}
}

// extractWishes is [Writer.addWishes] for stored messages.
func (w *Writer) extractWishes(nums []uint32) {
	for _, num := range nums {
		w.exec("DELETE FROM wishes WHERE message = ?", num)
		w.addWishes(num, &w.messageRow(Handle{memory.KindMessage, num}).Message)
	}
}

// wishesTried bounds the search for wishes that a viewer sees.
const wishesTried = 1000

// Wishes returns up to n different wishes of one strength, latest first. Each is
// its message, with the wish as its text.
func (r *Reader) Wishes(strength wishes.Strength, n int) (items []memory.Item) {
	const query = `SELECT message, key, text FROM wishes WHERE strength = ? AND message NOT IN postdated
		ORDER BY time DESC, rowid DESC LIMIT ?`
	listed := map[string]bool{}
	for row := range r.rows(query, int(strength), wishesTried) {
		h, key := Handle{memory.KindMessage, row.num()}, row.text()
		if len(items) >= n {
			break
		}
		if listed[key] || !r.Shows(h) {
			continue
		}
		// A later import may have corrected the speaker, or shown that the turn was edited away.
		if m := r.messageRow(h); mayInstruct(&m.Message) && !m.Superseded() {
			items = append(items, memory.Item{Ref: m.Ref(), When: memory.Day(m.Time), Text: r.masked(row.text())})
			listed[key] = true
		}
	}
	return items
}

// instructionPlaces are the documents in which imports keep custom instructions, and the heading before those.
var instructionPlaces = []struct{ glob, heading, label string }{
	{"chatgpt/instructions/*", "", "given to ChatGPT"},
	{"claude/projects/??????????/project", "\n\n## Instructions\n\n", "only for this project of Claude's"},
}

// checkMayInstruct refuses to let a client that is kept to a part of the vault, or that
// answers strangers, write a document that the briefing gives as the owner's instructions.
func (w *Writer) checkMayInstruct(path string) error {
	if !w.viewer.Grant.Scoped() && w.viewer.Audience != memory.AudienceAnswerer {
		return nil
	}
	for _, place := range instructionPlaces {
		if w.int("SELECT ? GLOB ?", path, place.glob) != 0 {
			return memory.Errorf(memory.Forbidden, "that path holds the person's instructions to every assistant, "+
				"which this client may not change, so nothing was saved; choose another path")
		}
	}
	return nil
}

// CustomInstructions returns the latest n that the person gave ChatGPT, and the
// latest n that they gave a project of Claude's. Each is its document, with the instructions as its text.
func (r *Reader) CustomInstructions(n int) (items []memory.Item) {
	for _, place := range instructionPlaces {
		left, latest := n, "path GLOB '"+place.glob+"' ORDER BY +updated DESC, num"
		for h, verdict := range r.verdicts(memory.KindDocument, latest) {
			if verdict != shown || left == 0 {
				continue
			}
			d := r.Item(h)
			if _, text, found := strings.Cut(d.Text, place.heading); found {
				items = append(items, memory.Item{
					Ref: d.Ref, When: memory.Day(d.When.Start), Title: when(place.heading != "", d.Title),
					Notes: []string{place.label}, Summary: text,
				})
				left--
			}
		}
	}
	return items
}
