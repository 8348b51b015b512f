package vault

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"mycelium/internal/credentials"
	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/words"
)

// MapWithdrawals changes whenever a message is forgotten or marked sensitive.
// A drawing of messages read before such a change must not be saved.
func (r *Reader) MapWithdrawals() int { return r.int("SELECT withdrawals FROM map") }

// MapText is a message as the mindscape reads it.
type MapText struct {
	Num uint32
	ID  string
	calendar.Moment
	// Private is set if it is sensitive or from outside.
	Private         bool
	Author, Opening string
}

const selectMapText = `SELECT m.num, m.id, m.time, m.sensitive OR s.outside, s.author,
	m.content, m.packed FROM messages m CROSS JOIN speakers s ON s.num = m.speaker `

func (r *Reader) mapTexts(clauses string, num uint32) iter.Seq[MapText] {
	return scanned(r.rows(selectMapText+clauses, num), func(row *row) MapText {
		m := MapText{row.num(), row.text(), calendar.MomentOf(row.time(r.vault.zone)), row.bool(), row.text(), r.messageText(row)}
		// One character more than is read shows whether the text goes on.
		m.Opening = credentials.Blank(strings.Clone(m.Opening[:min(len(m.Opening), words.OpeningSize+1)]))
		return m
	})
}

// MapTexts yields the messages numbered above after, in order of number.
func (r *Reader) MapTexts(after uint32) iter.Seq[MapText] {
	return r.mapTexts("WHERE m.num > ? ORDER BY m.num", after)
}

func (r *Reader) mapText(num uint32) MapText { return must(r, r.mapTexts("WHERE m.num = ?", num)) }

// EncodedMap is a drawing in the form that is stored, so that the work of
// encoding holds up no other writer.
type EncodedMap struct {
	drawing *mindscape.Drawing
	rows    []figureRow
}

type figureRow struct {
	series  string
	span    calendar.Span
	figures []byte
}

// EncodeMap prepares a drawing for [Writer.SaveMap].
func EncodeMap(d *mindscape.Drawing) (e EncodedMap, err error) {
	e.drawing = d
	add := func(series string, span calendar.Span, figures any) {
		if err == nil {
			var data []byte
			data, err = json.Marshal(figures)
			e.rows = append(e.rows, figureRow{series, span, data})
		}
	}
	for scale, graph := range d.Graphs {
		add(graphSeries(scale), calendar.Span{}, graph)
	}
	for level, traces := range d.Movement {
		for stepping, windows := range traces {
			for _, w := range windows {
				add(movementSeries(level, stepping), w.Span, w)
			}
		}
	}
	for granularity, windows := range d.Rhythm {
		for _, w := range windows {
			add(rhythmSeries(granularity), w.Span, w)
		}
	}
	return e, err
}

// SaveMap replaces the mindscape.
func (w *Writer) SaveMap(e EncodedMap) {
	w.exec("DELETE FROM map_members")
	w.exec("DELETE FROM map_figures")
	w.saveClusters(e.drawing.Map)
	for id, members := range e.drawing.Members {
		w.saveMembers(id, members)
	}
	for _, d := range e.drawing.Dissolved {
		w.exec("INSERT OR REPLACE INTO map_dissolved (level, id, successors) VALUES (?, ?, ?)", string(d.Level), d.ID, w.encode(d.Successors))
	}
	for _, row := range e.rows {
		w.exec("INSERT OR FAIL INTO map_figures (series, start, stop, figures) VALUES (?, ?, ?, ?)", row.series, int(row.span.Start), int(row.span.End), row.figures)
	}
}

func (w *Writer) encode(value any) []byte {
	data, err := json.Marshal(value)
	w.fail(err)
	return data
}

func (w *Writer) saveClusters(m *mindscape.Map) {
	w.exec("UPDATE map SET stamp = ?, map = ?", rand.Text(), w.encode(m))
}

func (w *Writer) saveMembers(territory int, members []mindscape.Member) {
	data := make([]byte, 0, memberSize*len(members))
	for _, m := range members {
		data = binary.LittleEndian.AppendUint64(data, uint64(m.Num)|uint64(uint32(m.Day))<<32)
	}
	w.exec("INSERT OR REPLACE INTO map_members (territory, members) VALUES (?, coalesce(?, x''))", territory, data)
}

// withdrawFromMap removes the words of messages from the mindscape, given their
// numbers in ascending order. If they are about to be destroyed, it removes the
// messages too.
func (w *Writer) withdrawFromMap(nums []uint32, destroyed bool) {
	w.exec("UPDATE map SET withdrawals = withdrawals + 1")
	members, leaving := w.MapMembers(), mindscape.Membership{}
	for territory, list := range members {
		members[territory] = slices.DeleteFunc(list, func(m mindscape.Member) bool {
			_, found := slices.BinarySearch(nums, m.Num)
			if found {
				leaving[territory] = append(leaving[territory], m)
			}
			return found
		})
	}
	if len(leaving) == 0 {
		return
	}
	m := w.storedMap()
	if m == nil {
		w.fail(errBadMap)
		return
	}
	for territory, list := range leaving {
		contents := make([]string, len(list))
		for i, member := range list {
			contents[i] = w.mapText(member.Num).Opening
		}
		if m.Withdraw(contents, territory, members, w.openings); destroyed {
			w.saveMembers(territory, members[territory])
		}
	}
	if destroyed {
		m.Recount(members)
	}
	if m.Points == 0 {
		w.exec("DELETE FROM map_figures")
	}
	w.saveClusters(m)
}

// openings yields the start of each of members that is not private.
func (r *Reader) openings(members []mindscape.Member) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, member := range members {
			if text := r.mapText(member.Num); !text.Private && !yield(text.Opening) {
				return
			}
		}
	}
}
