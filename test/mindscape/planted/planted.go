// Package planted makes up messages on known topics, with vectors, for the
// mindscape's tests and its benchmark. It needs no model.
package planted

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/index/vectors"
	"mycelium/internal/store/keys"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/store/vault"
)

// Message is a message on a topic.
type Message struct {
	memory.Message
	Topic int
	// Vector is nil for a message that is to wait for one.
	Vector []float32
}

// World is some topics. As with a real embedder, all vectors lean one way, and
// the topics of a family lie closer than others.
type World struct {
	Random *rand.Rand
	// Noise is how far a message strays from its topic, where unrelated topics are 1.4 apart.
	Noise float64
	// Words is how many words a message has.
	Words int

	centres [][]float32
	made    int
}

// New returns a world of topics, dealt in turn to so many families.
func New(seed uint64, dim, topics, families int) *World {
	w := &World{Random: rand.New(rand.NewPCG(seed, 0)), Noise: 1, Words: 8}
	common := w.near(make([]float32, dim), 0.7)
	var roots [][]float32
	for range families {
		roots = append(roots, w.near(common, 0.7))
	}
	for topic := range topics {
		w.centres = append(w.centres, w.near(roots[topic%families], 0.7))
	}
	return w
}

func (w *World) near(centre []float32, distance float64) []float32 {
	point := slices.Clone(centre)
	for i := range point {
		point[i] += float32(w.Random.NormFloat64() * distance / math.Sqrt(float64(len(point))))
	}
	return point
}

// Word returns one of a topic's own words, the commonest first.
func Word(topic, rank int) string {
	const consonants, vowels = "bdfgklmnprtvz", "aiou"
	word := ""
	for n, syllables := topic*ownWords+rank, 0; syllables < 3; n, syllables = n/(len(consonants)*len(vowels)),
		syllables+1 {
		word += string(consonants[n%len(consonants)]) + string(vowels[n/len(consonants)%len(vowels)])
	}
	return word + "x"
}

const (
	ownWords     = 12
	commonTopics = 2000 // whose words every topic borrows
)

// Message makes a message. Half its words are its topic's own.
func (w *World) Message(topic int, when time.Time) Message {
	var words []string
	for i := range w.Words {
		word := Word(topic, min(w.Random.IntN(ownWords), w.Random.IntN(ownWords)))
		if i%2 == 1 {
			word = "and " + Word(len(w.centres)+w.Random.IntN(1+w.Random.IntN(commonTopics)), w.Random.IntN(ownWords))
		}
		words = append(words, word)
	}
	w.made++
	m := Message{memory.Message{
		ID: fmt.Sprint("m", w.made), Role: memory.RoleUser, Source: "planted", Time: when,
		Content: strings.Join(words, " "),
	}, topic, w.near(w.centres[topic], w.Noise)}
	vectors.Normalise(m.Vector)
	return m
}

// History makes n messages, spread evenly from start to end. They come in
// sittings on one topic, and the first topics are the commonest.
func (w *World) History(n int, start, end time.Time) []Message {
	const sitting = 4
	messages, topic := make([]Message, n), 0
	for i := range messages {
		if i%sitting == 0 {
			topic = int(math.Pow(w.Random.Float64(), 1.5) * float64(len(w.centres)))
		}
		messages[i] = w.Message(topic, start.Add(end.Sub(start)/time.Duration(n)*time.Duration(i)))
	}
	return messages
}

// Store adds messages with their vectors to the vault in a data folder.
func Store(ctx context.Context, folder, hexKey string, messages []Message) error {
	key, err := keys.Parse(hexKey)
	if err != nil {
		return err
	}
	v, err := vault.Open(ctx, filepath.Join(folder, "mycelium.db"),
		vault.Options{Keys: sealedfs.Keys{Master: key, System: key.System()}})
	if err != nil {
		return err
	}
	return errors.Join(Add(ctx, v, messages), v.Close())
}

// Add adds messages with their vectors to an open vault.
func Add(ctx context.Context, v *vault.Vault, messages []Message) error {
	for batch := range slices.Chunk(messages, 10_000) {
		if err := v.Write(ctx, memory.Owner, func(w *vault.Writer) error { return add(w, batch) }); err != nil {
			return err
		}
	}
	return nil
}

func add(w *vault.Writer, messages []Message) error {
	if w.Embedding().Generation == 0 {
		w.UseSpace(vault.Space{Model: "planted", Centre: make([]float32, len(messages[0].Vector))})
	}
	plain, embedded := make([]memory.Message, len(messages)), make([]vault.Embedded, 0, len(messages))
	for i, m := range messages {
		plain[i] = m.Message
	}
	if _, err := w.AddMessages(plain); err != nil {
		return err
	}
	for _, m := range messages {
		h, err := w.Find(m.Ref())
		if err != nil {
			return err
		}
		if m.Vector != nil {
			passages := []vault.Passage{{End: len(m.Content), Vector: m.Vector}}
			embedded = append(embedded, vault.Embedded{Handle: h, Passages: passages})
		}
	}
	return w.SaveVectors(embedded)
}
