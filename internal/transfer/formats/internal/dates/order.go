package dates

import (
	"cmp"
	"slices"
	"time"

	"mycelium/internal/transfer/importer"
)

// Survey gathers what the dates of one file say about their order.
type Survey struct {
	orders [3]orderEvidence // day, month and year first
	// first is the place of the first date that reads as two different days.
	first            string
	dates            int
	dotted, american int
}

type orderEvidence struct {
	impossible int // dates that do not exist in this order
	backwards  int // dates earlier than the one before
	latest     time.Time
}

var orders = [3]importer.DateOrder{importer.DayFirst, importer.MonthFirst, importer.YearFirst}

// Add takes in a date. InOrder says that it should not be earlier than the last.
func (d *Survey) Add(place string, s Stamp, inOrder bool) {
	if s.Order != "" || s.unknownWord {
		return
	}
	d.dates++
	if s.dotted {
		d.dotted++
	}
	if s.american {
		d.american++
	}
	if d.first == "" && s.date[0] != s.date[1] {
		d.first = place
	}
	s.HasClock, s.Zone = false, nil // compare only days, since summer time and travel turn clocks back
	for i, order := range orders {
		e, day := &d.orders[i], s.Time(order, time.UTC)
		if day.IsZero() {
			e.impossible++
			continue
		}
		if !inOrder {
			continue
		}
		if day.Before(e.latest) {
			e.backwards++
		}
		e.latest = day
	}
}

// Decide returns the order of the file's dates, or reports why none can be
// chosen. FromPhone says that they are spelled exactly as some locale does.
//
// It refuses rather than guess: a message stored under the wrong day is seldom noticed.
func (d *Survey) Decide(out *importer.Output, fromPhone bool) (importer.DateOrder, bool) {
	if out.Options.DateOrder != "" {
		return out.Options.DateOrder, true
	}
	// The order that the chat had before holds, unless another one reads more of its dates.
	fewest := min(d.orders[0].impossible, d.orders[1].impossible, d.orders[2].impossible)
	if i := slices.Index(orders[:], out.Past.Order); i >= 0 && d.orders[i].impossible == fewest {
		return out.Past.Order, true
	}
	compare := func(a, b orderEvidence) int {
		return cmp.Or(a.impossible-b.impossible, a.backwards-b.backwards)
	}
	day, month, year := d.orders[0], d.orders[1], d.orders[2]
	// A year of two digits seldom comes first, so one stray date is not enough to show it.
	othersFail := min(day.impossible+day.backwards, month.impossible+month.backwards) > 1
	switch {
	case fromPhone && othersFail && year.impossible == 0 && year.backwards == 0:
		return importer.YearFirst, true
	case compare(day, month) < 0, d.first == "", d.dotted == d.dates && day.impossible <= month.impossible:
		return importer.DayFirst, true
	case compare(day, month) > 0:
		return importer.MonthFirst, true
	case fromPhone && d.american == d.dates && month.impossible == 0:
		out.Note(d.first, "has an ambiguous date, read month first because it is spelled the American way; "+
			"--date-order dmy reads the day first")
		return importer.MonthFirst, true
	}
	out.Damage(d.first, "has an ambiguous date: nothing in the file settles whether the day or the month comes first; "+
		"pass --date-order dmy or --date-order mdy")
	return "", false
}

// BadTime is the reason for skipping a record whose time cannot be read.
const BadTime = "has a date or time that does not exist, is ambiguous or cannot be read; write it like 2025-01-31 14:05"

// LocalTime is [Stamp.Time] in the import's zone. The report states the zone
// if it had to be assumed.
func LocalTime(out *importer.Output, s Stamp, order importer.DateOrder) time.Time {
	if s.Zone == nil {
		out.Report.Zone = out.Zone().String()
	}
	return s.Time(order, out.Zone()).UTC()
}
