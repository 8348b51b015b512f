package markdown

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// A block after "---" is front matter if its first line, past blank ones and
// comments, could hold a key. Otherwise the dashes are a rule.
const (
	yamlBlock = `---[ \t]*\r?\n([ \t]*(#.*)?\r?\n)*([\w-]+:|.*:([ \t\r]|$))(?s:.*?)\n(---|\.\.\.)`
	tomlBlock = `\+\+\+[ \t]*\r?\n(?s:.*?)\n\+\+\+`
)

var frontMatter = regexp.MustCompile(`(?m)\A\s*(` + yamlBlock + `|` + tomlBlock + `)[ \t]*(\r?\n|\z)`)

var commentStart = regexp.MustCompile(`%%|<!--`)

// withoutPrivateParts drops what an author expects no reader to see: front matter,
// Obsidian's %% comments %% and HTML's. One of Obsidian's that is never closed runs to
// the end. Inside code, no comment opens.
func withoutPrivateParts(content string) string {
	content = withoutFrontMatter(strings.TrimPrefix(content, "\ufeff"))
	if !commentStart.MatchString(content) {
		return content
	}
	var kept strings.Builder
	rest, code := content, codeIn(content)
	lastEnd := len(content) - strings.LastIndex(content, "-->") // counted from the end, which stays in place
	for parses := 1; ; {
		at := commentStart.FindStringIndex(rest)
		if at == nil {
			return withoutFrontMatter(kept.String() + rest)
		}
		mark, after := rest[at[0]:at[1]], rest[at[1]:]
		kept.WriteString(rest[:at[0]])
		if code(len(content)-len(after)-len(mark)) || mark == "<!--" && len(after) < lastEnd {
			kept.WriteString(mark)
			rest = after
			continue
		}
		if mark == "<!--" {
			mark = "-->"
		}
		var note string
		note, rest, _ = strings.Cut(after, mark)
		// A fence or a backtick inside a comment must not make the next comment look like code.
		if strings.ContainsAny(note, "`~") {
			content, code = kept.String()+rest, func(int) bool { return false }
			if parses++; parses <= maxParses {
				code = codeIn(content)
			}
		}
	}
}

// maxParses bounds how often one document is parsed in search of its code.
const maxParses = 4

func withoutFrontMatter(content string) string { return content[len(frontMatter.FindString(content)):] }

// codeIn returns a test of whether a byte of content lies in fenced or inline
// code. For a document too costly to parse, none does.
func codeIn(content string) func(offset int) bool {
	var edges []int // starts and ends, in turn
	_ = parsed(engine(), content, nil, func(document ast.Node, _ []byte) error {
		return ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
			if text, ok := n.(*ast.Text); ok && entering && n.Parent().Kind() == ast.KindCodeSpan {
				edges = append(edges, text.Segment.Start, text.Segment.Stop)
			} else if entering && n.Kind() == ast.KindFencedCodeBlock && n.Lines().Len() > 0 {
				edges = append(edges, n.Lines().At(0).Start, n.Lines().At(n.Lines().Len()-1).Stop)
			}
			return ast.WalkContinue, nil
		})
	})
	slices.Sort(edges)
	return func(offset int) bool {
		passed, _ := slices.BinarySearch(edges, offset+1)
		return passed%2 == 1
	}
}
