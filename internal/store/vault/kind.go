package vault

import (
	"reflect"
	"slices"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
)

// Kind declares one kind of item, in the file that holds its SQL. Finding,
// showing, marking, linking, forgetting, export, check and repair all work from
// these declarations.
//
// Its table has the columns num, pinned and sensitive. In the SQL below, t is
// the item's row.
type Kind struct {
	Name memory.Kind
	// Section carries its items in an export. Its name is the kind's plural.
	Section

	table string
	key   string // the column that callers know an item by
	time  string // the column that dates it
	// exists, if set, is the condition for a row to count as an item.
	exists string
	// listed, if set, is the condition for an item to be listed. Any can be read by its ref.
	listed string
	// keys, if set, returns the values of the key column that a caller may mean by a ref.
	keys func(memory.Ref) []string
	// byName, if set, finds an item by something other than its key.
	byName func(r *Reader, name string) (Handle, error)
	// lookupHint ends the sentence "none has that …".
	lookupHint string

	// show returns its one-line form, and detail, if set, adds what its full form has.
	show   func(*Reader, Handle) memory.Item
	detail func(*Reader, Handle, DetailOptions, *memory.Detail) error

	// corpus is the first byte of its keys in the search index, or 0 if it is not searched.
	corpus byte
	// indexed returns what the index holds. The first field is the item's text.
	indexed func(*Reader, Handle) (index.Item, index.Text)
	// extract, if set, stores what else is worked out from items' text, whenever they are indexed.
	extract func(w *Writer, nums []uint32)
	// label says whose or what an indexed text is. Only a kind that has one is embedded.
	label func(index.Text) string

	// spoken, if set, selects an item's speaker and conversation, which give its
	// place. Otherwise place, if set, selects its source, project and path.
	spoken, place string
	// outside, if set, is the condition for an item with a place to have come from outside.
	outside string

	// twins hold the same content: they share the sensitive mark, and are forgotten together.
	twins func(*Reader, Handle) []Handle
	// members take the sensitive mark from it, and are forgotten with it.
	members func(*Reader, Handle) []Handle
	// parts were made from it: they are forgotten with it, and follow its mark through marked.
	parts func(*Reader, Handle) []Handle
	// marked, if set, is told of the items that have just become sensitive, or ceased to be.
	marked func(w *Writer, nums []uint32, sensitive bool)

	// valueOf, if set, is the column that names what an item's text is, which may be a password.
	valueOf string
	// pastTexts, if set, selects the words of an item that are kept but not indexed.
	pastTexts string
	// owns lists the rows that go with an item, as "TABLE WHERE COLUMN = ?".
	owns []string
	// otherKeys, if set, returns more keys for its tombstones.
	otherKeys func(*Reader, Handle) []string
	// undoneKeys, if set, returns what stands for an item that an automatic import must not bring again.
	undoneKeys func(*Reader, Handle) []string
	// destroying, if set, runs before items are destroyed, and what it returns after.
	destroying func(w *Writer, nums []uint32) (after func())
}

// Searched reports whether search finds items of the kind.
func (k *Kind) Searched() bool { return k.corpus != 0 }

// Embedded reports whether items of the kind get vectors.
func (k *Kind) Embedded() bool { return k.label != nil }

// where returns the condition for a row to count as an item.
func (k *Kind) where() string {
	if k.exists == "" {
		return "true"
	}
	return k.exists
}

var (
	kinds         []*Kind
	sections      []Section
	kindsByName   = map[memory.Kind]*Kind{}
	sectionOfType = map[reflect.Type]Section{}
)

// The declarations call functions that read these variables, so Go cannot
// initialise them in place.
func init() {
	kinds = []*Kind{
		messageKind(), conversationKind(), documentKind(), factKind(), entityKind(),
		taskKind(), mindFileKind(), attachmentKind(),
	}
	for _, k := range kinds {
		kindsByName[k.Name], sections = k, append(sections, k.Section)
	}
	sections = append(sections, linkSection(), topicNameSection())
	sections = append(sections, healthSection(), healthSampleSection(), healthExportSection(),
		healthFigureSection(), tombstoneSection())
	sections = append(sections, rememberedSection(), importSection(), importedItemsSection())
	for _, s := range sections {
		sectionOfType[reflect.TypeOf(s.New())] = s
	}
}

// Kinds returns every kind of item.
func Kinds() []*Kind { return slices.Clone(kinds) }

// KindOf returns the declaration of a kind, or nil if there is none.
func KindOf(name memory.Kind) *Kind { return kindsByName[name] }

// kindsWith returns the kinds that pass a test, such as [Kind.Searched].
func kindsWith(test func(*Kind) bool) []*Kind {
	return slices.DeleteFunc(Kinds(), func(k *Kind) bool { return !test(k) })
}

// byKind returns the numbers of items in ascending order, for each kind that has any.
func byKind(items []Handle) func(yield func(*Kind, []uint32) bool) {
	return func(yield func(*Kind, []uint32) bool) {
		nums := map[memory.Kind][]uint32{}
		for _, h := range items {
			nums[h.Kind] = append(nums[h.Kind], h.Num)
		}
		for _, k := range kinds {
			if slices.Sort(nums[k.Name]); len(nums[k.Name]) > 0 && !yield(k, slices.Compact(nums[k.Name])) {
				return
			}
		}
	}
}
