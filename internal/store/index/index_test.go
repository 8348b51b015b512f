package index

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// A default that -rapid.seed on the command line still overrides.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// record is what the model knows of an item. Its words are their own terms.
type record struct {
	item  Item
	words []string
}

func (r record) text() Text { return Text{Fields: []string{strings.Join(r.words, " ")}} }

// model drives an index and a plain map through the same changes.
type model struct {
	store   mapStore
	writer  *Index
	reader  *Index // has its own cache, as another process would
	records map[uint32]record
	history []mapStore
	next    uint32
	unique  int
}

var wordGen = rapid.Map(rapid.IntRange(0, 25), func(n int) string { return fmt.Sprint("w", n) })

func (m *model) draw(t *rapid.T) record {
	m.unique++
	words := rapid.SliceOfN(wordGen, 0, 12).Draw(t, "words")
	if rapid.Bool().Draw(t, "unique") {
		words = append(words, fmt.Sprintf("u%dx%d", m.unique%7, m.unique+1000))
	}
	return record{words: words, item: Item{
		Time: rapid.Int64Range(-3, 3).Draw(t, "time"), Position: rapid.Int64Range(0, 5).Draw(t, "position"),
		Thread: rapid.Uint32Range(0, 3).Draw(t, "thread"), Sensitive: rapid.Bool().Draw(t, "sensitive"),
		Assistant: rapid.Bool().Draw(t, "assistant"), Superseded: rapid.Bool().Draw(t, "superseded"),
	}}
}

func (m *model) add(t *rapid.T, nums ...uint32) {
	var batch Batch
	for _, num := range nums {
		m.records[num] = m.draw(t)
		batch.Add(num, m.records[num].item, m.records[num].text())
	}
	if err := m.writer.Add(m.store, &batch); err != nil {
		t.Fatal(err)
	}
}

func (m *model) pick(t *rapid.T) uint32 {
	if len(m.records) == 0 {
		t.Skip("nothing to pick")
	}
	return rapid.SampledFrom(slices.Sorted(maps.Keys(m.records))).Draw(t, "item")
}

