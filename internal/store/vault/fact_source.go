package vault

// This file ties each value of a fact to the items that it was taken from. A value
// goes with the last of them, unless it stands alone, and a fact with its last value.
// A fact is sensitive while a source of any of its values is.

import (
	"cmp"
	"slices"
	"time"

	"mycelium/internal/memory"
)

// citation is a row of fact_sources. One with no source says that the value stands alone.
type citation struct {
	source Handle
	value  string
}

func (r *Reader) citations(fact Handle) []citation {
	return slices.Collect(
		scanned(r.rows("SELECT kind, item, value FROM fact_sources WHERE fact = ? ORDER BY num", fact.Num),
			func(row *row) citation { return citation{Handle{memory.Kind(row.text()), row.num()}, row.text()} }))
}

// sourcesAmong returns the sources of the values that pass a test, each once.
func sourcesAmong(citations []citation, wanted func(value string) bool) (sources []Handle) {
	for _, c := range citations {
		if c.source != (Handle{}) && wanted(c.value) && !slices.Contains(sources, c.source) {
			sources = append(sources, c.source)
		}
	}
	return sources
}

func equalTo(value string) func(string) bool { return func(v string) bool { return v == value } }

func anyValue(string) bool { return true }

// FactSources returns what a fact was taken from, starting with the sources of its current value.
func (r *Reader) FactSources(h Handle) []Handle {
	citations, value := r.citations(h), r.Fact(h).Value
	current := slices.DeleteFunc(slices.Clone(citations), func(c citation) bool { return c.value != value })
	return r.shownAmong(sourcesAmong(append(current, citations...), anyValue))
}

// originOfValue returns the first source of a value that the viewer sees, and whether the value rests
// only on words that are not the owner's.
func (r *Reader) originOfValue(h Handle, value string) (from memory.Ref, borrowed bool) {
	citations := r.citations(h)
	sources := sourcesAmong(citations, equalTo(value))
	if i := slices.IndexFunc(sources, r.Shows); i >= 0 {
		from = r.Ref(sources[i])
	}
	return from, len(sources) > 0 && !slices.Contains(citations, citation{value: value}) &&
		!slices.ContainsFunc(sources, r.mayBeOwners)
}

// mayBeOwners is false for an item that is known to hold somebody else's words.
func (r *Reader) mayBeOwners(h Handle) bool {
	if k := h.kind(); h.Kind != memory.KindMessage {
		return r.int("SELECT 1 FROM "+k.table+" WHERE num = ? AND "+cmp.Or(k.outside, "false"), h.Num) == 0
	}
	s := r.speaker(r.num("SELECT speaker FROM messages WHERE num = ?", h.Num))
	return s.role == memory.RoleUser && !s.outside
}

// SaveFactFrom is [Writer.SaveFact] for a value that was taken from sources, which date it. If the
// fact has a later value, this one only joins its history, and the outcome is [Outdated].
func (w *Writer) SaveFactFrom(sources []Handle, category, key, value, confidence string) (Handle, Outcome, error) {
	folded, said := factKey(category, key), w.latestOf(sources)
	h, exists, err := w.toChange(memory.KindFact, folded)
	if err != nil {
		return h, Duplicate, err
	}
	f := &memory.Fact{Category: category, Key: key, Value: value, Confidence: confidence, Since: said, Updated: said}
	known := exists && slices.Contains(valuesOf(w.factRecord(h)), value)
	if !known &&
		w.int("SELECT 1 FROM tombstones WHERE hash = ? AND time >= ?", w.tombstoneHash(h.Kind)(folded), said) != 0 {
		return h, Forgotten, memory.Errorf(memory.Invalid,
			"the person had this fact forgotten after that was said, so it "+
				"was not stored; leave it out, unless they now ask you to remember it, and then give no sources")
	}
	outcome := Added
	if exists {
		outcome = w.restate(h, f)
	} else {
		h = w.add(memory.KindFact, factColumns(f))
	}
	w.cite(h, missingCitations(w.citations(h), value, known, sources, false))
	w.MarkReviewed(sources)
	return h, outcome, nil
}

