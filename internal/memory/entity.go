package memory

import (
	"cmp"
	"slices"
	"time"
)

// Entity is a person, project, place or organisation.
type Entity struct {
	ID      string    `json:"id"`
	Type    string    `json:"type"`
	Name    string    `json:"name"`
	Aliases []string  `json:"aliases"`
	Summary string    `json:"summary"`
	Created time.Time `json:"created"`
	Touched time.Time `json:"touched"` // when it was last changed or linked
	Marks
	// Past is filled only in an export, oldest first.
	Past []PastSummary `json:"history,omitempty"`
}

// PastSummary is what was once known of an entity, or of one that was merged into it.
type PastSummary struct {
	Name    string    `json:"name"`
	Summary string    `json:"summary"`
	Until   time.Time `json:"until"`
}

// Ref names the entity.
func (e *Entity) Ref() Ref { return Ref{KindEntity, e.ID} }

// Check implements [Record].
func (e *Entity) Check() error {
	err := cmp.Or(needName("id", e.ID), needName("type", e.Type), needName("name", e.Name),
		needTime("created", e.Created), needTime("touched", e.Touched))
	for _, alias := range e.Aliases {
		err = cmp.Or(err, needName("an alias", alias))
	}
	for _, past := range e.Past {
		err = cmp.Or(err, needTime("an earlier summary's until", past.Until))
	}
	return err
}

// Link ties an item to an entity. The type and name find the entity in a vault
// that knows it under another id.
type Link struct {
	Entity     string    `json:"entity"`
	EntityType string    `json:"entityType"`
	EntityName string    `json:"entityName"`
	Kind       Kind      `json:"kind"`
	ID         string    `json:"id"`
	Created    time.Time `json:"created"`
}

// Check implements [Record].
func (l *Link) Check() error {
	return cmp.Or(needName("entity", l.Entity), need(slices.Contains(Kinds, l.Kind), "kind is not a kind of item"),
		need(l.ID != "", "the item's id is missing"), needTime("created", l.Created))
}
