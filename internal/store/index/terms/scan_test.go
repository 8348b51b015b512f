package terms

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func termsOf(text string) string {
	var found []string
	new(Scanner).Scan(text, func(t Token) { found = append(found, t.Term) })
	return strings.Join(found, " ")
}

// Stored indexes hold these terms, so a change here needs a migration.
func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		"Sarah's cats, SARAH’S dogs'":  "sarah cat sarah dog",
		"I don't think they've bought": "i dont think they buy",
		"children went running":        "child go run",
		"Café cafe\u0301 ＣＡＦＥ":         "cafe cafe cafe",
		"Straße Łódź İstanbul":         "strass lodz istanbul",
		"soft\u00adware":               "softwar",
		"DEC-0054":                     "dec 0054 dec-0054",
		"atomic_write_json":            "atom write atomic-write json write-json",
		"@scope/pkg":                   "scope pkg scope-pkg",
		"2026.4.10":                    "2026 4 2026-4 10 4-10",
		"getContext":                   "getcontext get context",
		"C++ and C#":                   "c c++ and c c#",
		"l'hôtel":                      "l hotel l-hotel",
		"图书馆":                          "图 书 图书 馆 书馆",
		"用Go写":                         "用 go 写",
		"ｶﾞｽ":                          "ガ ス ガス",
		"\u1112\u1161\u11ab국":          "한 국 한국",
		"แมว":                          "แ ม แม ว มว",
		"घर।":                          "घ र घर",
		"Книги КНИГА новый":            "книг книг нов",
		"كِتَاب":                       "كتاب",
		"🎉❤️":                          "🎉 ❤",
		`" * ( ) - …`:                  "",
		strings.Repeat("x", 500):       strings.Repeat("x", 64),
	} {
		if got := termsOf(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, seed := range []string{
		"It's aB_c’t 图\u0301ｶﾞ", "\xff\xe2a'\xcc", "\u0301\u200d'", "ﷺ ㍿ ½", "ก" + strings.Repeat("\u0e48", 80),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		new(Scanner).Scan(text, func(token Token) {
			if token.Term == "" || token.Term[0] < ' ' || !utf8.ValidString(token.Term) ||
				token.Start < 0 || token.Start >= token.End || token.End > len(text) {
				t.Errorf("bad token %+v", token)
			}
		})
	})
}

func TestASieveLosesNoTokenOfItsTerm(t *testing.T) {
	text := "Dying skies, LYING ties; I'm eyeing getContext's DEC-0054 and C++, atomic_write, ba\u0308r don't Straße 图书"
	for form := range irregularForms {
		text += " " + form
	}
	tokens := func(only *Sieve) map[string][]Token {
		byTerm := map[string][]Token{}
		(&Scanner{Only: only}).Scan(text, func(token Token) {
			token.Spelling = 0
			byTerm[token.Term] = append(byTerm[token.Term], token)
		})
		return byTerm
	}
	for term, want := range tokens(nil) {
		var sieve Sieve
		sieve.Add(term)
		if got := tokens(&sieve); !slices.Equal(got[term], want) || got[""] == nil {
			t.Errorf("%q has the tokens %v, want %v; %d words were passed over", term, got[term], want, len(got[""]))
		}
	}
}
