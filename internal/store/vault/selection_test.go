package vault

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"mycelium/internal/memory"
)

// Each selection takes exactly the messages that hold the secret.
func TestBulkForgetLeavesNothingReadable(t *testing.T) {
	marked := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	for seed, s := range []Selection{
		{Source: secret + "source"}, {Author: secret + "author"}, {Conversation: secret + "chat"},
		{From: marked, To: marked.Add(time.Hour)}, {Matching: "the " + secret},
	} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			path, random := newPath(t), rand.New(rand.NewPCG(uint64(seed), 3))
			v, kept := open(t, path), 0
			for round := range 4 {
				write(t, v, func(w *Writer) {
					messages := make([]memory.Message, 60)
					for i := range messages {
						m := memory.Message{
							ID: fmt.Sprint(round, "-", i), Role: memory.RoleUser, Time: w.Now,
							Conversation: fmt.Sprint("plain", random.IntN(5)),
							Content:      randomWords(random, 1+random.IntN(400)),
						}
						if random.IntN(3) == 0 {
							m.Source, m.Author, m.Conversation = secret+"source", secret+"author", secret+"chat"
							m.Title, m.Time, m.Content = "On "+secret, marked,
								fmt.Sprint(m.Content, "the ", secret, " ", secret, i)
						} else {
							kept++
						}
						messages[i] = m
					}
					_, err := w.AddMessages(messages)
					ok(t, err)
				})
			}
			if traces(t, v, secret) == 0 {
				t.Fatal("the scan cannot see the secret even before it is forgotten")
			}
			_, err := v.Forget(t.Context(), memory.Owner, func(w *Writer) ([]Handle, error) { return w.Select(s), nil })
			if ok(t, err); traces(t, v, secret) != 0 || count(t, v, memory.KindMessage) != kept {
				t.Errorf("%d pages hold it, and %d of %d others are left", traces(t, v, secret),
					count(t, v, memory.KindMessage), kept)
			}
			if found := problems(t, path); found != nil {
				t.Error(found)
			}
		})
	}
}

func TestAPhraseIsSoughtInTheValuesOfMetadata(t *testing.T) {
	t.Parallel()
	write(t, open(t, newPath(t)), func(w *Writer) {
		_, err := w.AddMessages([]memory.Message{{
			ID: "m", Role: memory.RoleUser, Time: w.Now, Content: "hello",
			Metadata: `{"model":"small","files":[{"name":"plan\nSmith \u0026 Sons"}],"code":4471}`,
		}})
		ok(t, err)
		for phrase, want := range map[string]int{"model": 0, "name": 0, "small": 1, "smith & sons": 1, "4471": 1} {
			if got := len(w.Select(Selection{Matching: phrase})); got != want {
				t.Errorf("%q picks %d items, want %d", phrase, got, want)
			}
		}
	})
}
