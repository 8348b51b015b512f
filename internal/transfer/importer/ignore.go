package importer

import (
	"bytes"
	"errors"
	"io"
	"path"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"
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

// exportName matches the names that exports give their JSON files and shards.
var exportName = regexp.MustCompile(`(?i)^(?:conversations(?:-\d+)?|message_\d+|result)\.json$`)

// jsonDamage says what is wrong with a JSON file that breaks before any format
// could know it, or returns "". Such a file may have been part of the export.
func (s *Sample) jsonDamage() string {
	named := exportName.MatchString(path.Base(s.path))
	switch cut := errors.Is(s.jsonErr, io.ErrUnexpectedEOF); {
	case named && len(bytes.Trim(s.Opening, "\x00")) == 0:
		return "is empty; download the export again"
	case !s.HasExtension(".json", ".jsonl", ".ndjson") || s.jsonErr == nil || cut && !s.complete:
		return ""
	case cut && s.HasExtension(".jsonl") && bytes.Count(s.Opening, []byte("\n")) == 0:
		return "" // a log whose first line is being written
	case !cut && !named && s.isRelaxedJSON():
		return ""
	}
	return Explain(s.jsonErr)
}

// isRelaxedJSON reports whether the sample's fault is a comment or a last comma, as files of settings have.
func (s *Sample) isRelaxedJSON() bool {
	fault, ok := errors.AsType[*jsontext.SyntacticError](s.jsonErr)
	if !ok || fault.ByteOffset >= int64(len(s.Opening)) {
		return false
	}
	rest := bytes.TrimLeft(s.Opening[fault.ByteOffset:], ","+whiteSpace)
	return len(rest) > 0 && bytes.ContainsAny(rest[:1], "/]}")
}

// findOnSecondLine reports whether a JSON export begins on the sample's second line.
func (formats Formats) findOnSecondLine(s *Sample) bool {
	_, rest, _ := bytes.Cut(s.Opening, []byte("\n"))
	inner := newSample(s.Input, rest)
	inner.Final = true
	return inner.IsJSON() && formats.find(inner) != nil
}
