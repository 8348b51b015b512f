package mindscape

import (
	"time"

	"mycelium/internal/mindscape/calendar"
	"mycelium/internal/mindscape/space"
)

// Role says who wrote a message. The lower it is, the more the message tells of the owner's attention.
type Role int8

// The roles.
const (
	Owner Role = iota
	OtherPerson
	Assistant
)

// Point is what a run holds of every message. It is kept small, as there may be millions.
type Point struct {
	calendar.Moment
	Num uint32
	// Conversation is 0 if the message is in none.
	Conversation uint32
	// Source is equal for the messages of one source, such as ChatGPT.
	Source uint16
	Role   Role
	// Waiting is set until the message has been embedded.
	Waiting bool
	// Sensitive keeps it out of names, and of the figures that every viewer shares.
	Sensitive bool
	// Outside is set if a stranger may have sent it, and keeps its words out of names.
	Outside bool
}

// Content is the rest of a message, which a run reads a batch at a time.
type Content struct {
	// Vector is the zero value if the message has none.
	Vector          space.Vector
	Author, Opening string
	// Title is that of its conversation, if it may name a topic.
	Title string
}

// Input is all that a run depends on.
type Input struct {
	Now    time.Time
	Points []Point
	// Read returns the contents of messages, in the order of their numbers in nums.
	Read func(nums []uint32) ([]Content, error)
	// Embedder made the vectors. With none, they are made from the words.
	Embedder Embedder
	// Earlier is the last run's map, if any, and Before its members.
	Earlier *Map
	Before  Membership
	// SampleSize is about how many messages the topics are found from. 0 means [DefaultSampleSize].
	SampleSize int
}
