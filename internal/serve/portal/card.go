package portal

import (
	"cmp"
	"html/template"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"mycelium/internal/memory"
	"mycelium/internal/note"
	"mycelium/internal/serve/reply"
	"mycelium/internal/store/vault"
)

// cardSize is how many bytes of its text a listed item shows.
const cardSize = 480

// card is an item as every listing shows it.
type card struct {
	Kind memory.Kind
	// ID is spelled as in a ref, which is the spelling that cannot be mistaken.
	ID      string
	Heading string
	Details []string
	Time    time.Time
	Text    []piece
	// Body, if set, is shown in place of Text.
	Body template.HTML
	memory.Marks
	// Outside is set for what a stranger may have written.
	Outside bool

	// Earlier is set for a hit that a later one may have overtaken, and Partner is the
	// other half of its exchange.
	Earlier bool
	Partner *card
	// Audience is who can read a document.
	Audience memory.Visibility

	markdown bool
	mark     marker
	// address, if set, is where the card leads in place of its item's page.
	address string
}

// Marked returns the heading or a detail, with any search's words marked.
func (c card) Marked(text string) []piece { return c.mark.pieces(text) }

// Link leads to the item's own page.
func (c card) Link() string { return cmp.Or(c.address, itemLink(c.Kind, c.ID)) }

// Key names the item in a selection or a draft.
func (c card) Key() string { return string(c.Kind) + ":" + c.ID }

// Noun is what the pages call an item of its kind.
func (c card) Noun() string { return kindNames[c.Kind][0] }

// kindNames holds each kind's singular and plural.
var kindNames = map[memory.Kind][2]string{
	memory.KindMessage: {"message", "messages"}, memory.KindConversation: {"conversation", "conversations"},
	memory.KindDocument: {"document", "documents"}, memory.KindFact: {"fact", "facts"},
	memory.KindEntity: {"person or thing", "people or things"}, memory.KindTask: {"task", "tasks"},
	memory.KindAttachment: {"attached file", "attached files"}, memory.KindMindFile: {"note", "notes"},
}

func countOf(n int, kind memory.Kind) string {
	return english.Plural(n, kindNames[kind][0], kindNames[kind][1])
}

// run is consecutive cards under one title.
type run struct {
	Title string
	// Link, if set, leads to what the title names.
	Link  string
	Cards []card
}

// grouped adds a card to the last run, or to a new one if its title differs.
func grouped(runs []run, title string, c card) []run {
	if len(runs) == 0 || !strings.EqualFold(runs[len(runs)-1].Title, title) {
		runs = append(runs, run{Title: title})
	}
	last := &runs[len(runs)-1]
	last.Cards = append(last.Cards, c)
	return runs
}

func itemLink(kind memory.Kind, id string) string {
	switch kind {
	case memory.KindTask:
		return "/tasks"
	case memory.KindMessage:
		return link("/message", "id", id) + "#here"
	case memory.KindAttachment:
		return "/api/v1/attachments/" + url.PathEscape(id)
	default:
		return link("/"+string(kind), "id", id)
	}
}

func spelling(ref memory.Ref) string {
	return strings.TrimSuffix(strings.TrimPrefix(ref.String(), "["+string(ref.Kind)+":"), "]")
}

// roleNames stand in for speakers who have no name.
var roleNames = map[string]string{
	memory.RoleUser: "You", memory.RoleAssistant: "Assistant", memory.RoleOther: "Someone",
}

// emptyDetails would tell the owner nothing.
var emptyDetails = []string{"", "between user / assistant", "between assistant / user"}

func cardOf(item memory.Item) card {
	c := card{
		Kind: item.Ref.Kind, ID: spelling(item.Ref), Marks: item.Marks, Time: item.When.Start,
		Outside: item.Outside, markdown: item.Markdown,
	}
	details, text, size := item.Notes, item.Text, cardSize
	switch c.Kind {
	case memory.KindMessage:
		item.Title = cmp.Or(roleNames[item.Title], item.Title)
	case memory.KindDocument:
		details, text, size = []string{item.Ref.ID}, cmp.Or(item.Summary, opening(text)), cardSize/2
		c.markdown = !isPlain(item.Ref.ID)
	case memory.KindFact:
		name := item.Ref.FactSpellings()[0]
		item.Title, details = label(name[1]), append([]string{name[0]}, details...)
	case memory.KindEntity:
		details[0] = strings.Replace(details[0], "org", "organisation", 1)
	case memory.KindMindFile:
		item.Title, text = item.Ref.ID, opening(text)
	default:
		item.Title = cmp.Or(item.Title, capital(string(c.Kind)))
	}
	c.Heading = reply.Short(item.Title, 200)
	for _, detail := range details {
		if !slices.Contains(emptyDetails, detail) {
			c.Details = append(c.Details, reply.Short(detail, 120))
		}
	}
	return c.opens(text, size)
}

// markdownMarks finds what only clutters Markdown once it is run into one line.
var markdownMarks = regexp.MustCompile("(?m)^(#{1,6}|>|[-*]( \\[[ x]\\])?) |^\\|[-:| ]+$|^```.*|" +
	`\B\*\*|\*\*\B|\[\[([^\]|]*\|)?|\]\]|\[![a-z]+\]`)

// preview tidies a part of the item's text for a listing.
func (c card) preview(text string) string {
	if !c.markdown {
		return text
	}
	return markdownMarks.ReplaceAllString(text, "")
}

// opens shows the start of a text.
func (c card) opens(text string, size int) card {
	return c.showing(reply.Short(c.preview(reply.Prefix(text, 2*size)), size))
}

func (c card) showing(text string) card {
	if c.Text = nil; text != "" {
		c.Text = []piece{{Text: text}}
	}
	return c
}

// opening returns a document's first words that are not a heading.
func opening(content string) string {
	content = strings.TrimSpace(note.Parse(reply.Prefix(content, 8*cardSize)).Body)
	for strings.HasPrefix(content, "#") {
		_, content, _ = strings.Cut(content, "\n")
		content = strings.TrimSpace(content)
	}
	paragraph, _, _ := strings.Cut(content, "\n\n")
	return paragraph
}

// label turns a key such as home_city into words.
func label(key string) string { return capital(strings.ReplaceAll(key, "_", " ")) }

func cardsOf(r *vault.Reader, items []vault.Handle) []card {
	cards := make([]card, len(items))
	for i, h := range items {
		cards[i] = cardOf(r.Item(h))
	}
	return cards
}

// find returns the item that a page's id names.
func find(r *vault.Reader, kind memory.Kind, q url.Values) (vault.Handle, error) {
	h, err := r.Find(memory.Ref{Kind: kind, ID: q.Get("id")})
	if memory.CodeOf(err) == memory.NotFound {
		err = memory.Errorf(memory.NotFound, "the vault holds no such %s. It may have been forgotten",
			kindNames[kind][0])
	}
	return h, err
}
