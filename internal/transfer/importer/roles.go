package importer

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"mycelium/internal/memory"
)

// NameKey returns the form in which people's names are compared. It ignores
// letter case, Unicode form, the kind and amount of space, invisible marks,
// the style of an apostrophe or hyphen, and the "~" that WhatsApp puts before
// a name that is not among the contacts.
func NameKey(name string) string {
	name = strings.Map(func(r rune) rune {
		switch {
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
			return -1
		case unicode.Is(unicode.Pd, r):
			return '-'
		case r == '’':
			return '\''
		}
		return r
	}, norm.NFKC.String(cases.Fold().String(norm.NFKC.String(name))))
	return strings.TrimLeft(strings.Join(strings.Fields(name), " "), "~ ")
}

// RoleOf gives a speaker in a chat between people their role: [memory.RoleUser]
// if any of their names is [Options.Me], and [memory.RoleOther] if none is.
// A format that marks the owner's messages itself need not ask about those.
func (o *Output) RoleOf(names ...string) string {
	if me := NameKey(o.Options.Me); me != "" {
		for _, name := range names {
			if NameKey(name) == me {
				o.foundMe = true
				return memory.RoleUser
			}
		}
	}
	o.others++
	return memory.RoleOther
}

// noteMissingOwner says so if the name that was given as the owner's matched nobody.
func (o *Output) noteMissingOwner() {
	if o.Options.Me != "" && o.others > 0 && !o.foundMe {
		o.Note("", "has no message from the name given as --me; spell it as the file does")
	}
}
