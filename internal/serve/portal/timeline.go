package portal

import (
	"net/url"
	"slices"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// heatLevels is how many shades a day with messages can have.
const heatLevels = 4

type timelineView struct {
	Years       []yearLink
	Year        int
	Total, Days int // messages, and days with any, in the year
	Months      []month
	Day         time.Time
	// Before and After are the nearest days with messages, or zero.
	Before, After time.Time
	Runs          []run
	Pager         pager
}

type yearLink struct {
	Year int
	Last time.Time // its latest message
}

type month struct {
	Name   string
	Blanks []struct{} // from Monday to its first day
	Days   []heatDay
}

type heatDay struct {
	Date, Label string
	Level       int
	Chosen      bool
}

func timeline(r *vault.Reader, q url.Values) (any, error) {
	var v timelineView
	_, newest := r.MessageSpan()
	if newest.IsZero() {
		return v, nil
	}
	zone := r.Now.Location()
	for last := newest; !last.IsZero(); last = r.MessageBefore(memory.StartOfDay(last.Year(), 1, 1, zone)) {
		v.Years = append(v.Years, yearLink{last.Year(), last})
	}
	slices.Reverse(v.Years)
	if v.Day = memory.AddDays(newest, 0); q.Get("day") != "" {
		m, err := memory.ParseMoment("the day", q.Get("day"), r.Now)
		if err != nil {
			return nil, err
		}
		v.Day = memory.AddDays(m.Start, 0)
	}
	v.Year = v.Day.Year()
	v.fillCalendar(r, memory.StartOfDay(v.Year, 1, 1, zone))

	end := memory.AddDays(v.Day, 1)
	v.Before, v.After = r.MessageBefore(v.Day), r.MessageFrom(end)
	var shown []vault.Handle
	shown, v.Pager = paged(r.MessagesBetween(v.Day, end, nil), q, pageSize)
	var conversation string
	for i, h := range shown {
		m := r.Message(h)
		if i == 0 || m.Conversation != conversation {
			conversation = m.Conversation
			v.Runs = append(v.Runs, run{Title: titleOf(r, conversation), Link: cardOf(r.Item(h)).Link()})
		}
		last := &v.Runs[len(v.Runs)-1]
		last.Cards = append(last.Cards, cardOf(r.Item(h)))
	}
	return v, nil
}

// fillCalendar shades each day by its rank among the year's, so that one huge
// day does not wash out the rest.
func (v *timelineView) fillCalendar(r *vault.Reader, first time.Time) {
	counts := r.MessagesPerDay(first, time.Date(v.Year, 12, 31, 0, 0, 0, 0, time.UTC).YearDay())
	ranked := slices.DeleteFunc(slices.Sorted(slices.Values(counts)), func(n int) bool { return n == 0 })
	v.Days = len(ranked)
	for i, n := range counts {
		t := memory.AddDays(first, i)
		if t.Day() == 1 || i == 0 {
			v.Months = append(v.Months, month{Name: t.Format("Jan"), Blanks: make([]struct{}, (t.Weekday()+6)%7)})
		}
		d := heatDay{Date: date(t), Label: t.Format("Mon 2 Jan") + ": " + count(n, "message"), Chosen: t.Equal(v.Day)}
		if v.Total += n; n > 0 {
			noBusier, _ := slices.BinarySearch(ranked, n+1)
			d.Level = (noBusier*heatLevels + len(ranked) - 1) / len(ranked)
		}
		last := &v.Months[len(v.Months)-1]
		last.Days = append(last.Days, d)
	}
}
