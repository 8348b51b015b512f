package wishes

// This file tells what a person typed from what they pasted or quoted.

import (
	"strings"
	"unicode"
)

const (
	maxTurn = 32 << 10 // bytes; a longer turn is mostly pasted
	// maxProse is how much a person is taken to type in one turn, apart from code.
	maxProse = 2500
	// shortProse is the length up to which every paragraph is taken for typed.
	// Of a longer turn, only the first is.
	shortProse = 600
)

// ownSentences returns the sentences of a turn that show no sign of being code, pasted or quoted.
func ownSentences(turn string) (own []string) {
	r := english()
	lines, size := proseLines(turn)
	if size > maxProse {
		return nil
	}
	listing := false // the person has announced their own wishes
	quoted := quotation{}
	for i, line := range lines {
		if line == "" && i > 0 && size > shortProse && !listing {
			break
		}
		for _, sentence := range sentencesOf(strings.TrimLeft(line, "-*•0123456789.) \t")) {
			open := quoted.blank(sentence)
			if intro, introduces := introduction(open); introduces {
				if !r.ownIntro.MatchString(plain(intro)) && !hasCue(intro) {
					return own
				}
				listing = true
			}
			if open == sentence || hasCue(open) && open[0] == sentence[0] && !r.reported.MatchString(plain(open)) {
				own = append(own, sentence)
			}
		}
	}
	return own
}

// holdsAText reports whether a turn hands over a text to work on, or sets up a role.
func holdsAText(turn string) bool {
	lines, _ := proseLines(turn)
	return english().aboutText.MatchString(plain(strings.Join(lines, "\n")))
}

// proseLines returns the lines that are not code or a block quotation, and their size.
// Markup, or a rule across the page, ends them: what follows was put in by a program, or pasted.
func proseLines(turn string) (lines []string, size int) {
	turn, fenced := strings.ReplaceAll(strings.ToValidUTF8(turn, " "), "’", "'"), false
	for line := range strings.Lines(strings.TrimSpace(turn)) {
		bare := strings.TrimSpace(line)
		switch {
		case strings.Count(bare, "```")%2 == 1, strings.HasPrefix(bare, "~~~"), strings.Count(bare, `"""`)%2 == 1:
			fenced = !fenced
		case fenced, strings.HasPrefix(line, "    "), line[0] == '\t':
		case strings.HasPrefix(bare, "<"), strings.HasPrefix(bare, "---"), strings.HasPrefix(bare, "==="):
			return lines, size
		case bare != "" && (strings.Contains(">#/[{|", bare[:1]) || strings.Contains(";{}", bare[len(bare)-1:])):
		default:
			lines, size = append(lines, bare), size+len(bare)
		}
	}
	return lines, size
}

// sentencesOf splits a line after each full stop, question mark and exclamation mark that a space follows.
func sentencesOf(line string) (sentences []string) {
	start := 0
	for i := 1; i < len(line); i++ {
		abbreviated := i >= 4 && (line[i-3] == '.' || line[i-4:i] == "etc." || line[i-3:i] == "vs.")
		if line[i] == ' ' && strings.Contains(".?!", line[i-1:i]) && !abbreviated {
			sentences, start = append(sentences, strings.TrimSpace(line[start:i])), i
		}
	}
	if rest := strings.TrimSpace(line[start:]); rest != "" {
		sentences = append(sentences, rest)
	}
	return sentences
}

// introduction returns the words before a colon that introduces something.
func introduction(sentence string) (intro string, ok bool) {
	intro, _, ok = strings.Cut(sentence+" ", ": ")
	return intro, ok
}

// quotation follows quotation marks from one sentence to the next.
type quotation struct{ closing rune }

// blank replaces what a sentence has in quotation marks or backticks with spaces.
func (q *quotation) blank(sentence string) string {
	var b strings.Builder
	last := ' '
	for i, r := range sentence {
		inside := q.closing != 0
		switch next := sentence[i+1:]; {
		case inside && r == '\'' && next != "" && unicode.IsLetter(rune(next[0])): // an apostrophe
		case inside && (r == q.closing || q.closing == '“' && r == '”'):
			q.closing = 0
		case inside:
		case r == '"' || r == '`' || r == '\'' && !unicode.IsLetter(last) && !unicode.IsDigit(last):
			q.closing = r
		case r == '“' || r == '„':
			q.closing = '“'
		case r == '«':
			q.closing = '»'
		case r == '‘':
			q.closing = '\''
		}
		if last = r; inside || q.closing != 0 {
			r = ' '
		}
		b.WriteRune(r)
	}
	return b.String()
}
