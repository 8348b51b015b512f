package search

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

var sensitive = memory.Marks{Sensitive: true}

func TestPhrasesMustMatchInOrder(t *testing.T) {
	f := newFixture(t)
	for range 300 { // more than any one round of ranking reaches
		f.add(message{Content: "update rolling"})
	}
	f.add(message{ID: "phrase", Content: "We did two Rolling-Updates of the cluster on a long and dull afternoon"})
	f.expect(parse(`"rolling update"`), "phrase")
	f.expect(parse(`"rolling the update"`))
}

func TestIdentifiersAndScripts(t *testing.T) {
	f := newFixture(t)
	f.add(message{ID: "ticket", Content: "See DEC-0054"}, message{Content: "DEC-0055 replaces 0054 in part"},
		message{ID: "code", Content: "call atomic_write_json"}, message{ID: "han", Content: "我明天去北京开会"},
		message{ID: "stop", Content: "to be or not to be"})
	f.expectFirst(parse("DEC-0054"), "ticket")
	f.expect(parse("json"), "code")
	f.expect(parse("北京"), "han")
	f.expectFirst(parse("to be"), "stop")
}

func TestAnAnswerIsFoundThroughItsQuestion(t *testing.T) {
	f := newFixture(t)
	f.add(message{ID: "question", Conversation: "a", Content: "Which harbour did the ferry leave from?"},
		message{ID: "answer", Conversation: "a", Content: "Piraeus."}, message{
			ID: "other", Conversation: "b", Content: "Lunch.",
		})
	f.expect(parse("ferry harbour"), "question", "answer")
	f.expect(parse("ferry"), "question") // one word asks for the messages that hold it
}

func TestNeighboursLendOnlyWhatAMessageLacks(t *testing.T) {
	f := newFixture(t)
	for range 5 {
		f.add(message{Conversation: "repeats", Content: "ferry again"})
	}
	f.add(message{ID: "full", Content: "ferry harbour"}, message{Content: "harbour dues"})
	f.expectFirst(parse("ferry harbour"), "full")
}

func TestSensitiveMessagesNeitherLendNorBorrow(t *testing.T) {
	f := newFixture(t)
	f.add(message{ID: "secret", Conversation: "a", Content: "clinic results", Marks: sensitive},
		message{Conversation: "a", Content: "Noted."},
		message{ID: "open", Conversation: "b", Content: "ferry harbour"}, message{
			Conversation: "b", Content: "Private.", Marks: sensitive,
		})
	f.expect(parse("clinic results"))
	f.expect(parse("ferry harbour"), "open")
}

func TestNamedAuthorsAndDatesLift(t *testing.T) {
	f := newFixture(t)
	march := time.Date(2026, time.March, 9, 0, 0, 0, 0, time.UTC)
	f.add(message{ID: "ada", Author: "Ada", Content: "I flew a kite", Time: march.AddDate(-1, 0, 0)},
		message{ID: "march", Author: "Bo", Content: "I flew a kite", Time: march},
		message{ID: "newest", Author: "Bo", Content: "I flew a kite"})
	f.expect(parse("kite"), "newest", "march", "ada")
	f.expectFirst(parse("Ada's kite"), "ada")
	f.expect(parse("the kite last March"), "march", "newest", "ada")
}

func TestADatesWordsCountForLittleBesideASubject(t *testing.T) {
	f := newFixture(t)
	f.add(message{ID: "kite", Content: "I flew a kite all afternoon"}, message{ID: "rent", Content: "Rent for March"})
	f.expect(parse("the kite in March"), "kite", "rent")
	for text, want := range map[string]string{"İİ kite Last March?": "İİ kite ?", "last March": "last March"} {
		if got := parse(text).subject; got != want {
			t.Errorf("the models would read %q as %q", text, got)
		}
	}
}

func TestFilters(t *testing.T) {
	f := newFixture(t)
	f.add(message{ID: "a", Source: "chatgpt-export", Conversation: "one", Content: "kite", Time: now.AddDate(0, 0, -2)},
		message{ID: "b", Source: "claude", Author: "Ada", Content: "kite", Time: now})
	for _, c := range []struct {
		filter Filter
		want   []string
	}{
		{Filter{Source: "ChatGPT"}, []string{"a"}},
		{Filter{Agent: "ada"}, []string{"b"}},
		{Filter{Conversation: "one"}, []string{"a"}},
		{Filter{Conversation: "none"}, nil},
		{Filter{From: now}, []string{"b"}},
		{Filter{To: now}, []string{"a"}},
	} {
		if got := f.find(parse("kite"), c.filter, 10); !slices.Equal(got, c.want) {
			t.Errorf("%+v found %v, want %v", c.filter, got, c.want)
		}
	}
}

// expectStableOrder checks that pages of one search never overlap or skip.
func (f *fixture) expectStableOrder(q *Query, total int) {
	f.Helper()
	all := f.find(q, Filter{}, 2*total)
	if distinct := len(slices.Compact(slices.Sorted(slices.Values(all)))); len(all) != total || distinct != total {
		f.Fatalf("found %d, of which %d differ; want %d", len(all), distinct, total)
	}
	for _, n := range []int{1, 11, 150, 250, total - 1} {
		if !slices.Equal(f.find(q, Filter{}, n), all[:n]) {
			f.Errorf("the first %d change when more are asked for", n)
		}
	}
}

