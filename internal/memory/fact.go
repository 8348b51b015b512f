package memory

import (
	"cmp"
	"slices"
	"time"
)

// Fact is the current value of a category and key.
type Fact struct {
	Category   string    `json:"category"`
	Key        string    `json:"key"`
	Value      string    `json:"value"`
	Confidence string    `json:"confidence"`
	Since      time.Time `json:"since"`   // when it took this value
	Updated    time.Time `json:"updated"` // when it was last stated
	Marks
	// Inherited is set in an export if it is sensitive only because a source is.
	Inherited bool `json:"sensitiveBySource,omitzero"`
	Basis
	// Past is filled only in an export, oldest first.
	Past []PastValue `json:"history,omitempty"`
}

// PastValue is a value that a fact once had.
type PastValue struct {
	Value      string    `json:"value"`
	Confidence string    `json:"confidence"`
	Since      time.Time `json:"since"`
	Until      time.Time `json:"until"`
	Basis
}

// Basis says what a value of a fact rests on. It is filled only in an export.
type Basis struct {
	Sources []FactSource `json:"sources,omitempty"`
	// StandsAlone is set if the value outlasts its sources: the owner has confirmed it, or it was known before.
	StandsAlone bool `json:"standsAlone,omitzero"`
}

// FactSource names an item that a value was taken from.
type FactSource struct {
	Kind Kind   `json:"kind"`
	ID   string `json:"id"`
}

// SourceKinds lists the kinds of item that a fact can be taken from.
var SourceKinds = []Kind{KindMessage, KindDocument}

func (b Basis) check() (err error) {
	for _, s := range b.Sources {
		err = cmp.Or(err, need(slices.Contains(SourceKinds, s.Kind), "a source must be a message or a document"),
			need(s.ID != "", "a source's id is missing"))
	}
	return err
}

// Ref names the fact.
func (f *Fact) Ref() Ref { return FactRef(f.Category, f.Key) }

// Check implements [Record].
func (f *Fact) Check() error {
	err := cmp.Or(needName("category", f.Category), needName("key", f.Key),
		need(f.Value != "", "value is missing"), checkText("value", f.Value),
		needName("confidence", f.Confidence), needTime("since", f.Since), needTime("updated", f.Updated), f.check())
	for _, past := range f.Past {
		err = cmp.Or(err, needTime("an earlier value's since", past.Since),
			needTime("an earlier value's until", past.Until), past.check())
	}
	return err
}
