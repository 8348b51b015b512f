package telegram

import (
	"cmp"
	"slices"
	"strings"

	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
)

// formatted is a text: a string, or a list of strings and pieces with a style.
type formatted = jsonfile.List[jsonfile.Object[piece]]

type piece struct {
	Text jsonfile.Scalar `json:"text"`
	Link jsonfile.Scalar `json:"href"`
}

// flatten joins the pieces of a formatted text. A link's target follows it all,
// so that the words stay as they were written.
func flatten(pieces formatted) string {
	var text, links strings.Builder
	for _, piece := range pieces {
		text.WriteString(string(cmp.Or(piece.Instead, piece.Value.Text)))
		if link := piece.Value.Link; link != "" && link != piece.Value.Text {
			links.WriteString("\n" + string(link))
		}
	}
	return text.String() + links.String()
}

// choices is a poll or a checklist.
type choices struct {
	Question formatted `json:"question"`
	Title    formatted `json:"title"`
	Answers  jsonfile.List[jsonfile.Object[struct {
		Text formatted `json:"text"`
	}]] `json:"answers"`
}

func (c *choices) text() string {
	lines := []string{flatten(c.Question), flatten(c.Title)}
	for _, answer := range c.Answers {
		lines = append(lines, "- "+string(answer.Instead)+flatten(answer.Value.Text))
	}
	return joinFilled("\n", lines...)
}

// extras is the members of a message that hold words outside its text.
type extras struct {
	Rich      any                      `json:"rich_message"`
	Poll      jsonfile.Object[choices] `json:"poll"`
	Checklist jsonfile.Object[choices] `json:"todo_list"`
	Place     jsonfile.Scalar          `json:"place_name"`
	Address   jsonfile.Scalar          `json:"address"`
	Contact   jsonfile.Object[struct {
		First jsonfile.Scalar `json:"first_name"`
		Last  jsonfile.Scalar `json:"last_name"`
		Phone jsonfile.Scalar `json:"phone_number"`
	}] `json:"contact_information"`
	Invoice jsonfile.Object[struct {
		Title       jsonfile.Scalar `json:"title"`
		Description jsonfile.Scalar `json:"description"`
	}] `json:"invoice_information"`
}

func (x *extras) text() string {
	var rich richText
	rich.write(x.Rich, "")
	contact, invoice := x.Contact.Value, x.Invoice.Value
	return joinFilled("\n", strings.TrimSpace(string(rich.text))+string(rich.links),
		x.Poll.Value.text(), x.Checklist.Value.text(), string(x.Place), string(x.Address),
		joinFilled(" ", string(contact.First), string(contact.Last), string(contact.Phone)),
		string(invoice.Title), string(invoice.Description))
}

func joinFilled(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, words.IsBlank), separator)
}

// richText gathers the words of a rich message, which is a tree of blocks and styled spans.
type richText struct{ text, links []byte }

// richMembers names the members of a node that hold words or more nodes, in the order of reading.
var richMembers = []string{
	"title", "author", "text", "source", "formula", "description", "block", "blocks", "items", "rows", "cells",
	"articles", "caption", "credit",
}

// write adds a node, which is the named member of its parent.
func (r *richText) write(node any, member string) {
	switch node := node.(type) {
	case string:
		r.text = append(r.text, node...)
	case []any:
		for i, child := range node {
			switch {
			case member == "cells" && i > 0:
				r.text = append(r.text, " | "...)
			case member != "text":
				r.newLine()
			}
			r.write(child, member)
		}
	case map[string]any:
		if node["type"] == "thinking" { // a bot's reasoning
			return
		}
		for _, name := range richMembers {
			if child, ok := node[name]; ok {
				if name != "text" && name != "source" {
					r.newLine()
				}
				r.write(child, name)
			}
		}
		for _, name := range []string{"href", "url"} {
			if link, _ := node[name].(string); link != "" {
				r.links = append(append(r.links, '\n'), link...)
			}
		}
	}
}

func (r *richText) newLine() {
	if n := len(r.text); n > 0 && r.text[n-1] != '\n' {
		r.text = append(r.text, '\n')
	}
}
