package tokenizer

import (
	"strings"
	"unicode"
)

// An addedToken, such as [SEP], is one token wherever a text spells it out.
type addedToken struct {
	ID         int32  `json:"id"`
	Content    string `json:"content"`
	SingleWord bool   `json:"single_word"`
	StripLeft  bool   `json:"lstrip"`
	StripRight bool   `json:"rstrip"`
	Normalized bool   `json:"normalized"`
}

// addedTokens lists tokens by their first byte.
type addedTokens [256][]addedToken

func (a *addedTokens) add(token addedToken) {
	if token.Content != "" {
		a[token.Content[0]] = append(a[token.Content[0]], token)
	}
}

// around appends the added tokens in text, leftmost and longest first, and has
// rest append the ids of what lies between them.
func (a *addedTokens) around(ids []int32, text string, rest func([]int32, string) []int32) []int32 {
	for i := 0; i < len(text); i++ {
		var found addedToken
		for _, token := range a[text[i]] {
			if len(token.Content) > len(found.Content) && strings.HasPrefix(text[i:], token.Content) {
				found = token
			}
		}
		if found.Content == "" {
			continue
		}
		before, after := text[:i], text[i+len(found.Content):]
		if found.StripLeft {
			before = strings.TrimRightFunc(before, unicode.IsSpace)
		}
		if found.StripRight {
			after = strings.TrimLeftFunc(after, unicode.IsSpace)
		}
		ids, text, i = append(rest(ids, before), found.ID), after, -1
	}
	return rest(ids, text)
}
