package portal

import (
	"cmp"
	"html/template"
	"net/url"
	"regexp"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/store/vault"
)

// cardSize is how many bytes of its text a listed item shows.
const cardSize = 480

// card is a message, document, fact or entity as every listing shows it.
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
	// Outside is set for what came through the bridge.
	Outside bool

	content  string // the whole of its text
	markdown bool
	// mark, if set, finds a search's words in a text.
	mark func(string) []piece
}

// Marked returns the heading or a detail, with any search's words marked.
func (c card) Marked(text string) []piece {
	if c.mark == nil {
		return []piece{{Text: text}}
	}
	return c.mark(text)
}

// piece is a stretch of text.
type piece struct {
	Text  string
	Match bool
}

// Link leads to the item's own page.
func (c card) Link() string { return itemLink(c.Kind, c.ID) }

func itemLink(kind memory.Kind, id string) string {
	switch kind {
	case memory.KindTask:
		return "/tasks"
	case memory.KindMessage:
		return link("/message", "id", id) + "#here"
	}
	return link("/"+string(kind), "id", id)
}

func spelling(ref memory.Ref) string {
	return strings.TrimSuffix(strings.TrimPrefix(ref.String(), "["+string(ref.Kind)+":"), "]")
}

func newCard(ref memory.Ref, marks memory.Marks, at time.Time, heading, content string, details ...string) card {
	c := card{Kind: ref.Kind, ID: spelling(ref), Marks: marks, Time: at, Heading: reply.Short(heading, 200), content: content}
	for _, detail := range details {
		if detail != "" {
			c.Details = append(c.Details, reply.Short(detail, 120))
		}
	}
	return c.opens(content, cardSize)
}

// markdownMarks finds what only clutters Markdown once it is run into one line.
var markdownMarks = regexp.MustCompile("(?m)^(#{1,6}|>|[-*]( \\[[ x]\\])?) |^\\|[-:| ]+$|^```.*|\\*\\*")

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

func messageCard(m memory.Message) card {
	speaker := cmp.Or(m.Author, map[string]string{memory.RoleUser: "You", memory.RoleAssistant: "Assistant"}[m.Role])
	c := newCard(m.Ref(), m.Marks, m.Time, speaker, m.Content, m.Source)
	c.Outside, c.markdown = m.Source == memory.SourceMuse, m.Role == memory.RoleAssistant
	return c.opens(m.Content, cardSize)
}

func documentCard(d memory.Document) card {
	c := newCard(d.Ref(), d.Marks, d.Updated, d.Title, d.Content, d.Path)
	c.markdown = true
	return c.opens(cmp.Or(d.Summary, opening(d.Content)), cardSize/2)
}

// opening returns a document's first words that are not a heading.
func opening(content string) string {
	for strings.HasPrefix(content, "#") {
		_, content, _ = strings.Cut(content, "\n")
		content = strings.TrimSpace(content)
	}
	paragraph, _, _ := strings.Cut(content, "\n\n")
	return paragraph
}

// label turns a key such as home_city into words.
func label(key string) string { return capital(strings.ReplaceAll(key, "_", " ")) }

func factCard(f memory.Fact) card {
	doubt := f.Confidence
	if doubt == "stated" {
		doubt = ""
	}
	return newCard(f.Ref(), f.Marks, f.Since, label(f.Key), f.Value, f.Category, doubt)
}

func entityCard(e memory.Entity) card {
	var also string
	if len(e.Aliases) > 0 {
		also = "also " + strings.Join(e.Aliases, ", ")
	}
	return newCard(e.Ref(), e.Marks, time.Time{}, e.Name, e.Summary, strings.Replace(e.Type, "org", "organisation", 1), also)
}

func cardOf(r *vault.Reader, h vault.Handle) card {
	switch h.Kind {
	case memory.KindDocument:
		return documentCard(r.Document(h))
	case memory.KindFact:
		return factCard(r.Fact(h))
	case memory.KindEntity:
		return entityCard(r.Entity(h))
	}
	return messageCard(r.Message(h))
}

func cardsOf(r *vault.Reader, items []vault.Handle) []card {
	cards := make([]card, len(items))
	for i, h := range items {
		cards[i] = cardOf(r, h)
	}
	return cards
}

// find returns the item that a page's id names.
func find(r *vault.Reader, kind memory.Kind, q url.Values) (vault.Handle, error) {
	h, err := r.Find(memory.Ref{Kind: kind, ID: q.Get("id")})
	if memory.CodeOf(err) == memory.NotFound {
		err = memory.Errorf(memory.NotFound, "the vault holds no such %s. It may have been forgotten", kind)
	}
	return h, err
}
