package vectors

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
)

// Table is the codes of a corpus, by chunk.
type Table []Codes

// A scan narrows in two steps: by how many signs differ from the query's, and
// then, among widening times as many as were asked for, by the query's own values.
const (
	widening = 16
	// perItem keeps one long document from filling the shortlist.
	perItem = 3
)

type candidate struct {
	chunk, at int32
	distance  int32
}

// Shortlist returns about n passages whose vectors are likeliest to be nearest
// to query, among the items that keep accepts. Like the vectors, query has had
// the centre taken from it. keep may be called from several goroutines.
func (t Table) Shortlist(query []float32, n int, keep func(num uint32) bool) []Place {
	type estimate struct {
		Place
		score float32
	}
	candidates := t.closestSigns(signs(query), n*widening, keep)
	estimates := make([]estimate, len(candidates))
	sums := byteSums(query)
	for i, c := range candidates {
		entry := t[c.chunk][c.at:]
		e := estimate{Place: Place{uint32(c.chunk)*ChunkSize + uint32(entry[0]), binary.LittleEndian.Uint16(entry[1:])}}
		for j, b := range entry[entryHeader:][:len(sums)] {
			e.score += sums[j][b]
		}
		estimates[i] = e
	}
	slices.SortFunc(estimates, func(a, b estimate) int { return cmp.Compare(b.score, a.score) })
	places := make([]Place, 0, n)
	taken := make(map[uint32]int, n)
	for _, e := range estimates {
		if taken[e.Num]++; taken[e.Num] <= perItem {
			if places = append(places, e.Place); len(places) == n {
				break
			}
		}
	}
	return places
}

// byteSums gives, for each byte of a code and each value of it, the sum of the
// query's dimensions whose bits are set.
func byteSums(query []float32) [][256]float32 {
	sums := make([][256]float32, (len(query)+7)/8)
	for i := range sums {
		for b := 1; b < 256; b++ {
			sums[i][b] = sums[i][b&(b-1)]
			if dim := 8*i + bits.TrailingZeros(uint(b)); dim < len(query) {
				sums[i][b] += query[dim]
			}
		}
	}
	return sums
}

// scanChunks is how many chunks one goroutine scans. It is fixed, so that the
// number of cores does not change a result.
const scanChunks = 1024

// closestSigns returns the n codes at the least Hamming distance, and any that
// tie with the last while there is room.
func (t Table) closestSigns(query []uint64, n int, keep func(uint32) bool) []candidate {
	if len(t) <= scanChunks {
		return t.scan(0, query, n, keep)
	}
	parts := make([][]candidate, (len(t)+scanChunks-1)/scanChunks)
	var scanning sync.WaitGroup
	for i := range parts {
		first := i * scanChunks
		stretch := t[first:min(first+scanChunks, len(t))]
		scanning.Go(func() { parts[len(parts)-1-i] = stretch.scan(first, query, n, keep) })
	}
	scanning.Wait()
	found := slices.Concat(parts...)
	counts := make([]int, 64*len(query)+1)
	for _, c := range found {
		counts[c.distance]++
	}
	bar := 0
	for within := counts[0]; within < n && bar+1 < len(counts); within += counts[bar] {
		bar++
	}
	return slices.DeleteFunc(found, func(c candidate) bool { return int(c.distance) > bar })
}

// scan is closestSigns for a stretch of a table that starts at chunk first.
func (t Table) scan(first int, query []uint64, n int, keep func(uint32) bool) []candidate {
	size := entryHeader + 8*len(query)
	bar := 64 * len(query) // no code further than this is needed
	counts := make([]int, bar+1)
	within := 0
	var found []candidate
	// Newest first, so that the newest of many copies are the ones kept.
	for chunk, codes := range slices.Backward(t) {
		if chunk += first; codes.entrySize() != size {
			continue
		}
		for at := len(codes) - size; at >= codesHeader; at -= size {
			d := distance(codes[at+entryHeader:at+size], query)
			if d > bar || d == bar && within >= 2*n || !keep(uint32(chunk)*ChunkSize+uint32(codes[at])) {
				continue
			}
			found = append(found, candidate{int32(chunk), int32(at), int32(d)})
			counts[d]++
			for within++; within-counts[bar] >= n; bar-- {
				within -= counts[bar]
			}
		}
	}
	return slices.DeleteFunc(found, func(c candidate) bool { return int(c.distance) > bar })
}

// distance works on six words at a time, since dimensions are mostly multiples of 384.
func distance(code []byte, query []uint64) (d int) {
	le := binary.LittleEndian
	for ; len(query) >= 6 && len(code) >= 48; code, query = code[48:], query[6:] {
		d += bits.OnesCount64(le.Uint64(code)^query[0]) + bits.OnesCount64(le.Uint64(code[8:])^query[1]) +
			bits.OnesCount64(le.Uint64(code[16:])^query[2]) + bits.OnesCount64(le.Uint64(code[24:])^query[3]) +
			bits.OnesCount64(le.Uint64(code[32:])^query[4]) + bits.OnesCount64(le.Uint64(code[40:])^query[5])
	}
	for i, word := range query {
		d += bits.OnesCount64(le.Uint64(code[8*i:]) ^ word)
	}
	return d
}
