package vault

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
)

func factKind() *Kind {
	return &Kind{
		Name: memory.KindFact, table: "facts", key: "folded", time: "since",
		lookupHint: `id (CATEGORY/KEY); look it up with searchMindscape with scope "facts"`,
		keys: func(ref memory.Ref) (keys []string) {
			for _, pair := range ref.FactSpellings() {
				keys = append(keys, factKey(pair[0], pair[1]))
			}
			return keys
		},
		Section: section("facts", everyItem(memory.KindFact, (*Reader).exportedFact), (*Reader).planFact),
		show: func(r *Reader, h Handle) memory.Item {
			f := r.Fact(h)
			from, borrowed := r.originOfValue(h, f.Value)
			return memory.Item{
				Ref: f.Ref(), When: memory.Day(f.Since), Text: f.Value, Marks: f.Marks, From: from,
				Notes: []string{
					when(f.Confidence != "stated", f.Confidence), when(borrowed, "not the person's own words"),
				},
			}
		},
		detail: (*Reader).factDetail,
		corpus: 'f',
		indexed: func(r *Reader, h Handle) (index.Item, index.Text) {
			f := r.Fact(h)
			return index.Item{Time: f.Since.UnixMilli(), Sensitive: f.Sensitive},
				index.Text{Fields: []string{f.Value, f.Key, f.Category}}
		},
		label: func(text index.Text) string {
			return text.Fields[2] + ", " + strings.ReplaceAll(text.Fields[1], "_", " ")
		},
		valueOf:   "key",
		pastTexts: "SELECT value FROM fact_history WHERE fact = ?",
		owns:      []string{"fact_history WHERE fact = ?", "fact_sources WHERE fact = ?"},
	}
}

// factKey is the same for "Home city", home_city and home-city.
func factKey(category, key string) string {
	return memory.FactRef(joinWords(category), joinWords(key)).ID
}

// factKeyAsSpelled is the key that the tombstones of format 1 hold.
func factKeyAsSpelled(category, key string) string {
	return memory.FactRef(fold(category), fold(key)).ID
}

// wordGaps leaves alone a hyphen before a digit, which may be a minus.
var wordGaps = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\s\pZ_-]+(\pL)|[\s\pZ_]+`) })

func joinWords(name string) string { return wordGaps().ReplaceAllString(fold(name), "_$1") }

// joinSpellings makes one fact of those whose keys differ only as [factKey] ignores.
func (w *Writer) joinSpellings() {
	for _, h := range w.handles(memory.KindFact, "SELECT num FROM facts ORDER BY num") {
		f := w.factRecord(h)
		key := factKey(f.Category, f.Key)
		if other, taken := w.stored(memory.KindFact, key); !taken {
			w.updateRow(h, []column{{"folded", &key}})
		} else if other != h {
			w.moveLinks(h, other)
			w.destroy([]Handle{h})
			if store := w.mergedFact(other, f); store != nil {
				store(w)
			}
			w.addMarks(other, f.Marks)
		}
	}
}

func factColumns(f *memory.Fact) []column {
	return withMarks(&f.Marks, []column{
		{"folded", new(factKey(f.Category, f.Key))}, {"category", &f.Category}, {"key", &f.Key},
		{"confidence", &f.Confidence}, {"since", &f.Since}, {"updated", &f.Updated}, {"value", &f.Value},
	}...)
}

// Fact returns a fact, unmasked.
func (r *Reader) Fact(h Handle) (f memory.Fact) {
	r.load(h, factColumns(&f))
	return f
}

// Facts returns the facts, pinned ones first and then the most recently stated.
func (r *Reader) Facts() []Handle {
	return r.list(memory.KindFact, "true ORDER BY pinned DESC, updated DESC, num DESC")
}

// FactHistory yields a fact's earlier values, newest first.
func (r *Reader) FactHistory(h Handle) iter.Seq[memory.PastValue] {
	return scanned(r.rows("SELECT confidence, since, until, value FROM fact_history WHERE fact = ? ORDER BY num DESC",
		h.Num),
		func(row *row) memory.PastValue {
			zone := r.vault.zone
			return memory.PastValue{
				Confidence: row.text(), Since: row.time(zone), Until: row.time(zone), Value: row.text(),
			}
		})
}

func (r *Reader) factDetail(h Handle, _ DetailOptions, d *memory.Detail) error {
	f := r.Fact(h)
	d.Remarks = []string{"Current since " + f.Since.Format(memory.Minute) + "; confidence " + f.Confidence + "."}
	d.Sources = r.Listing(r.FactSources(h))
	d.RelatedHeading = "Earlier values"
	d.Related = memory.ListOf(slices.Collect(r.FactHistory(h)), func(past memory.PastValue) memory.Item {
		span := past.Since.Format(memory.Minute) + " to " + past.Until.Format(memory.Minute)
		return memory.Item{Title: span, Notes: []string{past.Confidence}, Text: r.maskedNamed(f.Key, past.Value)}
	})
	return nil
}

// SaveFact stores a value under a category and key, which are matched by
// [factKey] and keep their first spelling. A value that it replaces moves to the history.
// The value stands alone, unless an assistant only repeats one that has sources.
func (w *Writer) SaveFact(category, key, value, confidence string) (Handle, Outcome, error) {
	h, exists, err := w.toChange(memory.KindFact, factKey(category, key))
	if err != nil {
		return h, Duplicate, err
	}
	if !exists {
		f := memory.Fact{
			Category: category, Key: key, Value: value, Confidence: confidence, Since: w.Now, Updated: w.Now,
		}
		return w.add(memory.KindFact, factColumns(&f)), Added, nil
	}
	f := w.Fact(h)
	alone := w.viewer.Audience == memory.AudienceOwner || f.Value != value
	w.cite(h, missingCitations(w.citations(h), value, false, nil, alone))
	if f.Value == value {
		w.updateRow(h, []column{{"confidence", &confidence}, {"updated", &w.Now}})
		return h, Duplicate, nil
	}
	w.addPastValues(h, memory.PastValue{Value: f.Value, Confidence: f.Confidence, Since: f.Since, Until: w.Now})
	f.Value, f.Confidence, f.Since, f.Updated = value, confidence, w.Now, w.Now
	w.update(h, factColumns(&f))
	return h, Updated, nil
}

func (w *Writer) addPastValues(h Handle, past ...memory.PastValue) {
	for _, p := range past {
		w.exec("INSERT INTO fact_history (fact, confidence, since, until, value) VALUES (?, ?, ?, ?, ?)",
			h.Num, p.Confidence, p.Since, p.Until, p.Value)
	}
}

// setHistory replaces a fact's earlier values, which are given oldest first.
func (w *Writer) setHistory(h Handle, past []memory.PastValue) {
	w.exec("DELETE FROM fact_history WHERE fact = ?", h.Num)
	w.addPastValues(h, past...)
}
