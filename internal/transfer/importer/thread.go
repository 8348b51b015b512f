package importer

import (
	"time"

	"mycelium/internal/memory"
)

// maxHeld is how many bytes of messages may wait for their title.
const maxHeld = 8 << 20

// thread streams the messages of a conversation that is too long to hold whole.
// It keeps their order, and puts the title on the first.
type thread struct {
	out   *output
	title string
	// hold delays the opening messages, for formats whose title comes late.
	hold bool

	held     []heldMessage
	bytes    int
	position time.Time // of the latest message; zero before the first
}

type heldMessage struct {
	place string
	memory.Message
}

func (t *thread) add(place string, m memory.Message) error {
	const overhead = 400
	t.held = append(t.held, heldMessage{place, m})
	if t.bytes += len(m.Content) + overhead; t.hold && t.bytes < maxHeld {
		return nil
	}
	return t.flush()
}

func (t *thread) flush() error {
	held := t.held
	t.held = t.held[:0]
	for _, m := range held {
		if t.position.IsZero() {
			m.Title = shortName(t.title)
		}
		m.Position = later(t.position, m.Time)
		if kept, err := t.out.message(m.place, m.Message); err != nil {
			return err
		} else if kept {
			t.position = m.Position
		}
	}
	return nil
}

// close sends what is held, and counts the conversation.
func (t *thread) close() error {
	err := t.flush()
	if t.position.IsZero() {
		t.out.file.Empty++
	} else {
		t.out.file.Conversations++
	}
	return err
}

// shortName makes text fit to be a name: one line, within the limit.
func shortName(text string) string {
	text = oneLine(text)
	if len(text) > memory.MaxName {
		runes := []rune(text)
		text = string(runes[:min(len(runes), memory.MaxName)])
	}
	return text
}

// repeats numbers the messages that are alike and share a time, for formats
// without ids. It remembers only the latest time's.
type repeats struct {
	time time.Time
	seen map[string]int
}

// count returns how many messages with this key came before.
func (r *repeats) count(at time.Time, key string) int {
	if r.seen == nil || !at.Equal(r.time) {
		r.time, r.seen = at, map[string]int{}
	}
	r.seen[key]++
	return r.seen[key] - 1
}
