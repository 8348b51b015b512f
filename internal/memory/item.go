package memory

import "time"

// Item is a stored thing of any kind, in the form that listings show. Tools
// word it, and the portal draws it.
type Item struct {
	// Ref is zero for a row that is no item, such as an earlier value of a fact.
	Ref Ref
	// When is its date, if it has one.
	When Moment
	// Title is a document's title, a message's speaker or an entity's name.
	Title string
	// Notes are short labels, such as its source or its deadline. Some may be empty.
	Notes []string
	Text  string
	// Summary, if set, stands in for Text in a listing.
	Summary  string
	Markdown bool
	// Outside is set for text that a stranger may have written.
	Outside bool
	// Conversation is the id of the conversation that a message is part of.
	Conversation string
	// From is the item that a fact was taken from, if any.
	From Ref
	Marks
}

// Listing is a list of items that are read on demand. It is valid only in the
// transaction that gave it.
type Listing struct {
	Count int
	At    func(i int) Item
}

// ListOf returns the listing of values, each shown as item says.
func ListOf[T any](values []T, item func(T) Item) Listing {
	return Listing{len(values), func(i int) Item { return item(values[i]) }}
}

// Slice reads the items from start up to end, or as many of them as there are.
func (l Listing) Slice(start, end int) (items []Item) {
	for i := start; i < min(end, l.Count); i++ {
		items = append(items, l.At(i))
	}
	return items
}

// Detail is an item in full, with what surrounds it.
type Detail struct {
	Item
	// Remarks are sentences about the item. Some may be empty.
	Remarks []string
	// Before and After are its neighbours, nearest first.
	Before, After Listing
	// Related lists its history or its links, under RelatedHeading.
	Related        Listing
	RelatedHeading string
	// Members are the items that it is made of, in reading order.
	Members Listing
	// Sources are the items that a fact was taken from.
	Sources Listing
	// Entities are those that it is linked to.
	Entities Listing
	// Connections is filled for a document.
	Connections Connections
}

// Minute is how a time is written for people and models.
const Minute = "2006-01-02 15:04"

// Day returns the moment that stands for t's whole day.
func Day(t time.Time) Moment { return Moment{Start: AddDays(t, 0), WholeDay: true} }
