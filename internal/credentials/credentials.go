// Package credentials finds API keys, tokens, private keys and passwords in
// text, so that they can be hidden before the text is shown.
//
// The search is one pass over the text and uses no regular expressions. It
// knows four shapes: a token with its issuer's prefix, a private key block, a
// password in a URL, and a random value that follows a name such as api_key.
package credentials

import "strings"

// Marker is what Mask leaves in place of a credential.
const Marker = "[hidden credential]"

// A Span is the secret part of a credential, as the bytes text[Start:End].
type Span struct{ Start, End int }

// lookahead is the most that is read to judge one candidate. It keeps the
// search linear on text that is full of near misses.
const lookahead = 256

// Find returns the credentials in text, in order and without overlaps.
func Find(text string) []Span {
	var found []Span
	prefixes := prefixIndex()
	for i := 0; i < len(text); {
		var span Span
		next := i + 1
		switch c := text[i]; {
		case is(c, alphanumeric):
			if i > 0 && text[i-1] == '\\' && (c == 'n' || c == 'r' || c == 't') {
				span = prefixes.tokenAt(text, next) // A line break in JSON also ends a word.
			}
			if span.End == 0 {
				span = prefixes.tokenAt(text, i)
			}
			next = skip(text, i, alphanumeric)
			if span.End == 0 && i > 0 && text[i:next] == "is" {
				span = namedValue(text, i, next)
			}
		case c == ':' && strings.HasPrefix(text[i:], "://"):
			span = urlPassword(text, i+len("://"))
		case c == ':' || c == '=':
			span = namedValue(text, i, next)
		case c == '-':
			span = privateKey(text, i)
		}
		if span.End > 0 {
			found, next = append(found, span), span.End
		}
		i = next
	}
	return found
}

// Mask replaces each credential with Marker. It allocates nothing when there is none.
func Mask(text string) string { return MaskNamed("", text) }

// MaskNamed is Mask for a value that is stored apart from its name, such as "wifi password".
func MaskNamed(name, text string) string {
	return replace(name, text, func(Span) string { return Marker })
}

// Blank replaces each byte of each credential with an asterisk, so that
// offsets into text also hold for the result.
func Blank(text string) string { return BlankNamed("", text) }

// BlankNamed is to Blank as MaskNamed is to Mask.
func BlankNamed(name, text string) string {
	return replace(name, text, func(s Span) string { return strings.Repeat("*", s.End-s.Start) })
}

// findNamed is Find, but also judges the start of text as the value of name.
func findNamed(name, text string) []Span {
	spans := Find(text)
	if name == "" {
		return spans
	}
	value := namedValue(name+text, len(name), len(name))
	if value.End == 0 {
		return spans
	}
	value.Start, value.End = value.Start-len(name), value.End-len(name)
	if len(spans) > 0 && spans[0].Start < value.End { // It is known by its own shape.
		return spans
	}
	return append([]Span{value}, spans...)
}

func replace(name, text string, with func(Span) string) string {
	spans := findNamed(name, text)
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	done := 0
	for _, span := range spans {
		out.WriteString(text[done:span.Start])
		out.WriteString(with(span))
		done = span.End
	}
	out.WriteString(text[done:])
	return out.String()
}
