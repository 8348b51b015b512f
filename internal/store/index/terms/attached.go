package terms

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Arabic and Hebrew write "the", "and" and short prepositions as part of the next word.
const (
	arabicArticles = "ال وال بال كال فال لل ولل فلل وبال فبال وكال"
	arabicLetters  = "و ب ل ف ك وب ول"
	hebrewArticles = "ה וה שה מה כשה ומה ושה"
	hebrewLetters  = "ו ב ל כ מ ש וב ול וכ ומ וש שב של שמ כש"
)

// AttachedForms returns the other ways in which an Arabic or Hebrew term may be
// written: without what is attached to its front, and with each thing that can
// be. It returns nil for any other term.
func AttachedForms(term string) []string {
	var articles, letters []string
	switch first, _ := utf8.DecodeRuneInString(term); {
	case !unicode.IsLetter(first):
		return nil
	case unicode.Is(unicode.Arabic, first):
		articles, letters = strings.Fields(arabicArticles), strings.Fields(arabicLetters)
	case unicode.Is(unicode.Hebrew, first):
		articles, letters = strings.Fields(hebrewArticles), strings.Fields(hebrewLetters)
	default:
		return nil
	}
	// A word's own first letter may look attached, so enough of it must be left to tell it from others.
	bases := []string{term}
	detach := func(prefixes []string, leastLeft int) {
		for _, prefix := range prefixes {
			if base, ok := strings.CutPrefix(term, prefix); ok && utf8.RuneCountInString(base) >= leastLeft {
				bases = append(bases, base)
			}
		}
	}
	detach(articles, 3)
	detach(letters, 4)
	var forms []string
	for _, base := range bases {
		prefixes := slices.Concat([]string{""}, articles)
		if utf8.RuneCountInString(base) >= 3 {
			prefixes = append(prefixes, letters...)
		}
		for _, prefix := range prefixes {
			if form := prefix + base; form != term && !slices.Contains(forms, form) {
				forms = append(forms, form)
			}
		}
	}
	return forms
}