// latestOf returns the time of the latest of some items, but none in the future.
func (r *Reader) latestOf(items []Handle) time.Time {
	var times []time.Time
	for _, h := range items {
		var t time.Time
		r.load(h, []column{{h.kind().time, &t}})
		times = append(times, t)
	}
	return slices.MinFunc([]time.Time{slices.MaxFunc(times, time.Time.Compare), r.Now}, time.Time.Compare)
}

// restate puts a dated statement in its place among a fact's values.
func (w *Writer) restate(h Handle, said *memory.Fact) Outcome {
	f := w.factRecord(h)
	switch earlier := said.Since.Before(f.Updated); {
	case f.Value == said.Value:
		if !earlier {
			w.updateRow(h, []column{{"confidence", &said.Confidence}, {"updated", &said.Since}})
		}
		return Duplicate
	case !earlier:
		w.addPastValues(h, memory.PastValue{
			Value: f.Value, Confidence: f.Confidence, Since: f.Since, Until: said.Since,
		})
		said.Category, said.Key = f.Category, f.Key
		w.update(h, factColumns(said))
		return Updated
	case !slices.Contains(valuesOf(f), said.Value):
		past := memory.PastValue{Value: said.Value, Confidence: said.Confidence, Since: said.Since, Until: f.Updated}
		at := slices.IndexFunc(f.Past, func(p memory.PastValue) bool { return p.Since.After(past.Since) })
		if at >= 0 {
			past.Until = f.Past[at].Since
		} else if at = len(f.Past); f.Since.After(past.Since) {
			past.Until = f.Since
		}
		w.noteEdited(h)
		w.setHistory(h, slices.Insert(f.Past, at, past))
	}
	return Outdated
}

// valuesOf returns a fact's values, the current one last.
func valuesOf(f *memory.Fact) (values []string) {
	for _, past := range f.Past {
		values = append(values, past.Value)
	}
	return append(values, f.Value)
}

// missingCitations returns the rows to add when a value arrives with sources, or alone, or both.
// known says that the fact had that value before.
func missingCitations(held []citation, value string, known bool, sources []Handle, alone bool) (missing []citation) {
	cited := slices.ContainsFunc(held, func(c citation) bool { return c.value == value })
	if (alone || known && !cited) && (cited || len(sources) > 0) {
		sources = append(slices.Clone(sources), Handle{})
	}
	for _, source := range sources {
		if c := (citation{source, value}); !slices.Contains(held, c) && !slices.Contains(missing, c) {
			missing = append(missing, c)
		}
	}
	return missing
}

func (w *Writer) cite(fact Handle, citations []citation) {
	for _, c := range citations {
		w.exec("INSERT INTO fact_sources (fact, kind, item, value) VALUES (?, ?, ?, ?)",
			fact.Num, c.source.Kind, c.source.Num, c.value)
	}
	if len(citations) > 0 {
		w.inheritFromSources([]Handle{fact})
	}
}

// hasSensitiveSource is the condition for the fact t to inherit the mark.
const hasSensitiveSource = `EXISTS (SELECT 1 FROM fact_sources s WHERE s.fact = t.num AND CASE s.kind
	WHEN 'message' THEN (SELECT sensitive FROM messages WHERE num = s.item)
	WHEN 'document' THEN (SELECT sensitive FROM documents WHERE num = s.item) END)`

// inheritFromSources brings the inherited mark of the facts among items up to date.
func (w *Writer) inheritFromSources(items []Handle) {
	for _, h := range items {
		if h.Kind == memory.KindFact {
			inherits := w.int("SELECT "+hasSensitiveSource+" FROM facts t WHERE num = ?", h.Num) != 0
			w.setSensitive([]Handle{h}, inheritedMark, inherits)
		}
	}
}

// factsCiting returns the facts that have a source among some items of a kind.
func (r *Reader) factsCiting(kind memory.Kind, nums []uint32) []Handle {
	if r.int("SELECT 1 FROM fact_sources WHERE kind = ? LIMIT 1", kind) == 0 {
		return nil
	}
	return r.handles(memory.KindFact, `SELECT DISTINCT fact FROM fact_sources
		WHERE kind = ? AND item IN (SELECT value FROM json_each(?)) ORDER BY fact`, kind, toJSON(nums))
}

// remains is what is left of a fact once some of its sources have gone.
type remains struct {
	fact Handle
	// record is nil if no value is left.
	record *memory.Fact
	kept   []citation
	// lostSensitive is set if a source that goes is sensitive.
	lostSensitive bool
}

