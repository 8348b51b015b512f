package movement

import (
	"fmt"
	"math"
	"slices"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/stat"
)

// Phase says how the mix has lately changed. It is empty when that cannot be told.
type Phase string

// The phases.
const (
	Stable       Phase = "stable"
	Cycling      Phase = "cycling"
	Exploring    Phase = "exploring"
	Transforming Phase = "transforming"
)

// Meaning explains a phase to a reader.
func (p Phase) Meaning() string {
	return map[Phase]string{
		Stable:       "no change detectable beyond chance",
		Cycling:      "the mix moved, then came back",
		Exploring:    "the mix moved and partly stayed moved",
		Transforming: "the mix moved in one direction",
	}[p]
}

// Doubt says why a week that holds enough messages has no phase. It is empty if the history is too short.
type Doubt string

// The doubts.
const (
	// StillWaiting means that some of the weeks have many messages with no topic yet.
	StillWaiting Doubt = "waiting"
	// UnevenRecords means that the mix differs, but no longer when like is compared with like.
	UnevenRecords Doubt = "records"
	// FewVisits means that the mix differs much, but among so few visits that chance could do it.
	FewVisits Doubt = "visits"
)

// Reason explains a doubt to a reader, in a clause that can follow "as".
func (d Doubt) Reason() string {
	switch d {
	case StillWaiting:
		return "many messages of these weeks still wait to be embedded"
	case UnevenRecords:
		return "the sources cover different dates, and none of them shows a change by itself"
	case FewVisits:
		return "the topics differ much from week to week, but in too few sittings to tell a change from chance"
	}
	return fmt.Sprintf("there is too little writing to say: it needs %d weeks with messages, "+
		"and %d messages at each end",
		blocks, LeastMessages)
}

const (
	blocks = 4
	// FullWeeks is how many weeks with messages a phase looks at, when history allows.
	FullWeeks = 12
	// LeastVisits is what the median week needs for a phase to be confident.
	LeastVisits    = 5
	cyclingBelow   = 0.3
	exploringBelow = 0.7
	// The distances at which half of a mix has been replaced, and nearly all of it.
	halfReplaced = math.Pi / 2
	allReplaced  = 2.6
)

