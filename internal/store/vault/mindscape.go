package vault

import (
	"encoding/binary"
	"encoding/json"
	"iter"
	"slices"
	"sync/atomic"

	"mycelium/internal/memory"
	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/movement"
	"mycelium/internal/mindscape/rhythm"
	"mycelium/internal/mindscape/topology"
)

// stampedMap is a decoded map, which serves until the stored stamp changes.
type stampedMap struct {
	stamp string
	*mindscape.Map
	// open is the map without its sensitive messages, once a viewer has needed it.
	open atomic.Pointer[mindscape.Map]
}

// Map returns the mindscape, or nil until a run has left a message in a territory,
// or if the viewer's grant holds only some messages. It counts no sensitive message
// for a viewer who cannot ask for them. The map is shared, so it must not be changed.
func (r *Reader) Map() *mindscape.Map {
	last := r.stampedMap()
	m := last.Map
	if m == nil || !r.MaySeeMap() {
		return nil
	}
	if !r.mayAsk() {
		if m = last.open.Load(); m == nil {
			if m = last.Narrowed(r.MapMembers()); r.err != nil {
				return nil
			}
			last.open.Store(m)
		}
	}
	if len(m.Clusters[mindscape.Territory]) == 0 {
		return nil
	}
	return m
}

// LastMap returns the whole map, for the next run to start from, even if all its messages have been forgotten.
func (r *Reader) LastMap() *mindscape.Map { return r.stampedMap().Map }

func (r *Reader) stampedMap() *stampedMap {
	stamp := r.MapStamp()
	if known := r.vault.lastMap.Load(); known != nil && known.stamp == stamp {
		return known
	}
	last := &stampedMap{stamp: stamp, Map: r.storedMap()}
	if r.err != nil {
		return &stampedMap{}
	}
	r.vault.lastMap.Store(last)
	return last
}

// MapStamp changes whenever the map does, or the mark of a message on it.
func (r *Reader) MapStamp() string {
	stamp, _ := first(scanned(r.rows("SELECT stamp FROM map"), (*row).text))
	return stamp
}

func (r *Reader) storedMap() *mindscape.Map {
	m, _ := first(decoded[*mindscape.Map](r, "SELECT map FROM map WHERE map IS NOT NULL"))
	return m
}

var errBadMap = memory.Errorf(memory.Damaged,
	"the vault is damaged: its mindscape cannot be read; run `mycelium check`")

// decoded yields the JSON values that a query finds.
func decoded[T any](r *Reader, sql string, args ...any) iter.Seq[T] {
	return scanned(r.rows(sql, args...), func(row *row) (value T) {
		if json.Unmarshal(row.stmt.ColumnRawBlob(0), &value) != nil {
			r.fail(errBadMap)
		}
		return value
	})
}

const memberSize = 8

func scanMembers(row *row) []mindscape.Member {
	data := row.stmt.ColumnRawBlob(row.next())
	members := make([]mindscape.Member, len(data)/memberSize)
	for i := range members {
		both := binary.LittleEndian.Uint64(data[i*memberSize:])
		members[i] = mindscape.Member{Num: uint32(both), Day: calendar.Day(both >> 32)}
	}
	return members
}

// MapMembers returns the messages of every territory that the viewer may count.
// [mindscape.Map.Counts] turns them into the shares of topics over time.
func (r *Reader) MapMembers() mindscape.Membership {
	return r.members("SELECT territory, members FROM map_members")
}

// TerritoryMembers is [Reader.MapMembers] for one territory. They are oldest first.
func (r *Reader) TerritoryMembers(id int) []mindscape.Member {
	return r.members("SELECT territory, members FROM map_members WHERE territory = ?", id)[id]
}

func (r *Reader) members(query string, args ...any) mindscape.Membership {
	var hidden map[uint32]bool
	if !r.mayAsk() {
		hidden = r.sensitiveMessages()
	}
	members := mindscape.Membership{}
	for row := range r.rows(query, args...) {
		id := row.int()
		members[id] = slices.DeleteFunc(scanMembers(row), func(m mindscape.Member) bool { return hidden[m.Num] })
	}
	return members
}

func (r *Reader) sensitiveMessages() map[uint32]bool {
	nums := map[uint32]bool{}
	for row := range r.rows("SELECT num FROM messages WHERE sensitive") {
		nums[row.num()] = true
	}
	return nums
}

// TerritoryMessages yields a territory's messages, newest first, but for those
// from outside.
func (r *Reader) TerritoryMessages(id int) iter.Seq[Handle] {
	return func(yield func(Handle) bool) {
		unasked := r.Unasked()
		for _, member := range slices.Backward(r.TerritoryMembers(id)) {
			if h, ok := first(unasked.each(memory.KindMessage, "num = ?", member.Num)); ok && !yield(h) {
				return
			}
		}
	}
}

// Successors returns the clusters that took over from a dissolved one.
func (r *Reader) Successors(level mindscape.Level, id int) (heirs []mindscape.Successor, dissolved bool) {
	const query = "SELECT successors FROM map_dissolved WHERE level = ? AND id = ?"
	return first(decoded[[]mindscape.Successor](r, query, string(level), id))
}

func graphSeries(scale topology.Scale) string { return "graph/" + string(scale) }

func rhythmSeries(granularity string) string { return "rhythm/" + granularity }

func movementSeries(level mindscape.Level, stepping calendar.Stepping) string {
	return "movement/" + string(level) + "/" + string(stepping)
}

// figures yields the rows of a series that lie inside a span, newest first.
func figures[T any](r *Reader, series string, span calendar.Span) iter.Seq[T] {
	const query = `SELECT figures FROM map_figures
		WHERE series = ?1 AND start >= ?2 AND start < ?3 AND stop <= ?3 ORDER BY start DESC`
	return decoded[T](r, query, series, int(span.Start), int(span.End))
}

// MapGraph returns the links between territories at one scale.
func (r *Reader) MapGraph(scale topology.Scale) *topology.Graph {
	graph, _ := first(figures[topology.Graph](r, graphSeries(scale), calendar.Always))
	return &graph
}

// Movement yields the windows that lie inside a span, with their phases, newest first.
func (r *Reader) Movement(
	level mindscape.Level, stepping calendar.Stepping, span calendar.Span,
) iter.Seq[movement.Window] {
	return figures[movement.Window](r, movementSeries(level, stepping), span)
}

// Rhythm yields the windows that lie inside a span and hold messages, newest first.
func (r *Reader) Rhythm(granularity string, span calendar.Span) iter.Seq[rhythm.Window] {
	return figures[rhythm.Window](r, rhythmSeries(granularity), span)
}