// remainsWithout returns what would be left of each other fact that cites any of items.
func (r *Reader) remainsWithout(items []Handle) (all []remains) {
	var facts []Handle
	for k, nums := range byKind(items) {
		facts = append(facts, r.factsCiting(k.Name, nums)...)
	}
	if len(facts) == 0 {
		return nil
	}
	going := make(map[Handle]bool, len(items))
	for _, h := range items {
		going[h] = true
	}
	for _, nums := range byKind(slices.DeleteFunc(facts, func(h Handle) bool { return going[h] })) {
		for _, num := range nums {
			left, shaken := remains{fact: Handle{memory.KindFact, num}}, map[string]bool{}
			for _, c := range r.citations(left.fact) {
				if going[c.source] {
					shaken[c.value], left.lostSensitive = true, left.lostSensitive || r.sensitivity(c.source) != 0
				} else {
					left.kept = append(left.kept, c)
				}
			}
			for _, c := range left.kept {
				delete(shaken, c.value)
			}
			left.record = withoutValues(r.factRecord(left.fact), shaken)
			all = append(all, left)
		}
	}
	return all
}

// withoutValues returns a fact without some values, or nil if it has no other. The latest that is left becomes current.
func withoutValues(f *memory.Fact, gone map[string]bool) *memory.Fact {
	left := *f
	left.Past = slices.DeleteFunc(slices.Clone(f.Past), func(p memory.PastValue) bool { return gone[p.Value] })
	if !gone[f.Value] {
		return &left
	}
	if len(left.Past) == 0 {
		return nil
	}
	p := left.Past[len(left.Past)-1]
	left.Value, left.Confidence, left.Since, left.Updated, left.Basis = p.Value, p.Confidence, p.Since, p.Since, p.Basis
	left.Past = left.Past[:len(left.Past)-1]
	return &left
}

// FactsRestingOn returns the other facts that would go if items went. They leave no
// tombstone, since the same thing may be learnt from elsewhere.
func (r *Reader) FactsRestingOn(items []Handle) (facts []Handle) {
	for _, left := range r.remainsWithout(items) {
		if left.record == nil {
			facts = append(facts, left.fact)
		}
	}
	return facts
}

// dropSources takes out of facts what rests on items that are about to be destroyed, and
// returns the facts that have nothing left.
func (w *Writer) dropSources(items []Handle) (emptied []Handle) {
	for _, left := range w.remainsWithout(items) {
		h := left.fact
		if left.record == nil {
			emptied = append(emptied, h)
			continue
		}
		if left.lostSensitive { // forgetting a secret must not bring out what was learnt from it
			w.setSensitive([]Handle{h}, ownMark, true)
		}
		// What an undo has saved may hold the values that go.
		w.exec("DELETE FROM import_changes WHERE (kind, item, aspect) = (?, ?, ?)", h.Kind, h.Num, aspectRow)
		w.exec("DELETE FROM fact_sources WHERE fact = ?", h.Num)
		w.cite(h, left.kept)
		w.inheritFromSources([]Handle{h})
		w.setHistory(h, left.record.Past)
		if left.record.Value != w.Fact(h).Value {
			w.update(h, factColumns(left.record))
		}
	}
	return emptied
}

// sourcePlaces selects each source of a fact, with its place.
const sourcePlaces = `SELECT fact, s.source, coalesce(c.project, ''), '' FROM fact_sources
	CROSS JOIN messages m ON kind = 'message' AND m.num = item CROSS JOIN speakers s ON s.num = m.speaker
	LEFT JOIN conversations c ON c.num = m.conversation
	UNION ALL SELECT fact, ` + documentPlace +
	` FROM fact_sources CROSS JOIN documents d ON kind = 'document' AND d.num = item`

// factStandings excludes the facts that were taken from a source, project or folder that the viewer is kept from.
func (r *Reader) factStandings() map[uint32]int {
	found := map[uint32]int{}
	for row := range r.rows(sourcePlaces) {
		fact, place := row.num(), memory.Place{Source: row.text(), Project: row.text(), Path: row.text()}
		if r.viewer.Grant.Except.Holds(place) {
			found[fact] = excluded
		}
	}
	return found
}