// Verdict is a week's phase and what it rests on.
type Verdict struct {
	Phase Phase `json:"phase"`
	Doubt Doubt `json:"doubt,omitempty"`
	// R is the share of the recent movement beyond chance that was not undone.
	R stat.Value `json:"r"`
	// Basis is the span it was judged on, in which BasisWeeks hold BasisMessages.
	Basis         calendar.Span `json:"basis,omitzero"`
	BasisWeeks    int           `json:"basisWeeks,omitzero"`
	BasisMessages int           `json:"basisMessages,omitzero"`
	// Tentative is set when those weeks are few, or thin.
	Tentative bool `json:"tentative"`
	// Finer is set when the change shows only among the topics of a finer level.
	Finer bool `json:"finer,omitzero"`

	length   float64 // of the path, counting only change beyond chance
	replaced bool    // the first and last blocks have nearly nothing in common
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

// basis is the weeks that a verdict rests on.
type basis struct {
	weeks []Window
	// fullWeeks and fullBlocks are those with enough messages to compare.
	fullWeeks, fullBlocks []calendar.Span
}

// basisOf takes the last of weeks. Silent ones are passed over, so that a change
// across a break is seen.
func basisOf(weeks []Window) (b basis) {
	for i := len(weeks) - 1; i >= 0 && len(b.weeks) < FullWeeks; i-- {
		if weeks[i].Messages+weeks[i].Waiting > 0 {
			b.weeks = append(b.weeks, weeks[i])
		}
	}
	perBlock := len(b.weeks) / blocks
	if perBlock == 0 {
		return b
	}
	latest := b.weeks[:perBlock*blocks]
	slices.Reverse(latest)
	b.weeks = nil
	for block := range slices.Chunk(latest, perBlock) {
		messages := 0
		for _, week := range block {
			if messages += week.Messages + week.Waiting; week.Confident() {
				b.fullWeeks = append(b.fullWeeks, week.Span)
			}
		}
		if messages >= LeastMessages {
			b.fullBlocks = append(b.fullBlocks, calendar.Span{Start: block[0].Start, End: block[perBlock-1].End})
		}
		if len(b.fullBlocks) > 0 {
			b.weeks = append(b.weeks, block...)
		}
	}
	return b
}

// judge returns the verdict on the last of weeks, which is confident.
func (s *series) judge(weeks []Window) Verdict {
	b, v := basisOf(weeks), Verdict{R: stat.Null}
	if slices.ContainsFunc(b.weeks, func(w Window) bool { return w.Unfinished() }) {
		v.Doubt = StillWaiting
	}
	if v.Doubt != "" || len(b.fullBlocks) < 2 {
		return v
	}
	var visits []int
	for _, week := range b.weeks {
		v.BasisMessages, visits = v.BasisMessages+week.Messages, append(visits, len(s.within(week.Span)))
	}
	slices.Sort(visits)
	v.Basis, v.BasisWeeks = calendar.Span{Start: b.weeks[0].Start, End: weeks[len(weeks)-1].End}, len(b.weeks)
	v.Tentative = v.BasisWeeks < FullWeeks || visits[len(visits)/2] < LeastVisits
	s.decide(&v, b)
	return v
}

// decide gives a verdict its phase, or its doubt.
func (s *series) decide(v *Verdict, b basis) {
	firstBlock, lastBlock := b.fullBlocks[0], b.fullBlocks[len(b.fullBlocks)-1]
	firstWeek, lastWeek := b.fullWeeks[0], b.fullWeeks[len(b.fullWeeks)-1]
	byWeek, weekSteps := s.excessAlong(b.fullWeeks)
	byBlock, blockSteps := s.excessAlong(b.fullBlocks)
	apart := s.distance(firstBlock, lastBlock)
	newSubject := s.distance(calendar.Span{Start: v.Basis.Start, End: lastWeek.Start}, lastWeek) > allReplaced

	ends := []contrast{s.compare(firstBlock, lastBlock)}
	if weekSteps > 0 || newSubject { // a change in the first or last week is diluted in its block
		ends = append(ends, s.compare(firstBlock, lastWeek), s.compare(firstWeek, lastBlock))
	}
	net, uneven := 0.0, false
	for _, c := range ends {
		net, uneven = max(net, c.excess), uneven || c.uneven
	}
	v.replaced = apart > allReplaced
	// Ends that lie far apart have not come back, however much the weeks between them swung.
	// Blocks of one week cannot show that, as the last may be the far end of a swing.
	if moved := ends[0].excess; len(b.weeks) > blocks && moved > 0 && v.replaced {
		byWeek, byBlock = 0, 0
	} else if len(b.weeks) > blocks && moved > 0 && apart > halfReplaced {
		byWeek, byBlock = 0, min(byBlock, (blocks-1)*net)
	}
	swung := max(weekSteps, blockSteps) >= 2 // going and coming back takes two steps
	switch {
	case net == 0 && uneven:
		v.Doubt = UnevenRecords
	case net > 0 || swung && apart <= halfReplaced:
		v.length = max(net, byWeek, byBlock)
		v.Phase, v.R = phaseOf(net, v.length)
	case apart > halfReplaced || newSubject:
		v.Doubt = FewVisits
	default:
		v.Phase = Stable
	}
}

// excessAlong adds up the change beyond chance from each span to the next, and counts the steps that have any.
func (s *series) excessAlong(spans []calendar.Span) (total float64, steps int) {
	for i := 1; i < len(spans); i++ {
		if excess := s.compare(spans[i-1], spans[i]).excess; excess > 0 {
			total, steps = total+excess, steps+1
		}
	}
	return total, steps
}

// AdoptChanges corrects the windows whose topics are too coarse to show a large change
// that the finer level shows: they show none, or seem to come back when nothing has.
func (t Traces) AdoptChanges(finer Traces) {
	t.revise(finer, func(own, fine *Verdict) {
		missed := own.Phase == Stable || own.Doubt == FewVisits ||
			own.Phase != Transforming && fine.Phase == Transforming && fine.replaced
		if missed && fine.length >= halfReplaced {
			*own = *fine
			own.Finer = true
		}
	})
}

// AdoptDoubts takes the phase from the windows that look stable although, at the
// finer level, their start and end have nearly nothing in common.
func (t Traces) AdoptDoubts(finer Traces) {
	t.revise(finer, func(own, fine *Verdict) {
		if own.Phase == Stable && fine.replaced && fine.Doubt != "" {
			own.Phase, own.Doubt = "", fine.Doubt
		}
	})
}

func (t Traces) revise(finer Traces, change func(own, fine *Verdict)) {
	for stepping, windows := range t {
		for i := range windows {
			change(&windows[i].Verdict, &finer[stepping][i].Verdict)
		}
	}
}
