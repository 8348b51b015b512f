package chat

import (
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// maxHeld is how many bytes of messages may wait for their title.
const maxHeld = 8 << 20

// Thread streams the messages of a conversation that is too long to hold whole.
// It keeps their order, and puts the title on the first.
type Thread struct {
	Out   *importer.Output
	Title string
	// WaitForTitle delays the opening messages, for formats whose title comes late.
	WaitForTitle bool

	held     []heldMessage
	bytes    int
	position time.Time // of the latest message; zero before the first
}

type heldMessage struct {
	place string
	memory.Message
}

// Add stores m, at once or when the title is known.
func (t *Thread) Add(place string, m memory.Message) error {
	const overhead = 400
	t.held = append(t.held, heldMessage{place, m})
	if t.bytes += len(m.Content) + overhead; t.WaitForTitle && t.bytes < maxHeld {
		return nil
	}
	return t.flush()
}

func (t *Thread) flush() error {
	held := t.held
	t.held = t.held[:0]
	for _, m := range held {
		if t.position.IsZero() {
			m.Title = words.ShortName(t.Title)
		}
		m.Position = later(t.position, m.Time)
		if kept, err := t.Out.Message(m.place, m.Message); err != nil {
			return err
		} else if kept {
			t.position = m.Position
		}
	}
	return nil
}

// Close sends what is held, and counts the conversation.
func (t *Thread) Close() error {
	err := t.flush()
	if t.position.IsZero() {
		t.Out.Report.Empty++
	} else {
		t.Out.Report.Conversations++
	}
	return err
}

// Repeats numbers the messages that are alike and share a time, for formats
// without ids. It remembers only the latest time's.
type Repeats struct {
	time time.Time
	seen map[string]int
}

// Count returns how many messages with this key came before.
func (r *Repeats) Count(at time.Time, key string) int {
	if r.seen == nil || !at.Equal(r.time) {
		r.time, r.seen = at, map[string]int{}
	}
	r.seen[key]++
	return r.seen[key] - 1
}
