package movement

import (
	"slices"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/stat"
)

// Phase says how the mix has lately changed. It is empty when there is too
// little writing to say.
type Phase string

// The phases.
const (
	Stable       Phase = "stable"
	Cycling      Phase = "cycling"
	Exploring    Phase = "exploring"
	Transforming Phase = "transforming"
)

const (
	blocks = 4
	// FullWeeks is how far back a phase looks when history allows.
	FullWeeks = 12
	// LeastVisits is what the median week needs for a phase to be confident.
	LeastVisits    = 15
	cyclingBelow   = 0.3
	exploringBelow = 0.7
)

// Verdict is a week's phase and what it rests on.
type Verdict struct {
	Phase Phase `json:"phase"`
	// R is the share of the recent movement beyond chance that was not undone.
	R stat.Value `json:"r"`
	// Basis is the weeks it was judged on, which hold BasisMessages.
	Basis         calendar.Span `json:"basis,omitzero"`
	BasisMessages int           `json:"basisMessages,omitzero"`
	// Tentative is set when those weeks are few, or thin.
	Tentative bool `json:"tentative"`
}

// phaseOf names the phase of a net change d along a path of length l.
func phaseOf(d, l float64) (Phase, stat.Value) {
	switch r := stat.Ratio(d, l); {
	case !r.Known():
		return Stable, r
	case r < cyclingBelow:
		return Cycling, r
	case r < exploringBelow:
		return Exploring, r
	default:
		return Transforming, r
	}
}

// judge returns the verdict on the last of weeks.
func (s *series) judge(weeks []Window) Verdict {
	perBlock := min(len(weeks), FullWeeks) / blocks
	if perBlock == 0 {
		return Verdict{R: stat.Null}
	}
	weeks = weeks[len(weeks)-perBlock*blocks:]
	v := Verdict{Basis: calendar.Span{Start: weeks[0].Start, End: weeks[len(weeks)-1].End}}
	var fullWeeks, fullBlocks []calendar.Span
	var visits []int
	for block := range slices.Chunk(weeks, perBlock) {
		messages := 0
		for _, week := range block {
			messages, visits = messages+week.Messages, append(visits, len(s.within(week.Span)))
			if week.Confident() {
				fullWeeks = append(fullWeeks, week.Span)
			}
		}
		if v.BasisMessages += messages; messages >= LeastMessages {
			fullBlocks = append(fullBlocks, calendar.Span{Start: block[0].Start, End: block[perBlock-1].End})
		}
	}
	// The last block holds the week being judged, which is confident.
	if fullBlocks[0].Start != v.Basis.Start {
		return Verdict{R: stat.Null}
	}
	d := s.compare(fullBlocks[0], fullBlocks[len(fullBlocks)-1]).excess
	v.Phase, v.R = phaseOf(d, max(d, s.excessAlong(fullWeeks), s.excessAlong(fullBlocks)))
	slices.Sort(visits)
	v.Tentative = len(weeks) < FullWeeks || visits[len(visits)/2-1]+visits[len(visits)/2] < 2*LeastVisits
	return v
}

func (s *series) excessAlong(spans []calendar.Span) (total float64) {
	for i := 1; i < len(spans); i++ {
		total += s.compare(spans[i-1], spans[i]).excess
	}
	return total
}
