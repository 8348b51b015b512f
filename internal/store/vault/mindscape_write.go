package vault

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/json"

	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/calendar"
)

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
	w.saveClusters(e.drawing.Map, e.drawing.Members)
	for id, members := range e.drawing.Members {
		w.saveMembers(id, members)
	}
	for _, d := range e.drawing.Dissolved {
		w.exec("INSERT OR REPLACE INTO map_dissolved (level, id, successors) VALUES (?, ?, ?)",
			string(d.Level), d.ID, w.encode(d.Successors))
	}
	for _, row := range e.rows {
		w.exec("INSERT OR FAIL INTO map_figures (series, start, stop, figures) VALUES (?, ?, ?, ?)",
			row.series, int(row.span.Start), int(row.span.End), row.figures)
	}
}

func (w *Writer) encode(value any) []byte {
	data, err := json.Marshal(value)
	w.fail(err)
	return data
}

// saveClusters stores a map under the names that the owner has given.
func (w *Writer) saveClusters(m *mindscape.Map, members mindscape.Membership) {
	m.ApplyNames(w.shownNames(), members)
	w.exec("UPDATE map SET stamp = ?, map = ?", rand.Text(), w.encode(m))
}

func (w *Writer) saveMembers(territory int, members []mindscape.Member) {
	data := make([]byte, 0, memberSize*len(members))
	for _, m := range members {
		data = binary.LittleEndian.AppendUint64(data, uint64(m.Num)|uint64(uint32(m.Day))<<32)
	}
	w.exec("INSERT OR REPLACE INTO map_members (territory, members) VALUES (?, coalesce(?, x''))", territory, data)
}
