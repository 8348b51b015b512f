package importer

import (
	"cmp"
	"io"
	"time"
)

// dateSurvey gathers what the dates of one file say about their order.
type dateSurvey struct {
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

var orders = [3]DateOrder{DayFirst, MonthFirst, YearFirst}

// see takes in a date. InOrder says that it should not be earlier than the last.
func (d *dateSurvey) see(place string, s stamp, inOrder bool) {
	if s.order != "" || s.strange {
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
	s.timed, s.zone = false, nil // clocks go back; days hardly do
	for i, order := range orders {
		e, day := &d.orders[i], s.time(order, time.UTC)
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

// decide returns the order of the file's dates, or reports why none can be
// chosen. FromPhone says that they are spelled exactly as some locale does.
//
// It refuses rather than guess: a message stored under the wrong day stays there.
func (d *dateSurvey) decide(out *output, fromPhone bool) (DateOrder, bool) {
	if out.opts.DateOrder != "" {
		return out.opts.DateOrder, true
	}
	compare := func(a, b orderEvidence) int {
		return cmp.Or(a.impossible-b.impossible, a.backwards-b.backwards)
	}
	day, month, year := d.orders[0], d.orders[1], d.orders[2]
	switch {
	// A year of two digits seldom comes first, so one stray date does not show it.
	case year.impossible == 0 && year.backwards == 0 && min(day.impossible+day.backwards, month.impossible+month.backwards) > 1 && fromPhone:
		return YearFirst, true
	case compare(day, month) < 0, d.first == "", d.dotted == d.dates && day.impossible <= month.impossible:
		return DayFirst, true
	case compare(day, month) > 0:
		return MonthFirst, true
	case fromPhone && d.american == d.dates && month.impossible == 0:
		out.note(d.first, "has an ambiguous date, read month first because it is spelled the American way; --date-order dmy reads the day first")
		return MonthFirst, true
	}
	out.damage(d.first, "has an ambiguous date: nothing in the file settles whether the day or the month comes first; pass --date-order dmy or --date-order mdy")
	return "", false
}

// survey gives look the file from its start, ahead of the real reading, which
// is left to report any fault.
func (o *output) survey(look func(r io.Reader, quiet *output) error) error {
	r, err := o.in.open()
	if err != nil {
		o.damage("", explain(err))
		return nil
	}
	defer release(r)
	return look(decodeText(watchedReader{o.ctx, r, func(int) {}}), &output{ctx: o.ctx, opts: o.opts})
}

const badTime = "has a date or time that does not exist, is ambiguous or cannot be read; write it like 2025-01-31 14:05"

// localTime is [stamp.time] in the import's zone. The report states the zone
// if it had to be assumed.
func (o *output) localTime(s stamp, order DateOrder) time.Time {
	if s.zone == nil {
		o.file.Zone = o.zone().String()
	}
	return s.time(order, o.zone()).UTC()
}

func (o *output) zone() *time.Location { return cmp.Or(o.opts.Zone, time.UTC) }
