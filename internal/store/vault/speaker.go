package vault

import (
	"strings"

	"mycelium/internal/memory"
)

// speaker is the fields that many messages share, stored once.
type speaker struct {
	source, role, author, agent string
	outside                     bool
}

// speakerOf also takes what claims to come from the bridge as from outside.
func speakerOf(m *memory.Message) speaker {
	return speaker{m.Source, m.Role, m.Author, m.Agent, m.Outside || m.Source == memory.SourceMuse}
}

func (r *Reader) speaker(num uint32) speaker {
	return must(r, scanned(r.rows("SELECT source, role, author, agent, outside FROM speakers WHERE num = ?", num),
		func(row *row) speaker { return speaker{row.text(), row.text(), row.text(), row.text(), row.bool()} }))
}

// speakerNum stores a speaker if it is new. One who has ever written from outside stays so.
func (w *Writer) speakerNum(s speaker) uint32 {
	return w.num(`INSERT INTO speakers (source, role, author, agent, outside, messages) VALUES (?, ?, ?, ?, ?, 0)
		ON CONFLICT DO UPDATE SET outside = outside OR excluded.outside RETURNING num`,
		s.source, s.role, s.author, s.agent, s.outside)
}

// countSpoken adds to speakers' counts of messages, and removes those left with none.
func (w *Writer) countSpoken(changes map[uint32]int) {
	for num, change := range changes {
		w.exec("UPDATE speakers SET messages = messages + ? WHERE num = ?", change, num)
		w.exec("DELETE FROM speakers WHERE num = ? AND messages = 0", num)
	}
}

// Speakers returns the numbers of those who match a source, and whose author or
// agent id is agent, ignoring case. A source matches by its exact name if any has
// that name, and otherwise as a prefix. An empty string accepts any; with both
// empty the result is nil.
func (r *Reader) Speakers(source, agent string) map[uint32]bool {
	if source, agent = fold(source), fold(agent); source == "" && agent == "" {
		return nil
	}
	byPrefix, byName, named := map[uint32]bool{}, map[uint32]bool{}, false
	for row := range r.rows("SELECT num, source, author, agent FROM speakers") {
		num, name, author, id := row.num(), fold(row.text()), fold(row.text()), fold(row.text())
		named = named || source != "" && name == source
		if strings.HasPrefix(name, source) && (agent == "" || agent == author || agent == id) {
			if byPrefix[num] = true; name == source {
				byName[num] = true
			}
		}
	}
	if named {
		return byName
	}
	return byPrefix
}

// SpeakersInRole returns the numbers of those who have a role, or nil for no role.
func (r *Reader) SpeakersInRole(role string) map[uint32]bool {
	if role == "" {
		return nil
	}
	found := map[uint32]bool{}
	for row := range r.rows("SELECT num FROM speakers WHERE role = ?", role) {
		found[row.num()] = true
	}
	return found
}

// SourceCounts returns how many messages came from each source. It is empty for
// a viewer who sees only some of them.
func (r *Reader) SourceCounts() map[string]int {
	counts := map[string]int{}
	if !r.seesAll(memory.KindMessage) {
		return counts
	}
	for row := range r.rows(`SELECT source, sum(messages) FROM (SELECT source, messages FROM speakers UNION ALL
		SELECT source, -1 FROM messages m CROSS JOIN speakers s ON s.num = m.speaker WHERE NOT ? AND m.sensitive)
		GROUP BY source HAVING sum(messages)`, r.mayAsk()) {
		source := row.text()
		counts[source] = row.int()
	}
	return counts
}
