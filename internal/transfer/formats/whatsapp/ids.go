package whatsapp

// An export has no ids, and may lack its oldest messages. So an id includes the time and sender
// of the entry before, which tells apart the same words sent to two chats. Stored ids must not
// change, so they rest on what [parseHeader] reads, and on no correction that is made to it.

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mycelium/internal/transfer/formats/internal/dates"
	"mycelium/internal/transfer/importer"
)

var orders = [3]importer.DateOrder{importer.DayFirst, importer.MonthFirst, importer.YearFirst}

// heading is the time and sender of an entry.
type heading struct {
	dates.Stamp
	sender string
}

// stamp spells a heading as ids have it.
func (h *heading) stamp(r importer.Reading) string {
	if h == nil {
		return ""
	}
	sender := cleanName(h.sender)
	return h.Time(r.Order, time.UTC).Format(time.DateTime) + cmp.Or(r.Names[sender], sender)
}

// predecessors holds the latest heading that named a sender, for each order of dates
// under which that has a time.
type predecessors [len(orders)]*heading

// named is an entry with all that its id is made from.
type named struct {
	*heading
	entry  *entry
	before predecessors
}

// pass must be called for each message, in order, pasted or not.
func (p *predecessors) pass(e *entry) named {
	n := named{&heading{e.Stamp, e.sender}, e, *p}
	if cleanName(e.sender) == "" {
		return n
	}
	for i, order := range orders {
		if !e.Time(order, time.UTC).IsZero() {
			p[i] = n.heading
		}
	}
	return n
}

func (n named) body() string {
	if cleanName(n.sender) == "" {
		return n.entry.rest + string(n.entry.body)
	}
	return string(n.entry.body)
}

func (n named) text() string {
	return typedText(strings.ToValidUTF8(n.body(), "\ufffd"), n.entry.style == "]")
}

// key is the same for messages that only their order tells apart.
func (n named) key(r importer.Reading) string {
	return importer.Digest(18, n.before[slices.Index(orders[:], r.Order)].stamp(r), n.stamp(r), n.text())
}

func messageID(key string, repeat int) string {
	return source + "-" + importer.Digest(18, key, strconv.Itoa(repeat))
}

func (n named) clue(repeat int) importer.Clue {
	return importer.Clue{
		Source: source, Author: cleanName(n.sender), Content: n.text(), Time: n.Time,
		IDs: func(r importer.Reading, _ time.Time) []string { return []string{messageID(n.key(r), repeat)} },
	}
}
