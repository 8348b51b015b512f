package memory

import (
	"cmp"
	"time"
)

// Conversation is the messages that share a conversation id.
type Conversation struct {
	ID string `json:"id"`
	// Title is the one that its source gave, or empty.
	Title string `json:"title"`
	// Project is the folder that a coding assistant worked in, or empty.
	Project string `json:"project,omitzero"`
	Marks
	// The rest follows from its messages, and is ignored by an import.
	Source       string    `json:"source"`
	Participants []string  `json:"participants"`
	First        time.Time `json:"first,omitzero"`
	Last         time.Time `json:"last,omitzero"`
	Messages     int       `json:"messages"`
}

// Ref names the conversation.
func (c *Conversation) Ref() Ref { return Ref{KindConversation, c.ID} }

// Check implements [Record].
func (c *Conversation) Check() error {
	return cmp.Or(needName("id", c.ID), checkText("title", c.Title), CheckName("project", c.Project))
}
