package health

import (
	"cmp"
	"encoding/binary"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
)

const secondsADay = 24 * 60 * 60

// Sample is one measurement, in its metric's unit. A workout is a sample of
// [memory.WorkoutMinutes], and sleep of no known stage one of [memory.Sleep].
type Sample struct {
	Metric memory.Metric
	// Start and End are in the zone that the measurement was taken in.
	Start, End time.Time
	Value      float64
	// Source names the device or app. Where sources overlap, one is counted.
	Source string
	// Total marks a figure for a whole day or night, which finer samples repeat.
	Total bool
}

// Dated returns the time that puts s on a day: the end of sleep, and the start
// of anything else.
func (s *Sample) Dated() time.Time {
	if isSleep(s.Metric) {
		return s.End
	}
	return s.Start
}

// Date returns the day of [Sample.Dated], as YYYY-MM-DD.
func (s *Sample) Date() string { return s.Dated().Format(time.DateOnly) }

// Accumulates reports whether a metric grows as its day goes on, as opposed to
// being an average.
func Accumulates(m memory.Metric) bool { return m != memory.HRV && m != memory.RestingHR }

var stages = []memory.Metric{memory.SleepDeep, memory.SleepREM, memory.SleepCore}

func isSleep(m memory.Metric) bool { return m == memory.Sleep || slices.Contains(stages, m) }

// Collector reduces samples, in any order, to daily figures. An export holds
// millions, sorted by kind and device, so each is packed into about ten bytes.
// The zero value is ready to use.
type Collector struct {
	series  map[seriesKey]series
	sources map[string]string // names as written, to their plain spelling
}

type seriesKey struct {
	metric memory.Metric
	total  bool
}

// series holds packed points by local day, counted from 1970, and by source.
type series map[int64]map[string]*packed

// packed is points in chunks, so that growing never copies many.
type packed [][]byte

const chunkSize = 16 << 10

// span is a stretch of Unix seconds.
type span struct{ start, end int64 }

type point struct {
	span
	value float64
}

// Add takes in a sample.
func (c *Collector) Add(s Sample) {
	if c.series == nil {
		c.series, c.sources = map[seriesKey]series{}, map[string]string{}
	}
	source := entry(c.sources, s.Source, func() string {
		return strings.ReplaceAll(strings.ToLower(strings.Join(strings.Fields(s.Source), " ")), "’", "'")
	})
	dated := s.Dated()
	_, offset := dated.Zone()
	day := (dated.Unix() + int64(offset)) / secondsADay
	days := entry(c.series, seriesKey{s.Metric, s.Total}, func() series { return series{} })
	sources := entry(days, day, func() map[string]*packed { return map[string]*packed{} })
	p := entry(sources, source, func() *packed { return &packed{nil} })
	if len((*p)[len(*p)-1]) >= chunkSize-3*binary.MaxVarintLen64 {
		*p = append(*p, make([]byte, 0, chunkSize))
	}
	chunk := &(*p)[len(*p)-1]
	*chunk = binary.AppendVarint(*chunk, s.Start.Unix()-day*secondsADay)
	*chunk = binary.AppendUvarint(*chunk, uint64(max(0, s.End.Unix()-s.Start.Unix())))
	*chunk = binary.LittleEndian.AppendUint32(*chunk, math.Float32bits(float32(s.Value)))
}

func entry[K comparable, V any](m map[K]V, key K, create func() V) V {
	v, ok := m[key]
	if !ok {
		v = create()
		m[key] = v
	}
	return v
}

// points yields one source's points of a day.
func (s series) points(day int64, source string) iter.Seq[point] {
	return func(yield func(point) bool) {
		p := s[day][source]
		if p == nil {
			return
		}
		for _, chunk := range *p {
			for len(chunk) > 0 {
				start, n := binary.Varint(chunk)
				length, m := binary.Uvarint(chunk[n:])
				value := math.Float32frombits(binary.LittleEndian.Uint32(chunk[n+m:]))
				chunk, start = chunk[n+m+4:], start+day*secondsADay
				if !yield(point{span{start, start + int64(length)}, float64(value)}) {
					return
				}
			}
		}
	}
}

// ranked returns the sources of a day and of those around it, most trusted first.
func (s series) ranked(day int64) []string {
	var sources []string
	for d := day - 1; d <= day+1; d++ {
		sources = slices.AppendSeq(sources, maps.Keys(s[d]))
	}
	slices.SortFunc(sources, byTrust)
	return slices.Compact(sources)
}

// byTrust orders sources: a watch, which is worn, then a phone, then apps.
func byTrust(a, b string) int {
	rank := func(source string) int {
		switch {
		case strings.Contains(source, "watch"):
			return 0
		case strings.Contains(source, "phone"):
			return 1
		}
		return 2
	}
	return cmp.Or(rank(a)-rank(b), strings.Compare(a, b))
}
