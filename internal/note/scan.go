package note

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// prose yields the paragraphs of a text that are not blocks of code.
func prose(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var start, end int // of the paragraph so far
		fence, inList := "", false
		for line := range strings.Lines(text) {
			bare := strings.TrimLeft(line, " \t>")
			indented := strings.HasPrefix(line, "    ") || line[0] == '\t'
			isProse := false
			switch opening := fenceOf(bare); {
			case fence != "":
				if strings.HasPrefix(opening, fence) && strings.TrimSpace(bare) == opening {
					fence = ""
				}
			case strings.TrimSpace(bare) == "", indented && start == end && !inList:
			case opening != "":
				fence = opening
			default:
				item := afterBullet(bare)
				inList = len(item) < len(bare) || inList && (indented || line[0] == ' ' || start < end)
				fence = fenceOf(item)
				isProse = fence == ""
			}
			if !isProse {
				if start < end && !yield(text[start:end]) {
					return
				}
				start = end + len(line)
			}
			end += len(line)
		}
		if start < end {
			yield(text[start:end])
		}
	}
}

// fenceOf returns the code fence that a line starts with, if any.
func fenceOf(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	rest := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(rest, "`") { // it is inline code
		return ""
	}
	return line[:len(line)-len(rest)]
}

// afterBullet returns a line without the marker that makes it an item of a list.
func afterBullet(line string) string {
	rest, markers := strings.TrimLeft(line, "0123456789"), "-*+"
	if len(rest) < len(line) {
		markers = ".)"
	}
	if len(rest) > 1 && strings.Contains(markers, rest[:1]) && (rest[1] == ' ' || rest[1] == '\t') {
		return rest[2:]
	}
	return line
}

// readParagraph finds the links and tags that are outside inline code.
func (p *parser) readParagraph(text string) {
	var lastRun map[int]int
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '`':
			if lastRun == nil {
				lastRun = lastRuns(text)
			}
			i = endOfCode(text, i, lastRun) - 1
		case '[':
			if inner, ok := enclosed(text[i:], "[[", "]]"); ok && !strings.Contains(inner, "[[") {
				p.addLink(ParseWikilink(inner))
				i += len(inner) + len("[[]]") - 1
			}
		case ']':
			if inner, ok := destination(text[i:]); ok {
				if link, local := ParseMarkdownLink(inner); local {
					p.addLink(link)
				}
				i += len(inner) + len("]()") - 1
			}
		case '#':
			if before, _ := utf8.DecodeLastRuneInString(text[:i]); i == 0 || unicode.IsSpace(before) {
				rest := strings.TrimLeftFunc(text[i+1:], inTag)
				p.addTag(text[i+1 : len(text)-len(rest)])
			}
		}
	}
}

func inTag(r rune) bool {
	return r == '_' || r == '-' || r == '/' || unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.So)
}

// enclosed returns what stands on one line between an opening at the start of text and its closing.
func enclosed(text, opening, closing string) (inner string, ok bool) {
	if text, ok = strings.CutPrefix(text, opening); ok {
		inner, _, ok = strings.Cut(text[:min(len(text), maxName)], closing)
	}
	return inner, ok && !strings.Contains(inner, "\n")
}

// destination returns what stands in the parentheses of a Markdown link, which may hold pairs of its own.
func destination(text string) (inner string, ok bool) {
	if text, ok = strings.CutPrefix(text, "]("); !ok {
		return "", false
	}
	depth := 0
	for i := 0; i < min(len(text), maxName) && text[i] != '\n' && !strings.HasPrefix(text[i:], "]("); i++ {
		switch text[i] {
		case '(':
			depth++
		case ')':
			if depth--; depth < 0 {
				return text[:i], true
			}
		}
	}
	return "", false
}

// runs yields the start and length of each run of backticks from an offset on.
func runs(text string, from int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for {
			i := strings.IndexByte(text[from:], '`')
			if i < 0 {
				return
			}
			start := from + i
			if from = len(text) - len(strings.TrimLeft(text[start:], "`")); !yield(start, from-start) {
				return
			}
		}
	}
}

// lastRuns says where the last run of backticks of each length starts.
func lastRuns(text string) map[int]int {
	last := map[int]int{}
	for start, length := range runs(text, 0) {
		last[length] = start
	}
	return last
}

// endOfCode returns the end of the inline code that opens at i, or of its backticks if nothing closes them.
func endOfCode(text string, i int, lastRun map[int]int) int {
	opened := len(text) - len(strings.TrimLeft(text[i:], "`"))
	if lastRun[opened-i] >= opened {
		for start, length := range runs(text, opened) {
			if length == opened-i {
				return start + length
			}
		}
	}
	return opened
}
