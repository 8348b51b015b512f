package mindscape

import (
	"cmp"
	"math"
	"slices"
	"unicode/utf8"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/space"
	"mycelium/internal/mindscape/words"
)

const (
	// DefaultSampleSize bounds the memory of a run: only the sample's vectors and words are held at once.
	DefaultSampleSize = 50_000
	readBatch         = 1024
	// A follow-up, such as "yes, go on", has at most so many words with a subject, and so many bytes.
	followUpWords = 1
	followUpSize  = 300
)

// message is a point with its content.
type message struct {
	point        *Point
	vector       space.Vector
	words, title words.Text
	author       string
	// short is set if few words mean that little was said. They do not in a script without spaces.
	short bool
	// territory is its place among the territories, once it has been fitted.
	territory int
	fitted    bool
}

// leads reports whether a point is one of those that topics are found from.
func (d *drawer) leads(p *Point) bool { return p.Role <= d.Leading }

// measures reports whether a point counts in movement, rhythm and links.
func (d *drawer) measures(p *Point) bool { return d.leads(p) && !p.Sensitive }

// sortPoints puts the points in order of time, and decides whose messages lead.
func (d *drawer) sortPoints() error {
	points := d.in.Points
	slices.SortFunc(points, func(a, b Point) int {
		return cmp.Or(cmp.Compare(a.Milli, b.Milli), cmp.Compare(a.Num, b.Num))
	})
	var byRole [Assistant + 1]int
	for i := range points {
		points[i].Waiting = points[i].Waiting && !d.ByWords()
		byRole[points[i].Role]++
	}
	for d.leadCount = byRole[Owner]; d.leadCount < LeastPoints; d.leadCount += byRole[d.Leading] {
		if d.Leading == Assistant {
			return ErrTooFew
		}
		d.Leading++
	}
	first, last := calendar.Always.End, calendar.Always.Start
	for i := range points {
		if p := &points[i]; d.leads(p) {
			if first, last = min(first, p.Day), max(last, p.Day); p.Waiting {
				d.leadCount--
			}
		}
	}
	d.History = calendar.History(first, last, d.Today)
	return nil
}

// readSample reads the leading messages, or a sample of them that changes little from run to run.
func (d *drawer) readSample() error {
	share := float64(cmp.Or(d.in.SampleSize, DefaultSampleSize)) / float64(d.leadCount)
	var chosen []*Point
	for i := range d.in.Points {
		if p := &d.in.Points[i]; d.leads(p) && !p.Waiting && scatter(p.Num) < share {
			chosen = append(chosen, p)
		}
	}
	d.sample = make([]message, 0, len(chosen))
	for batch := range slices.Chunk(chosen, readBatch) {
		messages, err := d.read(batch, true)
		if err != nil {
			return err
		}
		d.sample = append(d.sample, messages...)
	}
	return nil
}

// scatter turns a number into a fraction from 0 to 1 that has nothing to do with its neighbours'.
func scatter(num uint32) float64 {
	num = (num ^ num>>16) * 0x45d9f3b
	num = (num ^ num>>16) * 0x45d9f3b
	return float64(num^num>>16) / (math.MaxUint32 + 1)
}

// read returns points with their contents. Only the sample adds to the vocabulary.
func (d *drawer) read(points []*Point, sampled bool) ([]message, error) {
	nums := make([]uint32, len(points))
	for i, p := range points {
		nums[i] = p.Num
	}
	contents, err := d.in.Read(nums)
	if err != nil {
		return nil, err
	}
	messages := make([]message, len(points))
	for i, c := range contents {
		m := &messages[i]
		*m = message{point: points[i], vector: c.Vector, author: c.Author}
		m.short = len(c.Opening) <= followUpSize && len(c.Opening) <= 2*utf8.RuneCountInString(c.Opening)
		if sampled {
			m.words, m.title = d.corpus.Read(c.Author, c.Opening), d.corpus.ReadTitle(c.Title)
		} else {
			m.words = d.corpus.Recognise(c.Opening)
		}
	}
	return messages, d.machine.Rest()
}

// prepareVectors settles how a message's vector is made, and makes those of the sample.
func (d *drawer) prepareVectors() error {
	if d.ByWords() {
		texts := make([]words.Text, len(d.sample))
		for i, m := range d.sample {
			texts[i] = m.words
		}
		projection, err := d.corpus.Projection(d.machine, texts)
		if err != nil {
			return err
		}
		d.vectorOf = func(m *message) space.Vector { return projection.Vector(m.words) }
	} else {
		d.vectorOf = measureNamePulls(&d.corpus, d.sample).remove
	}
	return d.makeVectors(d.sample)
}

func (d *drawer) makeVectors(messages []message) error {
	return d.machine.Each(len(messages), func(i int, _ *space.Scratch) {
		messages[i].vector = d.vectorOf(&messages[i])
	})
}

// isFollowUp reports whether a message says too little to have a subject of its own.
func (d *drawer) isFollowUp(m *message) bool {
	return m.short && d.corpus.SubjectWords(m.words) <= followUpWords
}

// chooseFitted picks the messages that are clustered. Follow-ups are left out,
// or they would form topics of their own, unless too little else was said.
func (d *drawer) chooseFitted() error {
	for _, withFollowUps := range []bool{false, true} {
		d.fitted, d.vectors = nil, nil
		for i := range d.sample {
			if m := &d.sample[i]; m.vector.Dim() > 0 && (withFollowUps || !d.isFollowUp(m)) {
				d.fitted, d.vectors = append(d.fitted, m), append(d.vectors, m.vector)
			}
		}
		if len(d.fitted) >= LeastPoints {
			return nil
		}
	}
	return ErrTooFew
}
