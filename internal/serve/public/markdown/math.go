package markdown

import (
	"bytes"
	"html"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// maxSpan is how far, in bytes, the end of an inline formula or a wikilink is looked for.
const maxSpan = 2000

// formula shows a formula as it was written, until the page's script sets it.
func formula(written, tex string, display bool) string {
	attributes := ` class="math"`
	if display {
		attributes = ` class="math display" tabindex="0"`
	}
	return "<span" + attributes + ` data-math="` + html.EscapeString(tex) + `">` +
		html.EscapeString(written) + "</span>"
}

// delimiters lists the marks around a formula. The first two set it on a line of its own.
var delimiters = [][2]string{{"$$", "$$"}, {`\[`, `\]`}, {`\(`, `\)`}, {"$", "$"}}

// mathParser reads a formula that lies within one line.
type mathParser struct{}

func (mathParser) Trigger() []byte { return []byte{'$', '\\'} }

func (mathParser) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	pc.IsInLinkLabel() // which checks the time limit
	line, _ := block.PeekLine()
	for i, marks := range delimiters {
		rest, opens := bytes.CutPrefix(line[:min(len(line), maxSpan)], []byte(marks[0]))
		if !opens {
			continue
		}
		tex, after, closes := bytes.Cut(rest, []byte(marks[1]))
		// A price is no formula, and nor is an escaped bracket such as \[1\] or \[sic\].
		if !closes || len(bytes.TrimSpace(tex)) == 0 || bytes.ContainsRune(tex, '`') ||
			marks[0] == "$" && !betweenDollars(block.PrecendingCharacter(), tex, after) ||
			marks[0] == `\[` && !bytes.ContainsAny(tex, `\=^_+<>`) {
			return nil
		}
		length := len(marks[0]) + len(tex) + len(marks[1])
		block.Advance(length)
		return &rendered{html: formula(string(line[:length]), string(tex), i < 2)}
	}
	return nil
}

// betweenDollars reports whether single dollar signs enclose a formula. They must hug
// it and stand clear of other words, which rules out "$5 to $10" and "$HOME/$USER".
func betweenDollars(before rune, tex, after []byte) bool {
	next, _ := utf8.DecodeRune(after)
	return len(bytes.TrimSpace(tex)) == len(tex) && !isASCIIWord(before) && !isASCIIWord(next) &&
		!bytes.ContainsAny(tex[len(tex)-1:], `\/(:-`)
}

func isASCIIWord(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// timesParser keeps the stars of 2*3*5 and a*b*c, which Markdown would take for emphasis.
type timesParser struct{}

func (timesParser) Trigger() []byte { return []byte{'*'} }

func (timesParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, segment := block.PeekLine()
	stars, before := len(line)-len(bytes.TrimLeft(line, "*")), block.PrecendingCharacter()
	next, _ := utf8.DecodeRune(line[stars:])
	if !isASCIIWord(before) || !isASCIIWord(next) || stars > 1 && !unicode.IsDigit(next) {
		return nil
	}
	block.Advance(stars)
	return ast.NewTextSegment(segment.WithStop(segment.Start + stars))
}

// mathBlock is a formula that opens a line and ends on a later one.
type mathBlock struct {
	ast.BaseBlock
	marks  [2]string
	text   []byte // with its marks
	closed bool
}

var kindMathBlock = ast.NewNodeKind("MathBlock")

func (*mathBlock) Kind() ast.NodeKind { return kindMathBlock }

func (*mathBlock) IsRaw() bool { return true }

func (n *mathBlock) Dump(source []byte, level int) { ast.DumpHelper(n, source, level, nil, nil) }

func (n *mathBlock) render([]byte) string {
	written := string(bytes.TrimSpace(n.text))
	if !n.closed {
		return Verbatim(written)
	}
	return "<p>" + formula(written, written[len(n.marks[0]):len(written)-len(n.marks[1])], true) + "</p>\n"
}

type mathBlockParser struct{}

func (mathBlockParser) Trigger() []byte { return []byte{'$', '\\'} }

func (mathBlockParser) Open(_ ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	for _, marks := range delimiters[:2] {
		rest, opens := bytes.CutPrefix(bytes.TrimSpace(line), []byte(marks[0]))
		if opens && !bytes.Contains(rest, []byte(marks[1])) && (len(rest) == 0 || bytes.Contains(rest, []byte(`\`))) {
			reader.AdvanceToEOL()
			return &mathBlock{marks: marks, text: bytes.Clone(line)}, parser.NoChildren
		}
	}
	return nil, parser.NoChildren
}

// Continue ends an unclosed formula at a blank line, which TeX does not allow in one.
func (mathBlockParser) Continue(node ast.Node, reader text.Reader, _ parser.Context) parser.State {
	n := node.(*mathBlock)
	line, _ := reader.PeekLine()
	if n.closed || len(bytes.TrimSpace(line)) == 0 {
		return parser.Close
	}
	n.text, n.closed = append(n.text, line...), bytes.HasSuffix(bytes.TrimSpace(line), []byte(n.marks[1]))
	reader.AdvanceToEOL()
	return parser.Continue | parser.NoChildren
}

func (mathBlockParser) Close(ast.Node, text.Reader, parser.Context) {}

func (mathBlockParser) CanInterruptParagraph() bool { return true }

func (mathBlockParser) CanAcceptIndentedLine() bool { return false }
