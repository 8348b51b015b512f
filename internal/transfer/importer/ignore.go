package importer

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/memory"
)

// Reasons for ignoring a file that say nothing about what went wrong.
const (
	notText       = "is an image or other binary file"
	unknownText   = "is text in no known format (a note's name ends in .md or .txt; a CSV needs a header such as timestamp,author,content)"
	unknownJSON   = "is JSON in no known export format"
	programFolder = "is a hidden folder or a program's own; name it to import it"
	webPage       = "is a web page; import the export's JSON (in Telegram, choose JSON as the format when exporting)"
)

// describe says why the sample is not an export.
func (s *sample) describe() string {
	switch {
	case len(s.text) == 0:
		return "is empty"
	case s.opens("\x1f\x8b", "7z\xbc\xaf", "Rar!\x1a"):
		return "is an archive other than a zip; unpack it and import the folder"
	case !isText(s.text):
		return notText
	case s.opens("<!DOCTYPE html", "<!doctype html", "<html"):
		return webPage
	case !s.isJSON() && s.wrapsExport():
		return "has a title, a comment or a code fence before its JSON; remove it"
	case s.opens("<") && bytes.Contains(s.text, []byte("<ClinicalDocument")):
		return "is a clinical document, not Apple Health's export.xml"
	case !s.isJSON():
		return unknownText
	case s.deepest > memory.MaxDepth:
		return explain(errTooDeep)
	case s.opens("[") && string(bytes.Trim(s.text[1:], jsonSpace)) == "]":
		return "is an empty list: it holds no conversations"
	case s.fields["data_files/*/export_url"]:
		return "only lists the zips of a Claude.ai export; download them from its links and import those"
	case s.fields["conversations/*/mapping"] || s.fields["conversations/*/chat_messages"]:
		return `wraps its conversations in another object; keep only the list under "conversations"`
	case s.whole && s.depth > 0:
		return "is JSON that is cut short"
	case len(s.fields) == 0 && !jsontext.Value(s.text).IsValid():
		return unknownText
	}
	return unknownJSON
}

// wrapsExport reports whether an export begins on the second line.
func (s *sample) wrapsExport() bool {
	_, rest, _ := bytes.Cut(s.text, []byte("\n"))
	inner := newSample(rest)
	inner.settled = true
	return inner.isJSON() && inner.format() != nil
}