// remove takes out one item or a few, and returns their numbers.
func (m *model) remove(t *rapid.T) []uint32 {
	nums := []uint32{m.pick(t)}
	for range rapid.SampledFrom([]int{0, 0, 1, 5}).Draw(t, "more") {
		nums = append(nums, m.pick(t))
	}
	changed := rapid.IntRange(0, 4).Draw(t, "analysis changed") == 0
	err := m.writer.Remove(m.store, nums, func(num uint32) Text {
		old := m.records[num]
		if changed {
			old.words = old.words[:len(old.words)/2]
		}
		return old.text()
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, num := range nums {
		for _, word := range m.records[num].words {
			if word[0] == 'u' && m.store.holds(word) {
				t.Fatalf("%s outlived its only item", word)
			}
		}
		delete(m.records, num)
	}
	return slices.Compact(slices.Sorted(slices.Values(nums)))
}

// naiveBM25 scores some of all texts straight from the formula.
func naiveBM25(texts map[uint32][]string, lengths map[uint32]int, all int, query []Term) map[uint32]float64 {
	total := 0
	for _, length := range lengths {
		total += length
	}
	n, scores := float64(len(lengths)), map[uint32]float64{}
	for _, term := range query {
		freqs := map[uint32]float64{}
		for num, words := range texts {
			for _, word := range words {
				if word == term.Text || slices.Contains(term.Also, word) {
					freqs[num]++
				}
			}
		}
		holders := 1 + float64(len(freqs)-1)*float64(all)/n
		idf := math.Log(1 + (float64(all)-holders+0.5)/(holders+0.5))
		for num, tf := range freqs {
			relative := float64(lengths[num]) / (float64(total) / n)
			scores[num] += term.Weight * idf * tf * 2.2 / (tf + 1.2*(0.25+0.75*relative))
		}
	}
	return scores
}

func near(got float32, want float64) bool { return math.Abs(float64(got)-want) <= 1e-5*want }

func (m *model) check(t *rapid.T) {
	// A search in an older transaction leaves the cache many changes behind.
	m.history = append(m.history, maps.Clone(m.store))
	age := rapid.IntRange(0, len(m.history)-1).Draw(t, "age")
	if _, err := m.reader.Items(m.history[len(m.history)-1-age]); err != nil {
		t.Fatal(err)
	}
	var query []Term
	for _, word := range rapid.SliceOfNDistinct(wordGen, 1, 4, rapid.ID).Draw(t, "query") {
		term := Term{Text: word, Weight: rapid.SampledFrom([]float64{0.3, 1}).Draw(t, "weight")}
		term.Required = rapid.IntRange(0, 5).Draw(t, "required") == 0
		if other := wordGen.Draw(t, "other"); other < "w13" && other != word && !term.Required {
			term.Also = []string{other}
		}
		query = append(query, term)
	}
	scores, err := m.reader.Score(m.store, query)
	if err != nil {
		t.Fatal(err)
	}
	defer scores.Release()

	want := map[uint32]float64{}
	for _, assistant := range []bool{false, true} {
		texts, lengths := map[uint32][]string{}, map[uint32]int{}
		for num, r := range m.records {
			if r.item.Assistant == assistant {
				texts[num], lengths[num] = r.words, len(r.words)
			}
		}
		for num, score := range naiveBM25(texts, lengths, len(m.records), query) {
			if want[num] = score; assistant {
				want[num] *= AssistantShare
			}
		}
	}
	threadTexts, threadLengths := map[uint32][]string{}, map[uint32]int{}
	for _, r := range m.records {
		if thread := r.item.Thread; thread != 0 {
			threadLengths[thread] += len(r.words)
			if !r.item.Sensitive {
				threadTexts[thread] = append(threadTexts[thread], r.words...)
			}
		}
	}
	wantThreads := naiveBM25(threadTexts, threadLengths, len(threadLengths), query)
	var matches []Hit
	for num, r := range m.records {
		if !near(scores.Of(num), want[num]) || !near(scores.OfThread(r.item.Thread), wantThreads[r.item.Thread]) {
			t.Fatalf("item %d scores %v and its thread %v, want %v and %v",
				num, scores.Of(num), scores.OfThread(r.item.Thread), want[num], wantThreads[r.item.Thread])
		}
		lacks := slices.ContainsFunc(query, func(term Term) bool {
			return term.Required && !slices.Contains(r.words, term.Text)
		})
		if want[num] > 0 && !lacks && r.item.Time >= -1 {
			matches = append(matches, Hit{num, scores.Of(num)})
		}
	}
	slices.SortFunc(matches, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score),
			cmp.Compare(m.records[b.Num].item.Time, m.records[a.Num].item.Time), cmp.Compare(b.Num, a.Num))
	})
	n := rapid.IntRange(1, 6).Draw(t, "n")
	got := scores.Best(n, func(num uint32) bool { return scores.Time(num) >= -1 })
	if !slices.Equal(got, matches[:min(n, len(matches))]) {
		t.Fatalf("the best %d are %v, want the first of %v", n, got, matches)
	}
	m.checkNeighbours(t, scores)
	if problems := audit(t, m.reader, m.store, m.records); problems != nil {
		t.Fatal(problems)
	}
}

func (m *model) checkNeighbours(t *rapid.T, scores *Scores) {
	order := slices.SortedFunc(maps.Keys(m.records), func(a, b uint32) int {
		return cmp.Or(cmp.Compare(m.records[a].item.Position, m.records[b].item.Position), cmp.Compare(a, b))
	})
	last := map[uint32]uint32{}
	for _, num := range order {
		thread := m.records[num].item.Thread
		if before := last[thread]; scores.Before(num) != before || before != 0 && scores.After(before) != num {
			t.Fatalf("item %d follows %d, want %d", num, scores.Before(num), before)
		}
		if thread != 0 {
			last[thread] = num
		}
	}
	for _, num := range last {
		if after := scores.After(num); after != 0 {
			t.Fatalf("item %d follows the last of its thread", after)
		}
	}
}

