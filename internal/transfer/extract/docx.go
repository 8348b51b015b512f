package extract

import (
	"context"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"strconv"
	"strings"
)

// wordParts lists the files of a DOCX that hold words, by the start of their
// names, with the heading under which those words are given.
var wordParts = []struct{ prefix, heading string }{
	{"word/document", ""},
	{"word/footnotes", "Footnotes"},
	{"word/endnotes", "Endnotes"},
	{"word/comments.", "Comments"},
	{"word/header", "Page header"},
	{"word/footer", "Page footer"},
}

func isWordBody(name string) bool { return isWordPart(name, wordParts[0].prefix) }

func isWordPart(name, prefix string) bool {
	return strings.HasPrefix(name, prefix) && strings.HasSuffix(name, ".xml")
}

func readDOCX(ctx context.Context, data []byte) (Document, error) {
	archive, err := openArchive(ctx, data)
	if err != nil {
		return Document{}, err
	}
	levels, err := headingLevels(archive)
	if err != nil {
		return Document{}, err
	}
	var all writer
	for _, part := range wordParts {
		seen := map[string]bool{"": true} // The sections of a document often repeat one header.
		for _, name := range archive.names {
			if !isWordPart(name, part.prefix) {
				continue
			}
			text := wordText{levels: levels}
			if err := archive.read(name, text.read); err != nil {
				return Document{}, err
			}
			if seen[text.String()] {
				continue
			}
			if seen[text.String()] = true; part.heading != "" {
				all.heading(2)
				all.words(part.heading)
			}
			all.separate(paragraphBreak)
			all.lines(text.String())
		}
	}
	return Document{Text: all.String()}, nil
}

// headingLevels maps the ids of heading styles to their levels. Word
// translates a style's id, but keeps its name in English.
func headingLevels(archive *archive) (map[string]int, error) {
	type value struct {
		Val string `xml:"val,attr"`
	}
	var sheet struct {
		Styles []struct {
			ID      string `xml:"styleId,attr"`
			Name    value  `xml:"name"`
			Outline value  `xml:"pPr>outlineLvl"`
		} `xml:"style"`
	}
	if err := archive.decode("word/styles.xml", &sheet); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	levels := map[string]int{"Title": 1, "Heading1": 1, "Heading2": 2, "Heading3": 3}
	for _, style := range sheet.Styles {
		if number, ok := strings.CutPrefix(strings.ToLower(style.Name.Val), "heading "); ok {
			levels[style.ID], _ = strconv.Atoi(number) // Anything but a number gives 0, which is no heading.
		} else if level := outlineLevel(style.Outline.Val); level > 0 {
			levels[style.ID] = level
		}
	}
	return levels, nil
}

// outlineLevel turns Word's outline level, where 0 is the top and 9 is body text, into a heading's level or 0.
func outlineLevel(value string) int {
	if level, err := strconv.Atoi(value); err == nil && level < 9 {
		return level + 1
	}
	return 0
}

// A wordText gathers the text of one part of a DOCX, with its tracked changes accepted.
type wordText struct {
	writer
	levels  map[string]int
	inText  bool
	cells   int // How many cells of tables are open.
	skipped int // How many elements are open whose content is left out.
}

func (w *wordText) read(r io.Reader) error {
	decoder := newXMLDecoder(r)
	for !w.full() {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if isLeftOut(token.Name) {
				w.skipped++
			} else if w.skipped == 0 {
				w.open(token)
			}
		case xml.EndElement:
			if isLeftOut(token.Name) {
				w.skipped--
			} else if w.skipped == 0 {
				w.close(token.Name.Local)
			}
		case xml.CharData:
			if w.inText {
				w.words(string(token))
			}
		}
	}
	return errTooMuchText
}

// isLeftOut names the elements that hold a second copy of a text box, deleted or moved text, or former styles.
func isLeftOut(name xml.Name) bool {
	return name.Local == "Fallback" || name.Local == "del" || name.Local == "moveFrom" || name.Local == "pPrChange"
}

func (w *wordText) open(element xml.StartElement) {
	var value string
	for _, a := range element.Attr {
		if a.Name.Local == "val" {
			value = a.Value
		}
	}
	switch name := element.Name.Local; name {
	case "t":
		w.inText = true
	case "tab", "ptab", "txbxContent":
		w.words(" ")
	case "br", "cr":
		w.newline()
	case "noBreakHyphen":
		w.words("-")
	case "tc":
		w.cells++
		w.cell()
	case "pStyle", "outlineLvl":
		level := w.levels[value]
		if name == "outlineLvl" {
			level = outlineLevel(value)
		}
		if level > 0 && w.cells == 0 {
			w.heading(level)
		}
	case "numPr":
		if w.marker == "" {
			w.marker = "- "
		}
	}
}

func (w *wordText) close(name string) {
	switch name {
	case "t":
		w.inText = false
	case "p":
		if w.marker = ""; w.cells > 0 {
			w.words(" ")
		} else {
			w.separate(paragraphBreak)
		}
	case "tc":
		w.cells--
	case "tr":
		w.separate(lineBreak)
	case "tbl":
		w.separate(paragraphBreak)
	}
}
