// Package contacts imports address books (vcf). Each card becomes an entity.
package contacts

import (
	"cmp"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/contentline"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Formats reads vCard 2.1, 3.0 and 4.0.
var Formats = importer.Formats{{
	Name: "vcf", About: "contacts as vcf", Read: read,
	Recognise: func(s *importer.Sample) bool { return contentline.Opens(s, "VCARD") },
}}

// A contact is one card.
type contact struct {
	memory.Entity
	place string
	// reach holds the mail addresses and phone numbers, which tell people of one name apart.
	reach []string
}

func read(in *importer.Input, out *importer.Output) error {
	var contacts []*contact
	err := contentline.EachBlock(in, out, func(card *contentline.Block) {
		switch c := newContact(card); {
		case card.Name != "VCARD":
		case strings.EqualFold(cmp.Or(card.Text("KIND"), card.Text("X-ADDRESSBOOKSERVER-KIND")), "group"):
			out.LeaveOut("groups of contacts")
		case c.Name == "":
			out.Skip(card.Place, "is a card without a name, an address or a number")
		default:
			contacts = append(contacts, c)
		}
	})
	if err != nil {
		return err
	}
	separateNamesakes(contacts)
	for _, c := range contacts {
		if err := out.Entity(c.place, c.Entity); err != nil {
			return err
		}
	}
	return nil
}

func newContact(card *contentline.Block) *contact {
	c := &contact{place: card.Place, Entity: memory.Entity{Type: "person", Summary: summary(card)}}
	for _, p := range append(card.All("EMAIL"), card.All("TEL")...) {
		if value := valueOf(p); value != "" {
			c.reach = append(c.reach, value)
		}
	}
	// N is family; given; middle; prefix; suffix.
	n := append(card.First("N").Parts(), "", "", "")
	personal, company := join(" ", n[1], n[2], n[0]), card.First("ORG").Parts()[0]
	c.Name = words.ShortName(cmp.Or(append([]string{card.Text("FN"), personal, company}, c.reach...)...))
	if company != "" && c.Name == company && personal == "" || strings.EqualFold(card.Text("KIND"), "org") ||
		strings.EqualFold(card.Text("X-ABSHOWAS"), "company") {
		c.Type = "org"
	}
	for _, alias := range append(card.First("NICKNAME").List(), join(" ", n[1], n[0])) {
		if alias = words.ShortName(alias); alias != "" && alias != c.Name {
			c.Aliases = append(c.Aliases, alias)
		}
	}
	return c
}

// separateNamesakes keeps the vault, which knows an entity by its name, from
// merging two people. Cards of one name are one person if they share an address
// or a number. If not, each person's name gets one of theirs added.
func separateNamesakes(contacts []*contact) {
	type detail struct{ name, reach string }
	owners := map[detail]string{} // What is added to the name of the person who has the detail.
	people := map[string]int{}    // How many people have each name.
	taken := map[string]bool{}
	additions := make([]string, len(contacts))
	for i, c := range contacts {
		name := strings.ToLower(c.Name)
		for _, reach := range c.reach {
			additions[i] = cmp.Or(additions[i], owners[detail{name, words.Keyword(reach)}])
		}
		if additions[i] == "" && len(c.reach) > 0 {
			additions[i] = c.reach[0]
			people[name]++
		}
		taken[name] = true
		for _, reach := range c.reach {
			owners[detail{name, words.Keyword(reach)}] = additions[i]
		}
	}
	for i, c := range contacts {
		// An alias that is another card's name would draw that card into this one.
		c.Aliases = slices.DeleteFunc(c.Aliases, func(alias string) bool { return taken[strings.ToLower(alias)] })
		if people[strings.ToLower(c.Name)] > 1 && additions[i] != "" {
			c.Name = words.ShortName(c.Name + " (" + additions[i] + ")")
		}
	}
}

// join joins the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, words.IsBlank), separator)
}
