package portal

import (
	"context"
	"net/url"
	"time"

	"mycelium/internal/jobs"
	"mycelium/internal/memory"
	"mycelium/internal/service"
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
	err := p.Read(ctx, func(r *vault.Reader) error {
		v.Now, v.Progress = r.Now, p.progressOf(r)
		v.Tiles = []tile{
			{"Conversations", "/conversations", r.Count(memory.KindConversation)},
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
		v.Empty = held == 0 && service.IsEmpty(r)
		v.Unconnected = !r.CalledByAnyBut(caller, "command line")
		first := memory.AddDays(r.Now, 1-activityDays)
		values := map[string]float64{}
		for i, n := range r.MessagesPerDay(first, activityDays) {
			if v.Recent += n; n > 0 {
				values[date(memory.AddDays(first, i))] = float64(n)
			}
		}
		v.Activity = plot(measure{Title: "Messages each day", Bars: true,
			format: func(n float64) string { return number(int(n)) }}, first, activityDays, values)
		return nil
	})
	if err != nil || v.Empty {
		return v, err
	}
	waiting, _ := p.BridgeFolder.Queue.Waiting() // the bridge's page says why not
	v.Questions = len(waiting)
	ctx = memory.WithViewer(ctx, memory.Assistant)
	if v.Exact, err = p.Registry.Call(ctx, "getContext", nil); err != nil {
		return nil, err
	}
	err = p.Read(ctx, func(r *vault.Reader) error {
		for _, part := range service.Brief(r, service.BriefingArgs{Recent: briefingLines}) {
			section := briefingSection{Heading: string(part.Part), More: max(0, part.Items.Count-briefingLines)}
			for _, item := range part.Items.Slice(0, briefingLines) {
				section.Cards = append(section.Cards, cardOf(item))
			}
			v.Briefing = append(v.Briefing, section)
		}
		return nil
	})
	return v, err
}

// briefingLines is how many items of each part of the briefing the home page shows.
const briefingLines = 10

type briefingSection struct {
	Heading string
	Cards   []card
	More    int
}
