// Package viewers checks who sees what. It plants a marker in every text field of
// every kind of item, calls every tool, prompt, route and page as every viewer, and looks
// for the markers in the replies. Kinds, tools, arguments, routes and pages are all
// discovered, so a new one needs no change here.
package viewers

import (
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/test/harness"
)

var check = harness.Check

func TestMain(m *testing.M) { harness.Main(m) }

// commonWord is in every planted text, so that one search finds them all.
const commonWord = "lantern"

// item is a planted item, or several that hold the same text.
type item struct {
	code string // two letters, which its markers and its credential hold
	refs []memory.Ref
	memory.Place
	// ownMark is set for a message that is sensitive apart from its conversation.
	sensitive, ownMark bool
	// parent is the conversation that a message is part of, or the message that a document came with.
	parent *item
	// alsoKind is a second kind that its text is stored as.
	alsoKind memory.Kind
}

var (
	markerPattern     = regexp.MustCompile(`qzxjv([a-z]{2})q[a-z]*`)
	credentialPattern = regexp.MustCompile(`kx9w([a-z]{2})7`)
)

func (i *item) marker(field string) string { return "qzxjv" + i.code + "q" + strings.ToLower(field) }

func (i *item) credential() string { return "ghp" + "_Kx9W" + i.code + "7Tn4Vb8Lm2Rc6Hd1Jf5Gs3Py0NuEa" }

func (i *item) text(field string) string {
	return i.marker(field) + " " + commonWord + " " + i.credential() + " " + i.marker("after")
}

func (i *item) String() string {
	return fmt.Sprintf("%v (sensitive: %v, %+v)", i.refs[0], i.sensitive, i.Place)
}

// planter stores items, each through the record that an export would carry.
type planter struct {
	t     *testing.T
	w     *vault.Writer
	items []*item
}

func (p *planter) newItem(kind memory.Kind, sensitive bool) *item {
	n := len(p.items)
	i := &item{code: string([]byte{'a' + byte(n/26), 'a' + byte(n%26)}), sensitive: sensitive}
	i.Kind, p.items = kind, append(p.items, i)
	return i
}

// fill gives every field of a record a value, and notes the place that this gives the item.
func (p *planter) fill(i *item, area string, record reflect.Value) {
	fixed := map[string]any{
		"Role": memory.RoleUser, "Status": memory.Pending, "Priority": 3, "Type": "person", "Confidence": "stated",
		"Pinned": area == "work", "Sensitive": i.sensitive, "Revision": 1,
		"SnapshotOf": "", "Message": "", "Conversation": "", "Attachment": "", "Participants": []string(nil),
		"Deadline": memory.Day(p.w.Now), "Size": int64(len(i.text("bytes"))),
		"Metadata": fmt.Sprintf(`{"note":%q}`, i.text("metadata")),
		"Source":   area + "chat", "Project": area + "/" + i.marker("project"), "Path": area + "/" + i.marker("path"),
		"Copy": func(w io.Writer) error {
			_, err := io.WriteString(w, i.text("bytes"))
			return err
		},
	}
	for _, field := range reflect.VisibleFields(record.Type()) {
		if !field.IsExported() || field.Anonymous {
			continue
		}
		target := record.FieldByIndex(field.Index)
		value, isFixed := fixed[field.Name]
		switch name := field.Name; {
		case isFixed && reflect.TypeOf(value) == field.Type:
			target.Set(reflect.ValueOf(value))
			if place := reflect.ValueOf(&i.Place).Elem().FieldByName(name); place.IsValid() {
				place.Set(target)
			}
		case field.Type == reflect.TypeFor[time.Time]() && name != "Closed" && name != "Until":
			target.Set(reflect.ValueOf(p.w.Now.Add(-time.Second)))
		case field.Type == reflect.TypeFor[[]string]():
			target.Set(reflect.ValueOf([]string{i.marker(name)}))
		case field.Type != reflect.TypeFor[string]():
		case strings.Contains("Content Value Summary Title Text", name):
			target.SetString(i.text(name))
		default:
			target.SetString(i.marker(name))
		}
	}
}

// plant stores an item of a kind. adjust, if set, has the last word on its record.
func (p *planter) plant(kind memory.Kind, area string, sensitive bool, adjust func(*item, memory.Record)) *item {
	i, record := p.newItem(kind, sensitive), vault.KindOf(kind).New()
	p.fill(i, area, reflect.ValueOf(record).Elem())
	if kind == memory.KindAttachment {
		i.Source = "upload"
	}
	if adjust != nil {
		adjust(i, record)
	}
	i.refs = append(i.refs, record.(interface{ Ref() memory.Ref }).Ref())
	if err := record.Check(); err != nil {
		p.t.Fatalf("cannot make up a %s: %v; give that field a fixed value in fill", kind, err)
	}
	if c, ok := record.(*memory.Conversation); ok { // it exists through its messages
		p.turn(i, c.ID, area, false)
		p.turn(i, c.ID, area, true)
		p.turn(i, c.ID, area, false)
	}
	if outcome, err := p.w.Merge(record); err != nil || outcome != vault.Added && outcome != vault.Updated {
		p.t.Fatalf("planting %v gives outcome %d and %v", i, outcome, err)
	}
	return i
}

func (p *planter) turn(parent *item, conversation, area string, sensitive bool) {
	p.plant(memory.KindMessage, area, sensitive, func(i *item, record memory.Record) {
		m := record.(*memory.Message)
		m.Conversation, m.Title, m.Pinned = conversation, "", false
		i.parent, i.Project = parent, parent.Project
		i.ownMark, i.sensitive = sensitive, sensitive || parent.sensitive
	})
}

func (p *planter) find(ref memory.Ref) vault.Handle {
	h, err := p.w.Find(ref)
	check(p.t, err)
	return h
}

