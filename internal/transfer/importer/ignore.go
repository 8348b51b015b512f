package importer

import (
	"bytes"
	"errors"
	"io"
)

// Reasons for ignoring a file that say nothing about what went wrong.
const (
	notText     = "is an image or other binary file"
	unknownText = "is text in no known format " +
		"(a note's name ends in .md or .txt; a CSV needs a header such as timestamp,author,content)"
	unknownJSON   = "is JSON in no known export format"
	programFolder = "is a hidden folder or a program's own; name it to import it"
	webPage       = "is a web page; import the export's JSON (in Telegram, choose JSON as the format when exporting)"
)

const otherArchive = "is an archive other than a zip; unpack it and import the folder"

// whyIgnored says why no format recognises the sample.
func (formats Formats) whyIgnored(s *Sample) string {
	for _, f := range formats {
		if f.Advise != nil && f.Advise(s) != "" {
			return f.Advise(s)
		}
	}
	switch {
	case len(s.Opening) == 0:
		return "is empty"
	case s.StartsWith("\x1f\x8b", "7z\xbc\xaf", "Rar!\x1a"):
		return otherArchive
	case !s.IsText(), bytes.HasPrefix(s.Head, []byte{0}) && !s.IsJSON():
		return notText
	case s.StartsWith("<!DOCTYPE html", "<!doctype html", "<html"):
		return webPage
	case !s.IsJSON() && formats.findOnSecondLine(s):
		return "has a title, a comment or a code fence before its JSON; remove it"
	case !s.IsJSON():
		return unknownText
	case s.StartsWith("[") && string(bytes.Trim(s.Opening[1:], whiteSpace)) == "]":
		return "is an empty list: it holds no conversations"
	case s.complete && errors.Is(s.jsonErr, io.ErrUnexpectedEOF):
		return "is JSON that is cut short"
	case s.jsonErr == nil, errors.Is(s.jsonErr, io.ErrUnexpectedEOF):
		return unknownJSON
	case len(s.Fields) == 0:
		return unknownText
	}
	return Explain(s.jsonErr)
}

// findOnSecondLine reports whether a JSON export begins on the sample's second line.
func (formats Formats) findOnSecondLine(s *Sample) bool {
	_, rest, _ := bytes.Cut(s.Opening, []byte("\n"))
	inner := newSample(s.Input, rest)
	inner.Final = true
	return inner.IsJSON() && formats.find(inner) != nil
}
