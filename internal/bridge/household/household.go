// Package household reads to-dos and chores from wherever the owner keeps them.
package household

import "context"

// Todo is something to do once. The loosely typed fields pass on whatever the
// owner's own module uses, and are null where a backend has no such thing.
type Todo struct {
	ID        any  `json:"id"`
	Title     any  `json:"title"`
	Status    any  `json:"status"`
	Priority  any  `json:"priority"`
	Due       any  `json:"due_at"`
	Category  any  `json:"category"`
	Completed bool `json:"-"`
}

// Chore is something to do repeatedly.
type Chore struct {
	ID        any  `json:"id"`
	Title     any  `json:"title"`
	Completed bool `json:"completed_current_interval"`
	Skipped   bool `json:"skipped_current_interval"`
	NextDue   any  `json:"next_due_at"`
}

// Backend is a source of to-dos and chores. Its calls return when ctx ends.
type Backend interface {
	// Todos returns the open and the completed ones.
	Todos(ctx context.Context) ([]Todo, error)
	Chores(ctx context.Context) ([]Chore, error)
	// Describe tells an outside client where the data comes from.
	Describe() string
}

// Missing is the backend of a bridge that has none. Every call gives Reason.
type Missing struct{ Reason error }

// Todos implements [Backend].
func (m Missing) Todos(context.Context) ([]Todo, error) { return nil, m.Reason }

// Chores implements [Backend].
func (m Missing) Chores(context.Context) ([]Chore, error) { return nil, m.Reason }

// Describe implements [Backend].
func (Missing) Describe() string {
	return "No household backend is available, so both tools return an error."
}

// Example is sample data, for trying a client.
type Example struct{}

// Todos implements [Backend].
func (Example) Todos(context.Context) ([]Todo, error) {
	return []Todo{
		{ID: "example-1", Title: "Example: buy light bulbs", Status: "pending", Priority: 2, Category: "shopping"},
		{
			ID: "example-2", Title: "Example: book the boiler service", Status: "pending", Priority: 3,
			Category: "maintenance",
		},
		{
			ID: "example-3", Title: "Example: return the library books", Status: "completed",
			Priority: 3, Completed: true,
		},
	}, nil
}

// Chores implements [Backend].
func (Example) Chores(context.Context) ([]Chore, error) {
	return []Chore{
		{ID: "example-4", Title: "Example: take out the recycling", Completed: true},
		{ID: "example-5", Title: "Example: water the plants"},
	}, nil
}

// Describe implements [Backend].
func (Example) Describe() string {
	return "This is sample data, not the real household. Never present it as real."
}
