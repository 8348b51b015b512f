package toolset

import (
	"fmt"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
)

// pathArg names an existing document.
type pathArg struct {
	Path string `arg:"path,required" doc:"The document's path, such as notes/travel."`
}

func (a pathArg) find(r *vault.Reader) (vault.Handle, error) {
	if h, ok := r.DocumentAt(a.Path); ok {
		return h, nil
	}
	h, err := r.Find(memory.Ref{Kind: memory.KindDocument, ID: a.Path})
	if invalid := memory.CheckPath("path", a.Path); err != nil && invalid != nil {
		return h, invalid
	}
	return h, err
}

type saveDocumentArgs struct {
	pathArg
	Content string `arg:"content,present" doc:"The whole text, usually Markdown."`
	Title   string `arg:"title" doc:"Default: the stored title, or the path's last segment."`
	Summary string `arg:"summary" doc:"A line for listings. Default: the stored summary, or the opening."`
	Folder  string `arg:"folder" limit:"name" doc:"A label to file it under."`
	Canvas  string `arg:"canvas" limit:"name" doc:"A label for the canvas it belongs to."`
	sensitiveArg
}

func (s *set) saveDocument() *tool.Tool {
	return writing(s, tool.Spec{
		Name:  "saveDocument",
		Title: "Save a document",
		Description: "Create or replace a document: notes, plans, drafts, anything longer than a fact. The path is its identity; saving again makes a new revision and keeps the old one. " +
			"Send the whole text, so read it with getDocument first. To add a dated entry without reading it, use updateDocument.",
		Effect: tool.Effect{Idempotent: true},
	}, func(w *vault.Writer, args saveDocumentArgs) (string, error) {
		return s.save(w, "Saved", memory.Document{
			Path: args.Path, Content: args.Content, Title: strings.TrimSpace(args.Title), Summary: strings.TrimSpace(args.Summary),
			Folder: args.Folder, Canvas: args.Canvas,
		}, args.Sensitive)
	})
}

func (s *set) save(w *vault.Writer, verb string, d memory.Document, sensitive *bool) (string, error) {
	meant := spelledBy(&w.Reader, d.Path)
	h, err := w.SaveDocument(d)
	if err != nil {
		return "", err
	}
	text := fmt.Sprintf("%s %s, revision %d.", verb, d.Ref(), w.Document(h).Revision) + meant
	if sensitive != nil {
		published := w.Publication(h).Visibility != memory.Private
		w.Mark(h, vault.MarkChange{Sensitive: sensitive})
		text += when(*sensitive, " It is sensitive"+when(published, ", and no longer published")+".")
	}
	switch p := w.Publication(h); p.Visibility {
	case memory.Public:
		text += " It is published, so this revision is now live at " + s.pageURL(p) + "."
	case memory.ByLink:
		text += " It is published by link, so this revision is now live for anyone who has one."
	case memory.Private:
	}
	return text, nil
}

// spelledBy warns of a new path that is another document's ref. A read takes
// either spelling, so a caller may well expect a save to do the same.
func spelledBy(r *vault.Reader, path string) string {
	if _, exists := r.DocumentAt(path); exists {
		return ""
	}
	other, err := r.Find(memory.Ref{Kind: memory.KindDocument, ID: path})
	if err != nil {
		return ""
	}
	ref := r.Ref(other)
	return fmt.Sprintf(" This is a new document, since a path is taken literally. To change %s instead, pass the path %q.", ref, ref.ID)
}

type updateDocumentArgs struct {
	pathArg
	Entry      string `arg:"entry,required" doc:"The text to add."`
	EntryType  string `arg:"entryType,required" enum:"observation,shift,note,wondering" doc:"What kind of entry it is; shift marks a change from before."`
	Confidence string `arg:"confidence,required" enum:"low,medium,provisional" doc:"How far to trust it."`
}

func (s *set) updateDocument() *tool.Tool {
	return writing(s, tool.Spec{
		Name:  "updateDocument",
		Title: "Add an entry to a document",
		Description: "Append one dated entry to a running document, such as a log or a set of observations, creating the document if needed. " +
			"The rest of it is untouched. To rewrite a document, use saveDocument.",
	}, func(w *vault.Writer, args updateDocumentArgs) (string, error) {
		d := memory.Document{Path: args.Path}
		if h, ok := w.DocumentAt(args.Path); ok {
			d.Content = withBlankLine(w.Document(h).Content)
		}
		d.Content += fmt.Sprintf("[%s] [%s] [%s] %s", day(w.Now), args.EntryType, args.Confidence, args.Entry)
		return s.save(w, "Added the entry to", d, nil)
	})
}

// withBlankLine returns text ending in a blank line, unless it is empty.
func withBlankLine(text string) string {
	for text != "" && !strings.HasSuffix(text, "\n\n") {
		text += "\n"
	}
	return text
}

type getDocumentArgs struct {
	pathArg
	offsetArg
}

func (s *set) getDocument() *tool.Tool {
	return reading(s, tool.Spec{
		Name:  "getDocument",
		Title: "Read a document",
		Description: "Read a document's current text, exactly as stored, under one title line. A long one comes in parts: follow offset to the end before you save any change. " +
			"Find paths with listDocuments or searchMindscape; read earlier revisions with getItem.",
	}, func(r *vault.Reader, args getDocumentArgs) (string, error) {
		h, err := args.find(r)
		if err != nil {
			return "", err
		}
		d := r.Document(h)
		title := "# " + reply.Short(d.Title, titleSize) + " " + d.Ref().String() + notes(markNotes(d.Marks)) + "\n\n"
		part, err := reply.PartOf(d.Content, args.Offset, reply.Budget-len(title))
		return title + part.String(), err
	})
}

type listDocumentsArgs struct {
	Category string `arg:"category" limit:"name" doc:"Only documents whose path starts with this."`
	pageArg
}

func (s *set) listDocuments() *tool.Tool {
	return reading(s, tool.Spec{
		Name:        "listDocuments",
		Title:       "List documents",
		Description: "List documents with their titles and summaries, most recently changed first. Read one with getDocument; to find one by its content, use searchMindscape.",
	}, func(r *vault.Reader, args listDocumentsArgs) (string, error) {
		documents := r.Documents(strings.TrimLeft(args.Category, "/ "))
		if len(documents) == 0 {
			return "No documents" + when(args.Category != "", " under that category") + ". Create one with saveDocument.", nil
		}
		list := reply.Of(documents, func(h vault.Handle) reply.Line {
			e := entryOf(r, h)
			// Browsing is not asking for a sensitive document's words.
			e.text = when(!e.marks.Sensitive, e.text)
			return e.line(briefSize)
		})
		return fmt.Sprintf("# %s\n%s\n\n%s", count(len(documents), "document"), zoneNote(r.Now), list.Page(args.Page, listPageSize, reply.Budget)), nil
	})
}
