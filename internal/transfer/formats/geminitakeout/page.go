package geminitakeout

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/extract"
	"mycelium/internal/transfer/formats/internal/textfile"
	"mycelium/internal/transfer/importer"
)

// maxStyles is more than the style sheet that comes before a page's first record.
const maxStyles = 512 << 10

var firstHeader = regexp.MustCompile(`(?s)^header-cell[^<>{}]*>(.{0,400}?)</div>`)

func isPage(s *importer.Sample) bool {
	if !s.Final || s.IsMarkdown() || !extract.IsHTML(s.Opening) && !s.StartsWith("<div") {
		return false
	}
	opening, _ := io.ReadAll(io.LimitReader(s.Preview(), maxStyles)) // a fault is met again when the file is read
	if !bytes.Contains(opening, []byte("outer-cell")) {
		return false
	}
	for at := 0; ; at++ {
		next := bytes.Index(opening[at:], []byte("header-cell"))
		if next < 0 {
			return false
		}
		at += next
		if header := firstHeader.FindSubmatch(opening[at:min(at+1024, len(opening))]); header != nil &&
			productName.Match(header[1]) {
			return true
		}
	}
}

// card is the markup of one record: its header, its first content cell, and the rest.
type card struct {
	parts [3]bytes.Buffer
	part  int
	depth int // how many divs are open in the header or the content cell
}

const (
	restPart = iota
	headerPart
	contentPart
)

var errLongCard = memory.Errorf(memory.TooLarge,
	"has a record that is over the limit of %s", memory.Size(textfile.MaxRecord))

func eachPageActivity(r io.Reader, out *importer.Output, use func(string, *activity) error) error {
	tokens := html.NewTokenizer(r)
	tokens.SetMaxBuf(textfile.MaxRecord)
	var current *card
	for number := 0; ; {
		kind := tokens.Next()
		raw := slices.Clone(tokens.Raw()) // reading a tag changes it
		var classes []string
		isDiv := false
		if kind == html.StartTagToken || kind == html.EndTagToken {
			tag := tokens.Token()
			isDiv, classes = tag.Data == "div", strings.Fields(attribute(tag, "class"))
		}
		if kind == html.ErrorToken || isDiv && slices.Contains(classes, "outer-cell") {
			if err := current.finish(fmt.Sprintf("record %d", number), out, use); err != nil {
				return err
			}
			current = &card{}
			number++
		}
		switch err := tokens.Err(); {
		case kind == html.ErrorToken && errors.Is(err, io.EOF):
			return nil
		case kind == html.ErrorToken:
			return err
		case current == nil:
		case current.parts[current.part].Len() > textfile.MaxRecord:
			return errLongCard
		default:
			current.add(raw, isDiv && kind == html.StartTagToken, isDiv && kind == html.EndTagToken, classes)
		}
	}
}

func attribute(tag html.Token, name string) string {
	for _, a := range tag.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// add puts a token in the part that it belongs to. Opens and closes say whether it is a div's tag.
func (c *card) add(raw []byte, opens, closes bool, classes []string) {
	switch {
	case c.part == restPart && opens && slices.Contains(classes, "header-cell"):
		c.part, c.depth = headerPart, 1
		return
	case c.part == restPart && opens && slices.Contains(classes, "content-cell") && c.parts[contentPart].Len() == 0:
		c.part, c.depth = contentPart, 1
		return
	case opens:
		c.depth++
	case closes:
		if c.depth--; c.depth == 0 {
			c.part = restPart
		}
	}
	c.parts[c.part].Write(raw)
}

func (c *card) finish(place string, out *importer.Output, use func(string, *activity) error) error {
	if c == nil {
		return nil
	}
	if c.part != restPart || c.parts[contentPart].Len() == 0 {
		out.Lose(place, importer.Explain(io.ErrUnexpectedEOF))
		return nil
	}
	content, ok := out.ValidText(place, c.parts[contentPart].Bytes())
	if !ok {
		return nil
	}
	a := activityIn(content, out)
	a.product = c.parts[headerPart].String()
	a.conversation = cmp.Or(conversationIn(c.parts[restPart].String()), a.conversation)
	return use(place, a)
}

var (
	replyStart = regexp.MustCompile(`(?i)<(?:p|h[1-6]|ul|ol|pre|table|div|hr|blockquote)[\s/>]`)
	lineBreak  = regexp.MustCompile(`(?i)<br\s*/?>`)
	anyTag     = regexp.MustCompile(`<[^>]*>`)
	// Lines between a prompt and its date tell of files.
	fileLine  = regexp.MustCompile(`^\s*-(?:\s|\x{a0}|&nbsp;)*<a [^>]*>([^<]*)</a>\s*$`)
	fileCount = regexp.MustCompile(`^\s*(?:Attached \d+ files?|\d+ generated (?:image|video)s?|Audio included)\.?\s*$`)
)

// activityIn splits a content cell. Lines of the prompt come first, then the date, and then the reply.
func activityIn(content string, out *importer.Output) *activity {
	a, opening := &activity{}, content
	if start := replyStart.FindStringIndex(content); start != nil {
		opening, a.reply = content[:start[0]], content[start[0]:]
	}
	lines := lineBreak.Split(opening, -1)
	// A prompt can hold dates too, so the search runs backwards.
	for i, line := range slices.Backward(lines) {
		if at, fault, isDate := pageTime(lineText(line), out); isDate && i > 0 {
			a.time, a.badTime = at, fault
			lines, a.reply = lines[:i], strings.Join(lines[i+1:], "<br>")+a.reply
			break
		}
	}
	if strings.TrimSpace(lineBreak.ReplaceAllString(a.reply, "")) == "" {
		a.reply = ""
	}
	var prompt []string
	for i, line := range lines {
		if file := fileLine.FindStringSubmatch(line); file != nil && i > 0 {
			a.files = append(a.files, html.UnescapeString(file[1]))
		} else if i == 0 || !fileCount.MatchString(line) {
			prompt = append(prompt, lineText(line))
		}
	}
	a.title = strings.TrimSpace(strings.Join(prompt, "\n"))
	if title, text, _ := strings.Cut(strings.ReplaceAll(a.title, "\u00a0", " "), "\n"); otherDeed.MatchString(title) {
		a.title, a.canvas = title, text
	}
	// Only a link counts: the person may have pasted the address of another conversation.
	a.conversation = conversationIn(anyTag.FindString(lines[0]))
	return a
}

func lineText(markup string) string { return html.UnescapeString(anyTag.ReplaceAllString(markup, "")) }
