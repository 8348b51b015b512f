package portal

import (
	"fmt"
	"net/url"
	"slices"
	"time"

	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/movement"
	"mycelium/internal/mindscape/stat"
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
	// Latest is the newest week with enough messages to say something of, if there is one.
	Latest *movement.Window
}

type column struct {
	Label string
	Phase movement.Phase
}

type topicShare struct {
	Name, Path string
	Hue        int // hues stands for all else together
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
		if c := &s.Columns[int(w.Start-spans[0].Start)/calendar.Week/s.Weeks]; c.Phase == "" {
			c.Phase = w.Phase
		}
		if s.Latest == nil && w.Confident() {
			s.Latest = &w
		}
	}
	return s
}

// stack draws each topic's part of each column. The smaller topics, small talk and
// messages with no topic share the last part. A column with no messages stays empty.
func (s *shares) stack(m *mindscape.Map, counts map[int][]int, spans []calendar.Span) {
	totals, all := make([]int, len(spans)), 0
	for _, list := range counts {
		for i, n := range list {
			totals[i], all = totals[i]+n, all+n
		}
	}
	rest := topicShare{Name: "everything else", Hue: hues, counts: slices.Clone(totals)}
	for _, c := range m.Clusters[s.Level] {
		if len(s.Topics) == hues || c.IsSmallTalk() || stat.Sum(counts[c.ID]) == 0 {
			continue
		}
		hue := len(s.Topics)
		if s.Level == mindscape.Realm {
			hue = discOf(m, c).Hue
		}
		s.Topics = append(s.Topics, topicShare{Name: c.Name(), Hue: hue, counts: counts[c.ID]})
		for i, n := range counts[c.ID] {
			rest.counts[i] -= n
		}
	}
	if stat.Sum(rest.counts) > 0 {
		s.Topics = append(s.Topics, rest)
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
		label := "From " + span.Start.UTC().Format("2 Jan 2006") + ": " + count(totals[i], "message")
		s.Columns = append(s.Columns, column{Label: label})
	}
}
