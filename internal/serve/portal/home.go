package portal

import (
	"context"
	"net/url"
	"regexp"
	"strings"
	"time"

	"mycelium/internal/jobs"
	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// activityDays is how far back the home page's chart looks.
const activityDays = 90

type homeView struct {
	Now   time.Time
	Empty bool
	// Unconnected is set until an assistant has called.
	Unconnected bool
	Tiles       []tile
	Questions   int
	Activity    chart
	Recent      int // messages in the chart
	Progress    progress
	Briefing    []briefingSection
	Exact       string
}

type tile struct {
	Label, Link string
	Count       int
}

// progress is how background work fares.
type progress struct {
	jobs.Status
	Total int
}

func (p *Portal) progressOf(r *vault.Reader) progress {
	s := p.status(r)
	return progress{s, s.Embedded + s.Waiting}
}

func (p *Portal) progressPage(r *vault.Reader, _ url.Values) (any, error) {
	return p.progressOf(r), nil
}

func (p *Portal) home(ctx context.Context, _ url.Values) (any, error) {
	var v homeView
	err := p.Vault.Read(ctx, func(r *vault.Reader) error {
		v.Now, v.Progress = r.Now, p.progressOf(r)
		v.Tiles = []tile{
			{"Messages", "/timeline", r.Count(memory.KindMessage)},
			{"Documents", "/library", r.Count(memory.KindDocument)},
			{"Facts", "/facts", r.Count(memory.KindFact)},
			{"People and things", "/facts?show=people", r.Count(memory.KindEntity)},
			{"Open tasks", "/tasks", len(r.Tasks(memory.Pending, ""))},
		}
		_, _, held := r.HealthSpan()
		for _, t := range v.Tiles {
			held += t.Count
		}
		v.Empty = held+r.Count(memory.KindMindFile) == 0
		v.Unconnected = !r.CalledByAnyBut(caller, "command line")
		first := memory.AddDays(r.Now, 1-activityDays)
		values := map[string]float64{}
		for i, n := range r.MessagesPerDay(first, activityDays) {
			if v.Recent += n; n > 0 {
				values[date(memory.AddDays(first, i))] = float64(n)
			}
		}
		v.Activity = plot(measure{Title: "Messages each day", Bars: true, format: func(n float64) string { return number(int(n)) }}, first, activityDays, values)
		return nil
	})
	if err != nil || v.Empty {
		return v, err
	}
	waiting, _ := p.Desk.Queue.Waiting() // the bridge's page says why not
	v.Questions = len(waiting)
	v.Exact, err = p.Registry.Call(ctx, "getContext", nil)
	v.Briefing = parseBriefing(v.Exact)
	return v, err
}

type briefingSection struct {
	Heading string
	Lines   []briefingLine
}

type briefingLine struct {
	Link, Lead, Note, Text string
	Subheading             bool
}

var (
	refLine     = regexp.MustCompile(`^- \[(message|document|fact|entity|task):([^\]]*)\] ?(.*)$`)
	leadingDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d( \d\d:\d\d)? ?`)
	datedEntry  = regexp.MustCompile(`^\[(\d{4}-\d\d-\d\d)\] (.*)$`)
	lineParts   = regexp.MustCompile(`^(.*?) ?(?:\(([^()]*)\))?(?:: (.*))?$`)
)

// parseBriefing lays out getContext's reply. Stored text cannot start a line of
// it, so cannot pose as a heading or a ref. A line that is not understood is
// shown as it is.
func parseBriefing(text string) (sections []briefingSection) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if heading, ok := strings.CutPrefix(line, "## "); ok {
			sections = append(sections, briefingSection{Heading: heading})
		} else if line != "" && sections != nil && !strings.HasPrefix(line, "> # ") {
			last := &sections[len(sections)-1]
			last.Lines = append(last.Lines, parseLine(line))
		}
	}
	return sections
}

func parseLine(line string) briefingLine {
	m := refLine.FindStringSubmatch(line)
	if m == nil {
		line = strings.TrimPrefix(line, "> ")
		if heading, ok := strings.CutPrefix(line, "## "); ok {
			return briefingLine{Text: heading, Subheading: true}
		}
		line = strings.ReplaceAll(strings.TrimPrefix(line, "- "), "**", "")
		if entry := datedEntry.FindStringSubmatch(line); entry != nil {
			return briefingLine{Text: entry[2], Note: entry[1]}
		}
		return briefingLine{Text: line}
	}
	kind, id := memory.Kind(m[1]), m[2]
	parts := lineParts.FindStringSubmatch(leadingDate.ReplaceAllString(m[3], ""))
	l := briefingLine{Link: itemLink(kind, id), Lead: parts[1], Note: parts[2], Text: parts[3]}
	switch kind {
	case memory.KindFact:
		_, key, _ := strings.Cut(id, "/")
		l.Lead = label(key)
	case memory.KindTask:
		l.Lead, l.Text, l.Note = l.Text, "", strings.TrimPrefix(l.Note, "pending, ")
	case memory.KindMessage:
		l.Lead = capital(l.Lead)
	}
	if l.Lead == "" {
		l.Lead = capital(string(kind))
	}
	return l
}
