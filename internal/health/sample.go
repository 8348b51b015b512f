package health

import (
	"encoding/binary"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"mycelium/internal/memory"
)

const secondsADay = 24 * 60 * 60

// Sample is one measurement.
type Sample = memory.HealthSample

// dayOf returns the local day of a sample, counted from 1970: that of the end of
// sleep, and of the start of anything else.
func dayOf(s *Sample) int64 {
	dated := s.Start
	if isSleep(s.Metric) {
		dated = s.End
	}
	return (dated.Unix() + int64(s.UTCOffset)) / secondsADay
}

func dateOf(day int64) string { return time.Unix(day*secondsADay, 0).UTC().Format(time.DateOnly) }

// Date returns the local day of a sample, as YYYY-MM-DD: that of the end of sleep,
// and of the start of anything else.
func Date(s *Sample) string { return dateOf(dayOf(s)) }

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
	source := entry(c.sources, s.Source, func() string { return PlainName(s.Source) })
	day := dayOf(&s)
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

// bySource returns, for each source, a collector of its samples alone. They share c's memory.
func (c *Collector) bySource() map[string]*Collector {
	parts := map[string]*Collector{}
	for key, days := range c.series {
		for day, sources := range days {
			for source, points := range sources {
				part := entry(parts, source, func() *Collector { return &Collector{series: map[seriesKey]series{}} })
				entry(part.series, key, func() series { return series{} })[day] = map[string]*packed{source: points}
			}
		}
	}
	return parts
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
