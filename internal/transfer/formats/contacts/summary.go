package contacts

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mycelium/internal/transfer/formats/internal/contentline"
	"mycelium/internal/transfer/formats/internal/words"
)

// captions lists the properties that a summary gives, in its order.
var captions = [][2]string{
	{"NICKNAME", "Nickname"}, {"ORG", "Organisation"}, {"TITLE", "Title"}, {"ROLE", "Role"},
	{"EMAIL", "Email"}, {"TEL", "Phone"}, {"ADR", "Address"}, {"URL", "Web"}, {"IMPP", "Chat"},
	{"X-SOCIALPROFILE", "Profile"}, {"BDAY", "Birthday"}, {"ANNIVERSARY", "Anniversary"},
	{"X-ANNIVERSARY", "Anniversary"}, {"X-ABDATE", "Date"}, {"RELATED", "Related"}, {"X-ABRELATEDNAMES", "Related"},
	{"X-SPOUSE", "Spouse"}, {"CATEGORIES", "Groups"}, {"NOTE", "Note"},
}

// summary gives a card's details, one to a line, such as "Phone (cell): 555 0100".
func summary(card *contentline.Block) string {
	labels := map[string]string{}
	for _, p := range card.All("X-ABLABEL") {
		labels[p.Group] = strings.TrimSuffix(strings.TrimPrefix(p.Text(), "_$!<"), ">!$_")
	}
	delete(labels, "")
	var lines []string
	for _, caption := range captions {
		for _, p := range card.All(caption[0]) {
			value, heading := valueOf(p), caption[1]
			if label := words.OneLine(cmp.Or(labels[p.Group], kinds(p))); label != "" {
				heading += " (" + label + ")"
			}
			if value != "" {
				lines = append(lines, heading+": "+value)
			}
		}
	}
	return strings.Join(lines, "\n")
}

// kinds returns the types of a property that mean something to a person, such as "home".
func kinds(p contentline.Property) string {
	types := strings.Split(strings.ToLower(p.Parameter("TYPE")), ",")
	return join(", ", slices.DeleteFunc(types, func(t string) bool {
		return slices.Contains([]string{"internet", "pref", "voice", "quoted-printable", "8bit"}, t)
	})...)
}

func valueOf(p contentline.Property) string {
	switch p.Name {
	case "ADR", "ORG":
		return cmp.Or(strings.ReplaceAll(join(", ", p.Parts()...), "\n", ", "), words.OneLine(p.Parameter("LABEL")))
	case "NICKNAME", "CATEGORIES":
		return join(", ", p.List()...)
	case "TEL", "EMAIL":
		return words.OneLine(strings.TrimPrefix(strings.TrimPrefix(p.Text(), "tel:"), "mailto:"))
	case "BDAY", "ANNIVERSARY", "X-ANNIVERSARY", "X-ABDATE":
		return date(p.Text())
	}
	return p.Text()
}

// date spells a date as 1980-03-22, or as 22 March if it has no year.
func date(text string) string {
	const unknownYear = 1604 // Apple's Contacts writes this year for none.
	digits, _, _ := strings.Cut(strings.ReplaceAll(text, "-", ""), "T")
	if strings.HasPrefix(text, "--") {
		digits = "1604" + digits
	}
	day, err := time.Parse("20060102", digits)
	switch {
	case err != nil:
		return text
	case day.Year() == unknownYear:
		return day.Format("2 January")
	}
	return day.Format(time.DateOnly)
}
