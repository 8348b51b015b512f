package memory

import (
	"slices"
	"strings"
)

// Kind is the type of a stored item.
type Kind string

// The kinds of item that a ref can name.
const (
	KindMessage    Kind = "message"
	KindDocument   Kind = "document"
	KindFact       Kind = "fact"
	KindEntity     Kind = "entity"
	KindTask       Kind = "task"
	KindAttachment Kind = "attachment"
	KindMindFile   Kind = "mindfile"

	KindConversation Kind = "conversation"
)

// KindHealth stands for health data in a [Scope]. It has no items.
const KindHealth Kind = "health"

// Kinds lists the kinds of item.
var Kinds = []Kind{
	KindMessage, KindConversation, KindDocument, KindFact, KindEntity, KindTask, KindAttachment, KindMindFile,
}

// Ref names one item. A fact's ID is CATEGORY/KEY, already percent-encoded by
// [FactRef] so that it splits one way only.
type Ref struct {
	Kind Kind
	ID   string
}

var (
	encodeID       = strings.NewReplacer("%", "%25", "]", "%5D")
	encodeCategory = strings.NewReplacer("%", "%25", "]", "%5D", "/", "%2F")
	decode         = strings.NewReplacer("%25", "%", "%5D", "]", "%5d", "]", "%2F", "/", "%2f", "/")
)

// FactRef names the fact with this category and key.
func FactRef(category, key string) Ref {
	return Ref{KindFact, encodeCategory.Replace(category) + "/" + encodeID.Replace(key)}
}

// String returns the ref as replies show it: [kind:id].
func (r Ref) String() string {
	id := r.ID
	if r.Kind != KindFact {
		id = encodeID.Replace(id)
	}
	return "[" + string(r.Kind) + ":" + id + "]"
}

// Spellings returns the ids that a caller may mean by r.ID, likeliest first:
// it may be copied from a ref, with or without the "[kind:" and "]" around it,
// or be the id as first given. The ref's spelling comes first, so that every
// ref shown leads back to its own item.
func (r Ref) Spellings() []string {
	var ids []string
	for _, id := range r.unwrapped() {
		if decoded := decode.Replace(id); decoded != id && encodeID.Replace(decoded) == id {
			ids = append(ids, decoded)
		}
		ids = append(ids, id, decode.Replace(id))
	}
	return slices.Compact(ids)
}

// FactSpellings is [Ref.Spellings] for a fact: the category and key pairs
// that r.ID may mean.
func (r Ref) FactSpellings() [][2]string {
	var pairs [][2]string
	for _, id := range r.unwrapped() {
		if category, key, ok := strings.Cut(id, "/"); ok {
			pairs = append(pairs, [2]string{decode.Replace(category), decode.Replace(key)})
		}
		for i := range len(id) {
			if id[i] == '/' {
				pairs = append(pairs, [2]string{id[:i], id[i+1:]})
			}
		}
	}
	return slices.Compact(pairs)
}

// unwrapped returns r.ID, and then what is inside it if it is a whole ref.
func (r Ref) unwrapped() []string {
	inner := r.ID
	if strings.HasPrefix(inner, "[") && strings.HasSuffix(inner, "]") {
		inner = inner[1 : len(inner)-1]
	}
	if id, ok := strings.CutPrefix(inner, string(r.Kind)+":"); ok {
		return []string{r.ID, id}
	}
	return []string{r.ID}
}
