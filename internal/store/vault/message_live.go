package vault

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
)

// An assistant captures a turn a little after it was said, or when the talk is over. Short
// texts such as "yes" recur, so they are taken for the same turn only when close in time.
const (
	shortTurn   = 40 // bytes
	shortWindow = 15 * time.Minute
	longWindow  = 24 * time.Hour
)

// liveTurn is a row of the table captured.
type liveTurn struct {
	Handle
	time time.Time
	twin string
}

func liveWindow(text string) time.Duration {
	if len(text) < shortTurn {
		return shortWindow
	}
	return longWindow
}

// liveKey stands, among the tombstones, for a captured turn that was said about this time.
func liveKey(m *memory.Message, at time.Time) string {
	text := strings.TrimSpace(m.Content)
	return fmt.Sprintf("\nlive\n%s\n%d\n%s", m.Role, at.Truncate(liveWindow(text)).Unix(), text)
}

// livePeriodKey says that some captured turn of about this time was forgotten. It spares
// an import the test of [liveKey] for all other times.
func livePeriodKey(at time.Time) string {
	return fmt.Sprint("\nlive\n", at.Truncate(64*longWindow).Unix())
}

func (w *Writer) noteCaptured(num uint32, m *memory.Message) {
	w.exec("INSERT INTO captured (message, time, size, twin) VALUES (?, ?, ?, ?)",
		num, m.Time, len(strings.TrimSpace(m.Content)), m.Twin)
}

// liveTurns returns the captured turns that any of messages may be, by size.
func (r *Reader) liveTurns(messages []memory.Message) map[int][]liveTurn {
	if len(messages) == 0 {
		return nil
	}
	from, to := messages[0].Time, messages[0].Time
	for i := range messages {
		if at := messages[i].Time; at.Before(from) {
			from = at
		} else if at.After(to) {
			to = at
		}
	}
	turns := map[int][]liveTurn{}
	for row := range r.rows("SELECT size, message, time, twin FROM captured WHERE time BETWEEN ? AND ? ORDER BY time",
		from.Add(-longWindow), to.Add(longWindow)) {
		size := row.int()
		turns[size] = append(turns[size], liveTurn{
			Handle{memory.KindMessage, row.num()}, row.time(time.UTC), row.text(),
		})
	}
	return turns
}

// turnsCapturedElsewhere returns the turns of an imported conversation that
// are stored outside it, because they had been captured live.
func (r *Reader) turnsCapturedElsewhere(h Handle) []Handle {
	source, digest := r.workPlace(h)
	if len(digest) != conversationDigestSize {
		return nil
	}
	return r.handles(memory.KindMessage, `SELECT num FROM captured CROSS JOIN messages ON num = message
		WHERE instr(twin, ?) = 1 AND conversation != ?`, source+"-"+digest, h.Num)
}

// byLiveTurn matches m to the captured turn that has its role and words, and about its time.
func (x *matcher) byLiveTurn(m *memory.Message) (found, forgotten bool) {
	// What the owner wrote under a name, they wrote to people.
	toAssistant := m.Role == memory.RoleAssistant || m.Role == memory.RoleUser && m.Author == ""
	if len(x.live) == 0 && x.forgotten == nil {
		return false, false
	}
	text := strings.TrimSpace(m.Content)
	window, turns := liveWindow(text), x.live[len(text)]
	isNew := func() bool {
		_, exists := x.w.stored(memory.KindMessage, m.ID)
		return !exists
	}
	start, _ := slices.BinarySearchFunc(turns, m.Time.Add(-window), func(t liveTurn, at time.Time) int {
		return t.time.Compare(at)
	})
	for i := start; i < len(turns) && !turns[i].time.After(m.Time.Add(window)); i++ {
		turn := &turns[i]
		if turn.twin != "" && turn.twin != m.ID {
			continue
		}
		held := x.w.messageRow(turn.Handle)
		if turn.twin == "" && (held.Role != m.Role || strings.TrimSpace(held.Content) != text ||
			!toAssistant && held.Source != m.Source || !x.w.reaches(turn.Handle) || !isNew()) {
			continue
		}
		x.w.tracking(turn.Handle, []string{aspectTwin}, func() { x.w.aspect(turn.Handle, aspectTwin).set(x.w, m.ID) })
		turn.twin, m.ID = m.ID, held.ID
		return true, false
	}
	return false, toAssistant && x.forgotten != nil && slices.ContainsFunc(
		[]time.Time{m.Time, m.Time.Add(-window), m.Time.Add(window)}, func(at time.Time) bool {
			period := livePeriodKey(at)
			if _, known := x.periods[period]; !known {
				x.periods[period] = x.forgotten(period)
			}
			return x.periods[period] && x.forgotten(liveKey(m, at)) && isNew()
		})
}
