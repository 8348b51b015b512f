package space

import (
	"sync"
	"sync/atomic"
)

// Machine says how a long computation may use the processor. Results never
// depend on it. The zero value runs on one core without pausing.
type Machine struct {
	Workers int
	// Pause, if set, is called between small steps, from any goroutine. It may
	// block, and an error from it ends the computation.
	Pause func() error
}

// Scratch is memory that one worker reuses from step to step.
type Scratch struct {
	Rows, Columns Rows
	Table
}

// Compare fills the table with the cosines of rows against columns.
func (s *Scratch) Compare(rows, columns []Vector) {
	s.Rows.SetVectors(rows)
	s.Columns.SetVectors(columns)
	s.Fill(&s.Rows, &s.Columns)
}

// Each calls step for 0 to n−1, in any order and on several goroutines.
func (m Machine) Each(n int, step func(i int, s *Scratch)) error {
	return m.each(make([]Scratch, max(1, m.Workers)), n, step)
}

func (m Machine) each(scratches []Scratch, n int, step func(int, *Scratch)) error {
	var (
		next    atomic.Int64
		failure atomic.Pointer[error]
		workers sync.WaitGroup
	)
	for w := range scratches {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && failure.Load() == nil; i = int(next.Add(1)) - 1 {
				if err := m.Rest(); err != nil {
					failure.Store(&err)
					return
				}
				step(i, &scratches[w])
			}
		})
	}
	if workers.Wait(); failure.Load() != nil {
		return *failure.Load()
	}
	return nil
}

// Rest calls Pause, if there is one.
func (m Machine) Rest() error {
	if m.Pause == nil {
		return nil
	}
	return m.Pause()
}

// Finder finds nearest centres, and keeps its memory between searches.
type Finder struct {
	Machine
	centres   Rows
	scratches []Scratch
}

// Nearest returns, for each vector, the centre whose direction is most like it,
// and the cosine between them.
func (f *Finder) Nearest(centres []Sum, vectors []Vector) (nearest []int, cosines []float32, err error) {
	const chunk = 128
	if f.scratches == nil {
		f.scratches = make([]Scratch, max(1, f.Workers))
	}
	f.centres.SetDirections(centres)
	nearest, cosines = make([]int, len(vectors)), make([]float32, len(vectors))
	return nearest, cosines, f.each(f.scratches, (len(vectors)+chunk-1)/chunk, func(i int, s *Scratch) {
		first := i * chunk
		s.Columns.SetVectors(vectors[first:min(first+chunk, len(vectors))])
		s.Fill(&f.centres, &s.Columns)
		s.Best(nearest[first:], cosines[first:])
	})
}