func kites(n int) (messages []message) {
	for i := range n {
		messages = append(messages, message{
			Conversation: fmt.Sprint(i / 7),
			Content:      "kite" + []string{"", " string", " in the wind", " string wind"}[i*i%7%4],
		})
	}
	return messages
}

func TestAskingForMoreKeepsTheOrder(t *testing.T) {
	f := newFixture(t)
	f.add(kites(500)...)
	f.expectStableOrder(parse("kite string wind"), 500)
}

func TestRelatedToWithholdsWeakAndPrivateMatches(t *testing.T) {
	f := newFixture(t)
	const turn = "My sourdough starter smells of acetone after a week in the fridge"
	f.add(message{ID: "bread", Content: "Feed the sourdough starter twice a day"},
		message{ID: "name", Content: "Lunch with Marisol went well"},
		message{Content: "The fridge is delivered on Monday"},
		message{Content: turn},
		message{Content: "A secret sourdough starter", Marks: sensitive},
		message{Content: "A stranger's sourdough starter", Source: memory.SourceMuse})
	f.expect(RelatedTo(turn), "bread")
	f.expect(RelatedTo("Draft a birthday card, with a poem about gardens, for Marisol"), "name")
	f.expect(RelatedTo("Thanks, that is really good, see you another day"))
	f.expect(RelatedTo("Explain the orbits of the moons around gas giants"))
}

func TestRelatedToTellsANameFromAWordAndFromAnotherName(t *testing.T) {
	f := newFixture(t)
	f.add(message{ID: "coast", Content: "We drove along the East Coast in the rain"},
		message{ID: "verb", Content: "They decided to act before the frost came"},
		message{ID: "code", Content: "Set the login of the test to marisolDoe"},
		message{ID: "remark", Content: "A safe home is key"},
		message{ID: "ada", Content: "Ada brought plums from her orchard"},
		message{ID: "lower", Content: "had a long walk by the canal with quentin and his dogs"})
	for turn, want := range map[string][]string{
		"Which buses serve the market at East Ham on weekdays?":                     nil,
		"Does the Employment Act cover seasonal contracts for pickers?":             nil,
		"Draft a birthday card, with a poem about gardens, for Marisol":             nil,
		"Rename a foreign key, index each column, join tables, cache the home page": nil,
		"Draft a birthday card, with a poem about gardens, for Ada Byron":           {"ada"},
		"Draft a birthday card, with a poem about gardens, for Quentin":             {"lower"},
	} {
		f.expect(RelatedTo(turn), want...)
	}
}

func TestALongRunOfAnswersIsNotOneExchange(t *testing.T) {
	f := newFixture(t)
	f.add(message{Conversation: "a", Content: "Tidy the code"})
	for range longestExchange + 3 {
		f.add(message{Conversation: "a", Role: memory.RoleAssistant, Content: "Renamed a widget"})
	}
	if found := f.find(parse("widget"), Filter{}, 20); len(found) != 1+3 {
		t.Errorf("found %v, want the exchange and the three answers past it", found)
	}
}

func TestADocumentsOwnDateCounts(t *testing.T) {
	f := newFixture(t)
	written := time.Date(2019, time.May, 4, 0, 0, 0, 0, time.UTC)
	f.ok(f.vault.Write(f.Context(), memory.Owner, func(w *vault.Writer) error {
		_, err := w.SaveDocument(memory.Document{Path: "diary", Content: "kite", Created: written, Updated: now})
		return err
	}))
	f.ok(f.vault.Read(f.Context(), memory.Owner, func(r *vault.Reader) error {
		for from, want := range map[time.Time]int{written: 1, written.AddDate(1, 0, 0): 0, now: 1} {
			filter := Filter{From: from, To: from.AddDate(0, 0, 1)}
			answer, err := Find(r, parse("kite"), Request{
				Kinds: []memory.Kind{memory.KindDocument}, Filter: filter, Limit: 5,
			})
			if f.ok(err); len(answer.Groups) != want {
				t.Errorf("on %v there are %d groups, want %d", from, len(answer.Groups), want)
			}
		}
		return nil
	}))
}

func TestOneWhoMayNotAskCannotSpellOutAWord(t *testing.T) {
	f := newFixture(t)
	f.add(message{Content: "password: marmalade"})
	restricted := memory.Viewer{Audience: memory.AudienceAssistant, Grant: memory.Grant{NoSensitive: true}}
	for viewer, want := range map[*memory.Viewer]int{&memory.Assistant: 1, &restricted: 0} {
		f.ok(f.vault.Read(f.Context(), *viewer, func(r *vault.Reader) error {
			answer, err := Find(r, parse("marm"), Request{Kinds: []memory.Kind{memory.KindMessage}, Limit: 5})
			if len(answer.Groups) != want {
				t.Errorf("%+v got %d groups, want %d", viewer.Grant, len(answer.Groups), want)
			}
			return err
		}))
	}
}
