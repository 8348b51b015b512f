package mindscape

import (
	"slices"
	"time"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/cluster"
	"mycelium/internal/mindscape/rhythm"
	"mycelium/internal/mindscape/space"
)

const (
	// notPlaced is the territory of a message that waits for a vector: its own, or that of the turn it follows.
	notPlaced = -2
	// longestPause is how long after a turn another message can still be taken to follow it.
	longestPause = int64(calendar.BlockHours * time.Hour / time.Millisecond)
)

// thread identifies a conversation or, for messages in none, a source.
type thread struct {
	conversation uint32
	source       uint16
}

func (p *Point) thread() thread { return thread{p.Conversation, p.Source} }

// turn is the latest leading message of a thread.
type turn struct {
	milli     int64
	territory int
}

// placer gives every message its territory, in order of time. It holds the
// contents of one batch only, whatever the size of the vault.
type placer struct {
	*drawer
	unseen []message // the part of the sample that is still ahead
	finder space.Finder
	latest map[thread]turn
	rhythm *rhythm.Tracer
}

// placeAll also traces the rhythm, which needs the same pass over the vectors.
func (d *drawer) placeAll() (err error) {
	var days []calendar.Day
	for i := range d.in.Points {
		if p := &d.in.Points[i]; d.measures(p) && !p.Waiting {
			days = append(days, p.Day)
		}
	}
	p := placer{
		drawer: d, unseen: d.sample, finder: space.Finder{Machine: d.machine},
		latest: map[thread]turn{}, rhythm: rhythm.NewTracer(d.machine, days, d.History),
	}
	d.territories = make([]int16, 0, len(d.in.Points))
	for batch := range slices.Chunk(d.in.Points, readBatch) {
		if err := p.placeBatch(batch); err != nil {
			return err
		}
	}
	d.Rhythm, err = p.rhythm.Finish()
	return err
}

func (p *placer) placeBatch(batch []Point) error {
	messages, err := p.contentsOf(batch)
	if err != nil {
		return err
	}
	for i := range batch {
		point := &batch[i]
		territory := p.territoryOf(point, messages[point])
		if p.territories = append(p.territories, int16(territory)); !p.leads(point) {
			continue
		}
		if p.latest[point.thread()] = (turn{point.Milli, territory}); p.measures(point) && !point.Waiting {
			if err := p.rhythm.Add(messages[point].vector); err != nil {
				return err
			}
		}
	}
	return nil
}

// isAnswer reports whether a message goes where the turn before it went. Its own
// vector is never used, so the map is the same before and after it is embedded.
func (d *drawer) isAnswer(p *Point) bool { return p.Role == Assistant && !d.leads(p) }

// territoryOf decides where a point goes. m is nil for an answer, and for a message that waits.
func (p *placer) territoryOf(point *Point, m *message) int {
	before, found := p.latest[point.thread()]
	recent := found && point.Milli-before.milli <= longestPause
	switch {
	case p.isAnswer(point) && (recent || found && point.Conversation != 0):
		return before.territory
	case p.isAnswer(point):
		return cluster.None
	case point.Waiting:
		return notPlaced
	case m.fitted || !p.isFollowUp(m):
		return m.territory
	case recent && before.territory != cluster.None:
		return before.territory
	case p.corpus.SubjectWords(m.words) == 0:
		return cluster.None
	}
	return m.territory
}

// contentsOf returns those of a batch that are placed by their own vectors, each with the territory that it fits.
func (p *placer) contentsOf(batch []Point) (map[*Point]*message, error) {
	messages := map[*Point]*message{}
	var unread []*Point
	for i := range batch {
		if point := &batch[i]; len(p.unseen) > 0 && p.unseen[0].point == point {
			messages[point], p.unseen = &p.unseen[0], p.unseen[1:]
		} else if !point.Waiting && !p.isAnswer(point) {
			unread = append(unread, point)
		}
	}
	others, err := p.read(unread, false)
	if err == nil {
		err = p.makeVectors(others)
	}
	if err != nil {
		return nil, err
	}
	for i := range others {
		messages[others[i].point] = &others[i]
	}
	var sought []*message
	var vectors []space.Vector
	for _, m := range messages {
		if m.fitted {
			continue
		}
		if m.territory = cluster.None; m.vector.Dim() > 0 {
			sought, vectors = append(sought, m), append(vectors, m.vector)
		}
	}
	nearest, cosines, err := p.finder.Nearest(p.tiers[Territory].sums, vectors)
	for i, m := range sought {
		if float64(cosines[i]) >= p.hierarchy.LeastFit {
			m.territory = nearest[i]
		}
	}
	return messages, err
}