func audit(t interface{ Fatal(...any) }, x *Index, store mapStore, records map[uint32]record) []string {
	a, err := x.Audit(store)
	if err != nil {
		t.Fatal(err)
	}
	for num, r := range records {
		a.Expect(num, r.item, r.text())
	}
	problems, err := a.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return problems
}

func TestIndexAgreesWithNaiveScorer(t *testing.T) {
	merged := 0
	rapid.Check(t, func(t *rapid.T) {
		sizes := layout{
			segmentBits: rapid.SampledFrom([]int{8, 10, 16}).Draw(t, "segmentBits"),
			blockBytes:  rapid.IntRange(20, 200).Draw(t, "blockBytes"),
			tailBytes:   rapid.IntRange(0, 400).Draw(t, "tailBytes"),
			sweepItems:  3,
			runs:        rapid.IntRange(0, 4).Draw(t, "runs"),
			runBytes:    rapid.IntRange(100, 600).Draw(t, "runBytes"),
		}
		m := &model{store: mapStore{}, records: map[uint32]record{}}
		m.writer, m.reader = &Index{corpus: 'm', layout: sizes}, &Index{corpus: 'm', layout: sizes}
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) {
				var nums []uint32
				for range rapid.IntRange(1, 6).Draw(t, "count") {
					m.next += rapid.SampledFrom([]uint32{1, 1, 1, 70, 200}).Draw(t, "gap")
					nums = append(nums, m.next)
				}
				m.add(t, nums...)
			},
			"revise": func(t *rapid.T) { m.add(t, m.remove(t)...) },
			"forget": func(t *rapid.T) { m.remove(t) },
			"mark": func(t *rapid.T) {
				num := m.pick(t)
				r := m.records[num]
				r.item.Sensitive = !r.item.Sensitive
				m.records[num] = r
				if err := m.writer.SetSensitive(m.store, []uint32{num}, r.item.Sensitive); err != nil {
					t.Fatal(err)
				}
			},
			"": m.check,
		})
		if len(m.store.keys(func(key string) bool { return key[1] == 'p' })) > 2 {
			merged++
		}
	})
	if merged < 10 {
		t.Errorf("only %d runs merged the tail into several blocks", merged)
	}
}

// sample returns a small index with both blocks and a tail.
func sample(t testing.TB) (*Index, mapStore, map[uint32]record) {
	x, store, records := &Index{corpus: 'm', layout: layout{4, 60, 60, 2, 2, 200}}, mapStore{}, map[uint32]record{}
	for num := uint32(1); num <= 41; num++ {
		records[num] = record{words: []string{"w1", "w1", fmt.Sprint("w", num%9)}, item: Item{Thread: num % 3}}
		var batch Batch
		batch.Add(num, records[num].item, records[num].text())
		if err := x.Add(store, &batch); err != nil {
			t.Fatal(err)
		}
	}
	return x, store, records
}

func TestAuditNoticesEveryLostEntry(t *testing.T) {
	x, store, records := sample(t)
	for key := range store {
		damaged := maps.Clone(store)
		delete(damaged, key)
		if audit(t, x, damaged, records) == nil {
			t.Errorf("the loss of %q went unnoticed", key)
		}
	}
	records[7] = record{words: []string{"w1", "w1", "w2"}, item: records[7].item}
	if audit(t, x, store, records) == nil {
		t.Error("a changed word went unnoticed")
	}
}

func TestDamagedPostingsNeverPanic(t *testing.T) {
	x, store, _ := sample(t)
	refused := 0
	for _, key := range store.keys(func(key string) bool { return key[1] == 'p' || key[1] == 't' }) {
		for i := range store[key] {
			damaged := maps.Clone(store)
			damaged[key] = slices.Clone(store[key])
			damaged[key][i] ^= 0xff
			if _, err := x.Score(damaged, []Term{{Text: "w1", Weight: 1}, {Text: "w8", Weight: 1}}); err != nil {
				refused++
			}
		}
	}
	if refused == 0 {
		t.Error("no damage was reported")
	}
}
