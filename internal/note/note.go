// Package note reads the links, tags and properties of a Markdown note, by the
// rules that Obsidian follows.
package note

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Note is what a text says about itself and about other notes.
type Note struct {
	// Properties are those of its front matter, in order. Body is the text after them.
	Properties []Property
	Body       string
	// Aliases are its other names. Tags have no "#". Neither holds a word twice.
	Aliases, Tags []string
	// Links holds each link once, in order of first use.
	Links []Link
}

// Property is one entry of a note's front matter.
type Property struct {
	Name   string
	Values []string
}

// Limits, far above what a note holds. What lies past them is still text, and is searched.
const (
	maxFrontMatter = 64 << 10
	maxName        = 1024   // bytes of a link, tag or alias
	maxEntries     = 20_000 // links, tags and aliases together
)

// Parse reads a note, in time linear in its length.
func Parse(text string) Note {
	p := parser{seen: map[string]bool{}}
	p.Properties, p.Body = frontMatter(text)
	for _, property := range p.Properties {
		for _, value := range property.Values {
			p.readProperty(strings.ToLower(property.Name), value, len(property.Values) == 1)
		}
	}
	for paragraph := range prose(p.Body) {
		p.readParagraph(paragraph)
	}
	return p.Note
}

type parser struct {
	Note
	seen map[string]bool
}

// isNew reports whether a name of some sort is worth keeping, and has not been kept yet.
func (p *parser) isNew(sort, name string) bool {
	key := sort + strings.ToLower(name)
	if name == "" || len(name) > maxName || len(p.seen) >= maxEntries || p.seen[key] {
		return false
	}
	p.seen[key] = true
	return true
}

func (p *parser) readProperty(name, value string, alone bool) {
	switch name {
	case "tags", "tag":
		for tag := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == ' ' }) {
			p.addTag(strings.TrimPrefix(tag, "#"))
		}
	case "aliases", "alias":
		aliases := []string{value}
		if alone && !strings.HasPrefix(value, "[[") { // older notes part them with commas
			aliases = append(aliases, strings.Split(value, ",")...)
		}
		for _, alias := range aliases {
			if alias = strings.TrimSpace(alias); p.isNew("alias ", alias) {
				p.Aliases = append(p.Aliases, alias)
			}
		}
	default:
		for _, rest := range strings.Split(value, "[[")[1:] {
			if inner, _, closed := strings.Cut(rest, "]]"); closed {
				p.addLink(ParseWikilink(inner))
			}
		}
	}
}

func (p *parser) addTag(tag string) {
	if tag = strings.Trim(tag, "/"); strings.Trim(tag, "0123456789") != "" && p.isNew("tag ", tag) {
		p.Tags = append(p.Tags, tag)
	}
}

func (p *parser) addLink(link Link) {
	if p.isNew("link ", link.Target) {
		p.Links = append(p.Links, link)
	}
}

// frontMatter splits a text into its properties and its body. Front matter that
// is not valid YAML stays in the body.
func frontMatter(text string) (properties []Property, body string) {
	var start, end int
	for line := range strings.Lines(text[:min(len(text), maxFrontMatter)]) {
		rule := strings.TrimRight(strings.TrimPrefix(line, "\uFEFF"), " \t\r\n")
		if start == 0 && rule != "---" {
			break
		}
		if start == 0 {
			start = len(line)
		} else if rule == "---" || rule == "..." {
			if properties, ok := parseProperties(text[start:end]); ok {
				return properties, text[end+len(line):]
			}
			break
		}
		end += len(line)
	}
	return nil, text
}

func parseProperties(source string) (properties []Property, ok bool) {
	var root yaml.Node // a node leaves YAML's own aliases unexpanded
	if yaml.Unmarshal([]byte(source), &root) != nil {
		return nil, false
	}
	if len(root.Content) == 0 {
		return nil, true
	}
	if root.Content[0].Kind != yaml.MappingNode {
		return nil, false
	}
	for pair := range slices.Chunk(root.Content[0].Content, 2) {
		properties = append(properties, Property{pair[0].Value, values(pair[1])})
	}
	return properties, true
}

// values flattens a property's value.
func values(node *yaml.Node) (all []string) {
	switch {
	case node.Kind == yaml.ScalarNode && node.Tag != "!!null":
		return []string{node.Value}
	case node.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			all = append(all, pair[0].Value+": "+strings.Join(values(pair[1]), ", "))
		}
	case len(node.Content) == 1 && node.Content[0].Kind == yaml.SequenceNode && node.Style == yaml.FlowStyle:
		// YAML reads a wikilink that has no quotes as a list in a list.
		return []string{"[[" + strings.Join(values(node.Content[0]), ", ") + "]]"}
	default:
		for _, item := range node.Content {
			all = append(all, values(item)...)
		}
	}
	return all
}