// plantAll plants every kind in two areas, open and sensitive, and then the ways
// in which one item's text gets into another.
func (p *planter) plantAll() {
	var entities []vault.Handle
	for _, area := range []string{"home", "work"} {
		for _, sensitive := range []bool{false, true} {
			for _, kind := range vault.Kinds() {
				if i := p.plant(kind.Name, area, sensitive, nil); kind.Name == memory.KindEntity && area == "home" {
					entities = append(entities, p.find(i.refs[0]))
				}
			}
		}
	}
	for _, i := range p.items {
		h := p.find(i.refs[0])
		p.addHistory(i, h)
		for _, entity := range entities {
			if entity != h && i.parent == nil {
				p.w.Link(entity, h)
			}
		}
	}
	p.plantCopies("states/dreams", "dreams.md", true)
	p.plantCopies("internal/reflection_log", "reflections.md", false)
	p.plant(memory.KindMindFile, "home", true, func(_ *item, r memory.Record) {
		r.(*memory.MindFile).Name = "model.md"
	})
	for _, sensitive := range []bool{false, true} {
		p.plant(memory.KindTask, "household", sensitive, nil)
		p.plantCrowd(sensitive)
		p.plantAttached(sensitive)
		p.plantDistilled(sensitive)
		p.plantOwnTurn("home", sensitive)
		p.plantOwnTurn("work", sensitive)
	}
}

// plantOwnTurn plants a turn that is known to be the owner's.
func (p *planter) plantOwnTurn(area string, sensitive bool) *item {
	return p.plant(memory.KindMessage, area, sensitive, func(_ *item, record memory.Record) {
		record.(*memory.Message).Author = ""
	})
}

// plantDistilled plants a fact whose source is marked afterwards.
func (p *planter) plantDistilled(sensitive bool) {
	turn := p.plantOwnTurn("home", false)
	fact := p.plant(memory.KindFact, "home", false, func(_ *item, record memory.Record) {
		record.(*memory.Fact).Sources = []memory.FactSource{{Kind: memory.KindMessage, ID: turn.refs[0].ID}}
	})
	p.w.Mark(vault.MarkChange{Sensitive: &sensitive}, p.find(turn.refs[0]))
	turn.sensitive, fact.sensitive = sensitive, sensitive
}

// addHistory leaves an item's planted text in its history too. It publishes each
// document, and a sensitive one must then be withdrawn by its mark.
func (p *planter) addHistory(i *item, h vault.Handle) {
	var err error
	switch h.Kind {
	case memory.KindFact:
		f := p.w.Fact(h)
		_, _, err = p.w.SaveFact(f.Category, f.Key, i.text("later"), f.Confidence)
	case memory.KindDocument:
		_, err = p.w.SaveDocument(memory.Document{Path: i.Path, Content: i.text("later")})
		p.w.Mark(vault.MarkChange{Sensitive: new(false)}, h)
		check(p.t, p.w.Publish(h, memory.Public, i.code))
		shareLinks[i.code] = p.w.AddShareLink(h, time.Time{}).Token
		p.w.Mark(vault.MarkChange{Sensitive: &i.sensitive}, h)
	default: // The other kinds keep no earlier text here.
	}
	check(p.t, err)
}

// shareLinks holds the token of each published document, by its slug.
var shareLinks = map[string]string{}

// plantCopies plants a document that a mind file mirrors, and a snapshot of that.
func (p *planter) plantCopies(path, mirror string, sensitive bool) {
	i := p.newItem(memory.KindDocument, sensitive)
	h, err := p.w.SaveDocument(memory.Document{Path: path, Content: i.text("mirrored")})
	check(p.t, err)
	snapshot, _ := p.w.Snapshot(mirror)
	p.w.Mark(vault.MarkChange{Sensitive: &sensitive}, h)
	i.Path, i.alsoKind = path, memory.KindMindFile
	i.refs = []memory.Ref{
		p.w.Ref(h), {Kind: memory.KindMindFile, ID: mirror}, {Kind: memory.KindMindFile, ID: snapshot},
	}
}

// plantAttached plants two documents that came with a message, one before it was marked and one after.
func (p *planter) plantAttached(sensitive bool) {
	message := p.plant(memory.KindMessage, "home", false, func(i *item, record memory.Record) {
		record.(*memory.Message).ID = "carrier-" + i.code // the documents' paths repeat it
	})
	for range 2 {
		p.plant(memory.KindDocument, "home", false, func(i *item, record memory.Record) {
			i.Path = message.Source + "/attachments/" + message.refs[0].ID + "/" + i.marker("path")
			record.(*memory.Document).Path, i.sensitive, i.parent = i.Path, sensitive, message
		})
		p.w.Mark(vault.MarkChange{Sensitive: &sensitive}, p.find(message.refs[0]))
	}
	message.sensitive = sensitive
}

// plantCrowd plants enough messages on one subject for the mindscape to be named after it.
func (p *planter) plantCrowd(sensitive bool) {
	i := p.newItem(memory.KindMessage, sensitive)
	i.Source = "homechat"
	var crowd []memory.Message
	for n := range 60 {
		crowd = append(crowd, memory.Message{
			ID: fmt.Sprint("crowd-", i.code, n), Role: memory.RoleUser, Source: i.Source, Author: i.marker("author"),
			Time: p.w.Now.AddDate(0, 0, -2-n), Marks: memory.Marks{Sensitive: sensitive},
			Content: fmt.Sprintf("%s %s and so on, number %d", i.marker(string(rune('a'+n%6))), i.credential(), n),
		})
	}
	_, err := p.w.AddMessages(crowd)
	check(p.t, err)
	i.refs = []memory.Ref{crowd[0].Ref()}
}
