package index

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestVocabularyHoldsOnlyVisibleTerms(t *testing.T) {
	x, store, _ := sample(t)
	var batch Batch
	batch.Add(42, Item{Sensitive: true}, Text{Fields: []string{"w9"}})
	batch.Add(43, Item{}, Text{Fields: []string{"w10 x1"}})
	must(0, x.Add(store, &batch))
	v := must(x.Vocabulary(store, func(item Item) bool { return !item.Sensitive }))
	for prefix, want := range map[string]string{"w": "w0 w1 w10 w2 w3 w4 w5 w6 w7 w8", "w1": "w1 w10", "a": ""} {
		found := must(v.Starting(prefix, func([]byte) bool { return true }))
		if got := strings.Join(slices.Compact(slices.Sorted(slices.Values(found))), " "); got != want {
			t.Errorf("%q starts %q, want %q", prefix, got, want)
		}
	}
	for term, want := range map[string]bool{"w3": true, "x1": true, "w9": false, "w": false} {
		if must(v.Has(term)) != want {
			t.Errorf("Has(%q) is not %v", term, want)
		}
	}
}

func TestPairFiltersKeepEveryPhraseAndFewOthers(t *testing.T) {
	x, store, random := New('m'), mapStore{}, rand.New(rand.NewPCG(1, 1))
	texts, holders := map[uint32]Text{}, []uint32{}
	var batch Batch
	for num := uint32(1); num <= 1000; num++ {
		words := []string{"you", "are", "how"}
		for range 5 + random.IntN(80) {
			words = append(words, fmt.Sprint("w", random.IntN(500)))
		}
		if num%100 == 0 {
			words, holders = append(words, "How are, you?"), append(holders, num)
		}
		texts[num] = Text{Fields: []string{strings.Join(words, " ")}}
		batch.Add(num, Item{}, texts[num])
	}
	must(0, x.Add(store, &batch))
	matches := func() []uint32 {
		scores := must(x.Score(store, []Term{{Text: "how", Weight: 1, Required: true}}))
		defer scores.Release()
		must(0, scores.RequirePhrases(store, [][]string{{"how", "are", "you"}}))
		return slices.Collect(scores.Matches(0))
	}
	found := matches()
	if len(found) > 40 || slices.ContainsFunc(holders, func(num uint32) bool { return !slices.Contains(found, num) }) {
		t.Errorf("kept %v, want %v and few others", found, holders)
	}

	must(0, x.Remove(store, []uint32{999}, func(num uint32) Text { return texts[num] }))
	var late Batch
	texts[999] = Text{Fields: []string{"how are you"}}
	late.Add(999, Item{}, texts[999])
	if must(0, x.Add(store, &late)); !slices.Contains(matches(), 999) {
		t.Error("a revised item was judged by its old filter")
	}

	isFilter := func(key string) bool { return key[1] == 'f' }
	must(0, x.Remove(store, slices.Collect(maps.Keys(texts)), func(num uint32) Text { return texts[num] }))
	if left := store.keys(isFilter); len(left) > 0 {
		t.Errorf("filters outlived their items: %q", left)
	}
}
