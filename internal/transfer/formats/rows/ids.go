package rows

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// derivedID returns an id for a row that has none. The id covers a role and an author. Stored
// ids must not change, so these follow a fixed rule of their own, and not [row.speaker].
func (r *row) derivedID(m memory.Message, me string) string {
	if _, known := roles[words.Keyword(r[colRole])]; !known {
		m.Author = cmp.Or(words.ShortName(r[colAuthor]), words.ShortName(r[colRole]))
		switch m.Role = words.Keyword(m.Author); {
		case m.Role == memory.RoleUser || m.Role == memory.RoleAssistant:
			m.Author = ""
		case me == "" || m.Author == "" || strings.EqualFold(m.Author, strings.TrimSpace(me)):
			m.Role = memory.RoleUser
		default:
			m.Role = memory.RoleAssistant
		}
	}
	return m.DerivedID()
}

// numbered tells apart the ids of rows that are alike.
func numbered(id string, repeat int) string {
	if repeat == 0 {
		return id
	}
	return id + "-" + strconv.Itoa(repeat)
}

// clue describes the row to an import that looks for it under other flags.
func (r row) clue(out *importer.Output, repeat int) importer.Clue {
	m, _ := r.message(importer.DayFirst, out) // all but its time is the same in any order
	absolute, stamp, isStamp := r.moment()
	return importer.Clue{
		Source: m.Source, Conversation: m.Conversation, Author: m.Author, Content: m.Content,
		Time: func(order importer.DateOrder, zone *time.Location) time.Time {
			if isStamp {
				return stamp.Time(order, zone)
			}
			return absolute
		},
		IDs: func(_ importer.Reading, at time.Time) []string {
			const somebodyElse = "\x00" // no author has this name
			m := m
			m.Time = at
			return slices.Compact([]string{
				numbered(r.derivedID(m, ""), repeat), numbered(r.derivedID(m, somebodyElse), repeat),
			})
		},
	}
}
