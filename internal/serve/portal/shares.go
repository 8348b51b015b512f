package portal

import (
	"fmt"
	"net/url"
	"time"

	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/movement"
	"mycelium/internal/store/vault"
)

// shareColumns is how many columns the chart of topics has at most.
const shareColumns = 53

// shares is how attention was divided among topics over time.
type shares struct {
	Level   mindscape.Level
	Weeks   int // in a column
	Columns []column
	Topics  []topicShare
	Dates   []time.Time
	// Latest is the newest week that has a phase, if any has.
	Latest *movement.Window
}

type column struct {
	Label string
	Phase movement.Phase
}

type topicShare struct {
	Name, Path string
	Hue        int // hues stands for all the smaller topics together
	Percent    int
	counts     []int
}

func sharesOf(r *vault.Reader, m *mindscape.Map, q url.Values) shares {
	s := shares{Level: mindscape.Realm, Weeks: 1}
	if q.Get("level") == string(mindscape.Theme) {
		s.Level = mindscape.Theme
	}
	start, end := m.First.Monday(), m.Last.Monday()+calendar.Week
	if q.Get("range") != "all" {
		start = max(start, end-shareColumns*calendar.Week)
	}
	s.Weeks = (int(end-start)/calendar.Week + shareColumns - 1) / shareColumns
	var spans []calendar.Span
	for step := calendar.Day(s.Weeks * calendar.Week); start < end; start += step {
		spans = append(spans, calendar.Span{Start: start, End: start + step})
	}
	for _, day := range []calendar.Day{spans[0].Start, spans[len(spans)/2].Start, m.Last} {
		s.Dates = append(s.Dates, day.UTC())
	}
	s.stack(m, m.Counts(r.MapMembers(), s.Level, spans), spans)

	for w := range r.Movement(s.Level, calendar.WeeklyStep, calendar.Span{Start: spans[0].Start, End: end}) {
		if c := &s.Columns[int(w.Start-spans[0].Start)/calendar.Week/s.Weeks]; w.Phase != "" && c.Phase == "" {
			c.Phase = w.Phase
			if s.Latest == nil {
				s.Latest = &w
			}
		}
	}
	return s
}

// stack draws each topic's part of each column. A column with no messages stays empty.
func (s *shares) stack(m *mindscape.Map, counts map[int][]int, spans []calendar.Span) {
	totals, all := make([]int, len(spans)), 0
	for rank, c := range m.Clusters[s.Level] {
		if rank <= hues {
			s.Topics = append(s.Topics, topicShare{Name: c.Name(), Hue: rank, counts: make([]int, len(spans))})
		}
		t := &s.Topics[min(rank, hues)]
		if rank > hues {
			t.Name = "everything else"
		}
		for i, n := range counts[c.ID] {
			t.counts[i], totals[i], all = t.counts[i]+n, totals[i]+n, all+n
		}
	}
	floors := make([]float64, len(spans))
	for j := range s.Topics {
		t, sum := &s.Topics[j], 0
		for i, n := range t.counts {
			if sum += n; n > 0 {
				height := chartHeight * float64(n) / float64(totals[i])
				floors[i] += height
				t.Path += fmt.Sprintf("M%.2f %.2fh.86v%.2fh-.86z", float64(i)+.07, chartHeight-floors[i], height)
			}
		}
		t.Percent = (200*sum + all) / max(2*all, 1)
	}
	for i, span := range spans {
		s.Columns = append(s.Columns, column{Label: "From " + span.Start.UTC().Format("2 Jan 2006") + ": " + count(totals[i], "message")})
	}
}
