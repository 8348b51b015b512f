package search

import (
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// embed gives each waiting message a vector of the likeness that is listed for
// its id, or of none, to the vector that [fixture.meant] gives every query.
func (f *fixture) embed(likenesses map[string]float64) {
	f.Helper()
	const spread = 0.1
	f.ok(f.vault.Write(f.Context(), memory.Owner, func(w *vault.Writer) error {
		if w.Embedding().Generation == 0 {
			w.UseSpace(vault.Space{Model: "plane", Centre: []float32{0, 0}, Spread: spread})
		}
		var items []vault.Embedded
		for _, h := range w.Unembedded(math.MaxInt) {
			cosine := spread * likenesses[w.Ref(h).ID]
			vector := []float32{float32(cosine), float32(math.Sqrt(1 - cosine*cosine))}
			items = append(items, vault.Embedded{
				Handle: h, Passages: []vault.Passage{{End: len(w.Wording(h).Text), Vector: vector}},
			})
		}
		return w.SaveVectors(items)
	}))
}

func (f *fixture) meant(q *Query) *Query {
	f.ok(f.vault.Read(f.Context(), memory.Owner, func(r *vault.Reader) error {
		q.meaning, q.ranking.Mode = &meaning{vector: []float32{1, 0}, space: r.Embedding()}, Hybrid
		return nil
	}))
	return q
}

func TestAFullMatchBeatsAParaphraseWhichBeatsAStrayWord(t *testing.T) {
	f := newFixture(t)
	f.add(message{ID: "ticket", Content: "See DEC-0054"}, message{ID: "alike", Content: "The ruling on the boat"},
		message{ID: "stray", Content: "A harbour mural"}, message{Content: "Lunch"})
	f.embed(map[string]float64{"alike": 7})
	f.expect(f.meant(parse("DEC-0054")), "ticket", "alike")
	f.expect(f.meant(parse("decision about the ferry harbour")), "alike", "stray")
	f.expect(f.meant(parse(`"harbour mural"`)), "stray")
}

func TestAnItemDoesNotSinkForAwaitingItsVector(t *testing.T) {
	f := newFixture(t)
	f.add(message{ID: "old", Content: "ferry dues"})
	f.embed(map[string]float64{"old": 6})
	f.add(message{ID: "new", Content: "ferry harbour"})
	f.expect(f.meant(parse("ferry harbour")), "new", "old")
}

func TestMeaningReachesAReplyUnlessEitherIsSensitive(t *testing.T) {
	f := newFixture(t)
	f.add(message{ID: "asked", Conversation: "a", Content: "Where from?"}, message{
		ID: "reply", Conversation: "a", Content: "Piraeus.",
	},
		message{ID: "secret", Conversation: "b", Content: "One", Marks: sensitive},
		message{Conversation: "b", Content: "Two"},
		message{ID: "open", Conversation: "c", Content: "Three"}, message{
			Conversation: "c", Content: "Four", Marks: sensitive,
		})
	f.embed(map[string]float64{"asked": 8, "secret": 7, "open": 6})
	f.expect(f.meant(parse("ferry harbour")), "asked", "open", "reply")
	f.expect(f.meant(RelatedTo("ferry harbour")), "asked", "open")
	f.expect(f.meant(RelatedTo("Thanks, sounds good")))
}

func TestANamedPeriodIsSearchedByMeaningToo(t *testing.T) {
	f := newFixture(t)
	f.add(message{ID: "march", Content: "Then", Time: time.Date(2026, time.March, 9, 0, 0, 0, 0, time.UTC)})
	likenesses := map[string]float64{"march": 5}
	later := kites(2 * blendDepth)
	f.add(later...)
	for _, m := range later {
		likenesses[m.ID] = 6
	}
	f.embed(likenesses)
	f.expectFirst(f.meant(parse("the boat last March")), "march")
}

func TestRerankingReordersOrSaysWhyNot(t *testing.T) {
	f := newFixture(t)
	f.add(message{ID: "second", Author: "Ada", Content: "ferry harbour dues"},
		message{ID: "first", Content: "ferry harbour"})
	f.embed(nil)
	reranked := func(err error) *Query {
		q := f.meant(parse("ferry harbour"))
		q.ranking.Mode, q.meaning.rerank = Best, func(passages []string) ([]float32, error) {
			scores := slices.Repeat([]float32{-10}, len(passages))
			scores[slices.Index(passages, "Ada: ferry harbour dues")] = 10
			return scores, err
		}
		return q
	}
	f.expect(reranked(nil), "second", "first")
	failing := reranked(errors.New("ferry dues"))
	if f.expect(failing, "first", "second"); failing.Ranking() != (Ranking{Mode: Hybrid, Shortfall: "a model failed"}) {
		t.Errorf("%+v", failing.Ranking())
	}
}

func TestTheRerankerReadsAnAnswerWithItsQuestion(t *testing.T) {
	f := newFixture(t)
	f.add(message{Conversation: "a", Content: "Which ferry?"}, message{Conversation: "a", Content: "The late ferry."},
		message{Conversation: "b", Content: "Secret", Marks: sensitive},
		message{Conversation: "b", Content: "No ferry."})
	f.embed(nil)
	var read []string
	q := f.meant(parse("ferry"))
	q.ranking.Mode, q.meaning.rerank = Best, func(passages []string) ([]float32, error) {
		read = slices.Sorted(slices.Values(passages))
		return make([]float32, len(passages)), nil
	}
	if f.find(q, Filter{}, 5); !slices.Equal(read,
		[]string{"No ferry.", "Which ferry?", "Which ferry? The late ferry."}) {
		t.Errorf("it read %q", read)
	}
}

func TestAQueryIsNeverComparedWithAnotherModelsVectors(t *testing.T) {
	f := newFixture(t)
	f.add(message{ID: "alike", Content: "boat"})
	f.embed(nil)
	q := f.meant(parse("ferry"))
	f.ok(f.vault.Write(f.Context(), memory.Owner, func(w *vault.Writer) error {
		w.UseSpace(w.Embedding().Space)
		return nil
	}))
	f.embed(map[string]float64{"alike": 9})
	if f.expect(q); q.Ranking().Mode != Keyword {
		t.Errorf("%+v", q.Ranking())
	}
}

func TestAskingForMoreKeepsTheBlendedOrder(t *testing.T) {
	f := newFixture(t)
	messages, likenesses := kites(500), map[string]float64{}
	f.add(messages...)
	for i, m := range messages {
		likenesses[m.ID] = float64(i * 7 % 9)
	}
	f.embed(likenesses)
	f.expectStableOrder(f.meant(parse("kite string wind")), 500)
}

func TestAQuestionIsPutInItsAuthorsVoice(t *testing.T) {
	f := newFixture(t)
	f.add(message{Author: "Ada Byron", Content: "Hello"}, message{Author: "Bo", Content: "Hello"})
	f.ok(f.vault.Read(f.Context(), memory.Owner, func(r *vault.Reader) error {
		for text, want := range map[string]string{
			"Where is Ada's boat?":       "Where is my boat?",
			"Where is Ada Byron’s boat?": "Where is my boat?",
			"Did Ada Byron sail with Bo": "Did I sail with I",
			"Where is Cy's boat?":        "Where is Cy's boat?",
			"Who is Ada?":                "Who is Ada?",
		} {
			if got, err := inOwnVoice(r, text); got != want || err != nil {
				t.Errorf("%q became %q, %v", text, got, err)
			}
		}
		return nil
	}))
}
