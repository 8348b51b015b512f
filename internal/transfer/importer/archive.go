package importer

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"mycelium/internal/memory"
)

// Archive is a [Sink] that can tell what earlier imports stored. With one, chats
// and notes are recognised after a rename, and flags are remembered.
type Archive interface {
	Sink
	// Recall looks for a chat among what is stored or forgotten.
	Recall(Chat) (Past, error)
	// Folder returns the name that the notes of a folder on disk are stored under. names holds
	// the one that it would like and a second choice. sample reads some of its notes, whose
	// paths are relative to it.
	Folder(dir string, names [2]string, sample func() []memory.Document) (string, error)
}

// Clue is a message of a file that has no ids, before its time has been read.
type Clue struct {
	Source, Conversation, Author, Content string
	// Time returns its time in a zone, or zero if it has none in that order of dates.
	Time func(DateOrder, *time.Location) time.Time
	// IDs returns the ids that it has when read in one way, which gives it the time at.
	IDs func(r Reading, at time.Time) []string
}

// Reading is a way in which an earlier import read a file.
type Reading struct {
	Order DateOrder
	Shift time.Duration     // by which its times were later than they are in the zone that applies now
	Names map[string]string // what it called the people whose names have changed
}

// At returns the time that the reading gave to a clue, or zero.
func (r Reading) At(c Clue, zone *time.Location) time.Time {
	if at := c.Time(r.Order, zone); !at.IsZero() {
		return at.Add(r.Shift).UTC()
	}
	return time.Time{}
}

// Chat describes a file to an [Archive].
type Chat struct {
	// Source, Conversation and Title are set if the file is one conversation, whose id may have changed.
	Source, Conversation, Title string
	// Clues holds a sample of its messages, in order. The first Opening of them follow one another.
	Clues   []Clue
	Opening int
}

// Past is what an [Archive] knows of a chat. The zero value is for one that is new.
type Past struct {
	Conversation string // the id that it is stored under
	// Zone and Order are how to read it, as far as no flag says.
	Zone  *time.Location
	Order DateOrder
	// Stored holds the readings that its stored times fit, and Named those that made its ids.
	Stored, Named []Reading
	// Undone holds the readings that gave it its times in imports that were undone.
	Undone []Reading
	// Compare is set if any of its messages may be stored or forgotten under another id.
	Compare bool
	// Emptied and Forgotten are as in [memory.Former].
	Emptied, Forgotten bool
}

// Recall looks the chat up, and from then on reads its times as they were read before.
func (o *Output) Recall(chat Chat) (err error) {
	archive, ok := o.sink.(Archive)
	if !ok {
		return nil
	}
	return o.send(func() error {
		o.Past, err = archive.Recall(chat)
		return err
	})
}

// Former says how a message, now read in this order of dates, may have been stored before.
func (o *Output) Former(order DateOrder, timedID bool, clue func() Clue) *memory.Former {
	past, zone := o.Past, o.Zone()
	if !past.Compare {
		return nil
	}
	c, now := clue(), Reading{Order: order}
	f := &memory.Former{TimedID: timedID, ChatEmptied: past.Emptied, ChatForgotten: past.Forgotten}
	for _, r := range append(slices.Clone(past.Stored), now) {
		if at := r.At(c, zone); !at.IsZero() && !slices.ContainsFunc(f.Times, at.Equal) {
			f.Times = append(f.Times, at)
		}
	}
	for _, r := range past.Undone {
		f.UndoneTimes = append(f.UndoneTimes, r.At(c, zone))
	}
	if timedID && len(past.Stored) == 0 {
		f.Times = nil
	}
	f.IDs = func() (ids []string) {
		for _, r := range append(slices.Clone(past.Named), now) {
			if at := r.At(c, zone); !at.IsZero() {
				ids = append(ids, c.IDs(r, at)...)
			}
		}
		return ids
	}
	return f
}

// How many messages a [Sampler] keeps.
const (
	cluesAtEachEnd = 24
	cluesBetween   = 48
	cluesPerAuthor = 3
	mostAuthors    = 300
	longestClue    = 64 << 10
)

// Sampler picks the clues of a file in one pass: its first and last messages, some
// from all along it, and the first few of each author.
type Sampler struct {
	seen, stride int
	kept, spread map[int]func() Clue
	last         [cluesAtEachEnd]func() Clue
	byAuthor     map[string]int
}

// Add offers the next message. clue is called, if at all, at the end.
func (s *Sampler) Add(author string, size int, clue func() Clue) {
	if size > longestClue {
		return
	}
	if s.seen == 0 {
		s.kept, s.spread, s.byAuthor, s.stride = map[int]func() Clue{}, map[int]func() Clue{}, map[string]int{}, 1
	}
	if n, known := s.byAuthor[author]; s.seen < cluesAtEachEnd ||
		n < cluesPerAuthor && (known || len(s.byAuthor) < mostAuthors) {
		s.kept[s.seen], s.byAuthor[author] = clue, n+1
	}
	if s.seen%s.stride == 0 {
		if s.spread[s.seen] = clue; len(s.spread) > cluesBetween {
			s.stride *= 2
			maps.DeleteFunc(s.spread, func(i int, _ func() Clue) bool { return i%s.stride != 0 })
		}
	}
	s.last[s.seen%cluesAtEachEnd] = clue
	s.seen++
}

// Chat returns the sample. It leaves out clues without a text.
func (s *Sampler) Chat() (chat Chat) {
	maps.Copy(s.kept, s.spread)
	for i := max(0, s.seen-cluesAtEachEnd); i < s.seen; i++ {
		s.kept[i] = s.last[i%cluesAtEachEnd]
	}
	for _, i := range slices.Sorted(maps.Keys(s.kept)) {
		if c := s.kept[i](); c.Content != "" {
			if chat.Clues = append(chat.Clues, c); i < cluesAtEachEnd {
				chat.Opening++
			}
		}
	}
	return chat
}

// Zone returns the zone of times that give none.
func (o *Output) Zone() *time.Location { return cmp.Or(o.Past.Zone, o.Options.Zone, time.UTC) }
