package memory

import (
	"cmp"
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
	// Past is filled only in an export, oldest first.
	Past []PastValue `json:"history,omitempty"`
}

// PastValue is a value that a fact once had.
type PastValue struct {
	Value      string    `json:"value"`
	Confidence string    `json:"confidence"`
	Since      time.Time `json:"since"`
	Until      time.Time `json:"until"`
}

// Ref names the fact.
func (f *Fact) Ref() Ref { return FactRef(f.Category, f.Key) }

// Check implements [Record].
func (f *Fact) Check() error {
	err := cmp.Or(needName("category", f.Category), needName("key", f.Key),
		need(f.Value != "", "value is missing"), checkText("value", f.Value),
		needName("confidence", f.Confidence), needTime("since", f.Since), needTime("updated", f.Updated))
	for _, past := range f.Past {
		err = cmp.Or(err, needTime("an earlier value's since", past.Since), needTime("an earlier value's until", past.Until))
	}
	return err
}
