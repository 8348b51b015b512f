package cli

import (
	"fmt"
	"time"

	"mycelium/internal/app"
	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/mindscape"
	"mycelium/internal/store/vault"
)

type mindscapeStatus struct {
	Mindscape mapStatus `json:"mindscape"`

	byHand bool // no run starts by itself
}

type mapStatus struct {
	Ready  bool      `json:"ready"`
	Mapped time.Time `json:"mapped,omitzero"`
	// ByWords is set if the map was made from word counts, with no embedder.
	ByWords     bool `json:"byWords"`
	Messages    int  `json:"messages"`
	Omitted     int  `json:"omitted"`
	Realms      int  `json:"realms"`
	Themes      int  `json:"themes"`
	Territories int  `json:"territories"`
}

func (s *mindscapeStatus) read(a *app.App, r *vault.Reader) {
	s.byHand = a.Config.Meaning.Disabled
	if m := r.Map(); m != nil {
		s.Mindscape = mapStatus{
			Ready: true, Mapped: m.Time.UTC().Truncate(time.Second), ByWords: m.ByWords(), Messages: m.Points,
			Realms: len(m.Clusters[mindscape.Realm]), Themes: len(m.Clusters[mindscape.Theme]),
			Territories: len(m.Clusters[mindscape.Territory]),
		}
	}
	s.Mindscape.Omitted = r.Count(memory.KindMessage) - s.Mindscape.Messages
}

func (s *mindscapeStatus) describe(line statusLine, zone *time.Location) {
	m := s.Mindscape
	switch {
	case m.Ready:
		text := fmt.Sprintf("%s in %s and %s, mapped %s", mindscape.Territory.Count(m.Territories),
			mindscape.Theme.Count(m.Themes),
			mindscape.Realm.Count(m.Realms), m.Mapped.In(zone).Format("2006-01-02 15:04"))
		if m.ByWords {
			text += " by shared words"
		}
		if m.Omitted > 0 {
			text += "; it omits " + count(m.Omitted, "message")
		}
		line("Mindscape:", text)
	case m.Omitted < mindscape.LeastPoints:
		line("Mindscape:", fmt.Sprintf("not mapped; it needs %d messages", mindscape.LeastPoints))
	case s.byHand:
		line("Mindscape:", fmt.Sprintf("not mapped; with %s set, `mycelium enrich` maps it once %d messages share "+
			"words with others", config.DisableEmbed, mindscape.LeastPoints))
	default:
		line("Mindscape:", fmt.Sprintf("not mapped; that follows once %d messages are embedded", mindscape.LeastPoints))
	}
}
