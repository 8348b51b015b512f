package vault

import (
	"iter"
	"strings"

	"mycelium/internal/credentials"
	"mycelium/internal/memory"
	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/space"
	"mycelium/internal/mindscape/words"
)

func mapRole(role string) mindscape.Role {
	switch role {
	case memory.RoleUser:
		return mindscape.Owner
	case memory.RoleAssistant:
		return mindscape.Assistant
	}
	return mindscape.OtherPerson
}

// MapPoints returns up to n of the messages numbered above after, in order of
// number. sources numbers the sources, and gains those that it lacks.
func (r *Reader) MapPoints(after uint32, n int, sources map[string]uint16) []mindscape.Point {
	const query = `SELECT m.num, m.conversation, m.time, s.role, m.sensitive, s.outside,
		coalesce((SELECT mask FROM unembedded WHERE kind = ? AND block = m.num / 32) >> (m.num % 32) & 1, 0), s.source
		FROM messages m CROSS JOIN speakers s ON s.num = m.speaker WHERE m.num > ? ORDER BY m.num LIMIT ?`
	points := make([]mindscape.Point, 0, n)
	for row := range r.rows(query, memory.KindMessage, after, n) {
		p := mindscape.Point{
			Num: row.num(), Conversation: row.num(), Moment: calendar.MomentOf(row.time(r.vault.zone)),
			Role: mapRole(row.text()), Sensitive: row.bool(), Outside: row.bool(), Waiting: row.bool(),
		}
		source := row.text()
		if _, known := sources[source]; !known {
			sources[source] = uint16(len(sources))
		}
		p.Source = sources[source]
		points = append(points, p)
	}
	return points
}

// MapContents returns the contents of messages, with their vectors if those are asked for.
func (r *Reader) MapContents(nums []uint32, withVectors bool) []mindscape.Content {
	contents, titles := make([]mindscape.Content, len(nums)), topicTitles{}
	for i, num := range nums {
		text := r.mapText(num)
		contents[i] = mindscape.Content{
			Author: text.author, Opening: text.opening, Title: titles.of(r, text.conversation),
		}
		if withVectors {
			contents[i].Vector, _ = space.NewVector(r.Vector(Handle{memory.KindMessage, num}))
		}
	}
	return contents
}

// mapText is a message as the mindscape reads it.
type mapText struct {
	conversation uint32
	role         mindscape.Role
	// private is set if it is sensitive or from outside.
	private         bool
	author, opening string
}

// mapText returns the zero value if the message has gone.
func (r *Reader) mapText(num uint32) mapText {
	const query = `SELECT m.conversation, s.role, m.sensitive OR s.outside, s.author, m.content, m.packed
		FROM messages m CROSS JOIN speakers s ON s.num = m.speaker WHERE m.num = ?`
	text, _ := first(scanned(r.rows(query, num), func(row *row) mapText {
		return mapText{row.num(), mapRole(row.text()), row.bool(), row.text(), r.messageText(row)}
	}))
	// One byte more than is used shows whether the text goes on.
	text.opening = credentials.Blank(strings.Clone(text.opening[:min(len(text.opening), words.OpeningSize+1)]))
	return text
}

// longestTitled is how many messages a conversation can have before its title
// no longer says what each is about.
const longestTitled = 100

// topicTitles remembers, by conversation, the titles that may name a topic.
type topicTitles map[uint32]string

// of returns no title for a conversation that holds anything sensitive or from
// outside, as the title may sum that up.
func (t topicTitles) of(r *Reader, conversation uint32) string {
	const query = `SELECT title FROM conversations c WHERE num = ?1 AND title != '' AND NOT sensitive AND messages <= ?2
		AND NOT EXISTS (SELECT 1 FROM messages m CROSS JOIN speakers s ON s.num = m.speaker
			WHERE conversation = ?1 AND (m.sensitive OR s.outside))`
	title, known := t[conversation]
	if !known {
		title, _ = first(scanned(r.rows(query, conversation, longestTitled), (*row).text))
		title = credentials.Blank(title)
		t[conversation] = title
	}
	return title
}

// namingTexts returns a reader of the texts that may lend words to a name.
func (r *Reader) namingTexts(leading mindscape.Role, titles topicTitles) mindscape.Texts {
	return func(members []mindscape.Member) iter.Seq[string] {
		return func(yield func(string) bool) {
			for _, member := range members {
				text := r.mapText(member.Num)
				if !text.private && text.role <= leading && !yield(titles.of(r, text.conversation)+"\n"+text.opening) {
					return
				}
			}
		}
	}
}
