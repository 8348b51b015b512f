package vault

// This file takes facts out to an export and merges them in, with their history and sources.

import (
	"slices"

	"mycelium/internal/memory"
)

// factRecord returns a fact with its history, oldest first.
func (r *Reader) factRecord(h Handle) *memory.Fact {
	f := r.Fact(h)
	f.Past = slices.Collect(r.FactHistory(h))
	slices.Reverse(f.Past)
	return &f
}

func (r *Reader) exportedFact(h Handle) *memory.Fact {
	f, citations := r.factRecord(h), r.citations(h)
	f.Inherited = r.sensitivity(h) == inheritedMark
	eachBasis(f, func(value string, basis *memory.Basis) {
		for _, source := range sourcesAmong(citations, equalTo(value)) {
			basis.Sources = append(basis.Sources, memory.FactSource{Kind: source.Kind, ID: r.keyOf(source)})
		}
		basis.StandsAlone = basis.Sources != nil && slices.Contains(citations, citation{value: value})
	})
	return f
}

func eachBasis(f *memory.Fact, visit func(value string, basis *memory.Basis)) {
	for i := range f.Past {
		visit(f.Past[i].Value, &f.Past[i].Basis)
	}
	visit(f.Value, &f.Basis)
}

// findSources returns those of a value's sources that the vault holds, and whether all were forgotten.
func (r *Reader) findSources(basis *memory.Basis) (found []Handle, allForgotten bool) {
	allForgotten = len(basis.Sources) > 0
	for _, s := range basis.Sources {
		h, exists := r.stored(s.Kind, s.ID)
		if allForgotten = allForgotten && !exists && r.tombstones(s.Kind)(s.ID); exists {
			found = append(found, h)
		}
	}
	return found, allForgotten
}

// admitted returns a record without the values whose sources were all forgotten, or nil if
// it has no other. A mark that it cannot inherit here becomes its own.
func (r *Reader) admitted(f *memory.Fact) *memory.Fact {
	forgotten, inherits := map[string]bool{}, false
	eachBasis(f, func(value string, basis *memory.Basis) {
		found, allForgotten := r.findSources(basis)
		forgotten[value] = allForgotten && !basis.StandsAlone
		inherits = inherits || slices.ContainsFunc(found, func(h Handle) bool { return r.sensitivity(h) != 0 })
	})
	if f = withoutValues(f, forgotten); f != nil && f.Inherited && inherits {
		f.Sensitive = false
	}
	return f
}

// citationsToMerge returns the rows that a record adds to those of a fact, whose values are known.
func (r *Reader) citationsToMerge(f *memory.Fact, held []citation, known []string) (missing []citation) {
	eachBasis(f, func(value string, basis *memory.Basis) {
		found, _ := r.findSources(basis)
		missing = append(missing, missingCitations(slices.Concat(held, missing), value, slices.Contains(known, value),
			found, basis.StandsAlone || len(basis.Sources) == 0)...)
	})
	return missing
}

func (r *Reader) planFact(f *memory.Fact) plan {
	key := factKey(f.Category, f.Key)
	h, exists := r.stored(memory.KindFact, key)
	if spelled := factKeyAsSpelled(f.Category, f.Key); spelled != key && r.tombstones(memory.KindFact)(spelled) {
		return plan{outcome: Forgotten}
	}
	if f = r.admitted(f); f == nil {
		return plan{outcome: Forgotten}
	}
	if !exists {
		return r.planAdding(memory.KindFact, key, step(func(w *Writer) {
			h := w.add(memory.KindFact, factColumns(f))
			w.addPastValues(h, f.Past...)
			w.cite(h, w.citationsToMerge(f, nil, nil))
		}))
	}
	store, citations := r.mergedFact(h, f), r.citationsToMerge(f, r.citations(h), valuesOf(r.factRecord(h)))
	if store == nil && citations == nil {
		return r.planMarking(h, f.Marks)
	}
	return r.planUpdating(h, f.Marks, func(w *Writer) {
		if store != nil {
			store(w)
		}
		w.cite(h, citations)
	})
}

// mergedFact returns the step that merges another version into a fact, or nil if
// that has nothing to add.
func (r *Reader) mergedFact(h Handle, f *memory.Fact) func(*Writer) {
	held := r.factRecord(h)
	current, replaced, past := *held, *f, held.Past
	if f.Value != held.Value && f.Updated.After(held.Updated) {
		current, replaced = replaced, current
	}
	last := memory.PastValue{
		Value: replaced.Value, Confidence: replaced.Confidence, Since: replaced.Since, Until: current.Updated,
	}
	for _, p := range append(slices.Clone(f.Past), last) {
		same := func(q memory.PastValue) bool { return p.Value == q.Value && p.Since.Equal(q.Since) }
		if !slices.ContainsFunc(past, same) && (p.Value != current.Value || p.Until.Before(current.Since)) {
			past = append(past, p)
		}
	}
	if len(past) == len(held.Past) && current.Value == held.Value {
		return nil
	}
	return func(w *Writer) {
		slices.SortStableFunc(past, func(a, b memory.PastValue) int { return a.Since.Compare(b.Since) })
		w.setHistory(h, past)
		current.Category, current.Key = held.Category, held.Key
		w.update(h, factColumns(&current))
	}
}
