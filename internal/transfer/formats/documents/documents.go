// Package documents imports PDF, DOCX, HTML and EPUB files, each as one document of its words.
package documents

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/extract"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Formats must be tried after any export that is written as HTML.
var Formats = importer.Formats{
	format(extract.PDF, "PDF, DOCX, HTML and EPUB documents"),
	format(extract.DOCX, ""),
	format(extract.EPUB, ""),
	format(extract.HTML, ""),
}

func format(kind extract.Kind, about string) importer.Format {
	return importer.Format{
		Name: string(kind), About: about, NamedByPath: true,
		Recognise: func(s *importer.Sample) bool { return kindOf(s) == kind },
		Read:      func(in *importer.Input, out *importer.Output) error { return read(kind, in, out) },
	}
}

func kindOf(s *importer.Sample) extract.Kind {
	switch {
	case s.Zip != nil:
		return extract.KindOfZip(s.Zip)
	case extract.IsPDF(s.Head), s.HasExtension(".pdf") && bytes.Contains(s.Head, []byte("%PDF-")):
		return extract.PDF
	case !s.Final || s.IsMarkdown() || isExportAsPage(s):
		return ""
	case extract.IsHTML(s.Opening), s.HasExtension(".html", ".htm", ".xhtml") && len(s.Opening) > 0 && s.IsText():
		return extract.HTML // A page need not open with its <html> tag, and then its name tells.
	}
	return ""
}

// isExportAsPage spots a chat history that was exported as HTML, and a download
// that gave a web page. As a document it would have no speakers and no dates.
// Left unrecognised, it gets the advice to export JSON.
func isExportAsPage(s *importer.Sample) bool {
	head := string(s.Opening[:min(len(s.Opening), 4<<10)])
	marks := []string{"<title>ChatGPT Data Export<", "var jsonData = [", "<title>Exported Data<", "<title>My Activity"}
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(head, mark) }) ||
		strings.Contains(filepath.ToSlash(s.Name), "/messages/inbox/") ||
		s.HasExtension(".json", ".jsonl", ".zip", ".csv")
}

func read(kind extract.Kind, in *importer.Input, out *importer.Output) error {
	content := in.Bytes
	if kind == extract.HTML {
		content = in.Text
	}
	data, err := extract.Load(content(), in.Size)
	if err != nil {
		out.Lose("", importer.Explain(err))
		return nil
	}
	d, err := extract.Read(in.Context(), kind, data)
	switch {
	case errors.Is(err, extract.ErrNoText):
		out.Skip("", err.Error())
		return nil
	case err != nil:
		out.Lose("", importer.Explain(err))
		return nil
	case d.Gaps() != "":
		out.Note("", d.Gaps())
	}
	_, err = out.Document("", memory.Document{
		Path: in.DocumentPath(), Title: cmp.Or(words.ShortName(d.Title), in.DocumentTitle()),
		Content: d.Text, Updated: in.Modified,
	})
	return err
}
