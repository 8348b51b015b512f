package service

import (
	"context"
	"fmt"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// PathArg names a document.
type PathArg struct {
	Path string `arg:"path,required" doc:"The document's path, such as notes/travel."`
}

func (a PathArg) find(r *vault.Reader) (vault.Handle, error) {
	if h, ok := r.Lookup(memory.KindDocument, a.Path); ok {
		return h, nil
	}
	h, err := r.Find(memory.Ref{Kind: memory.KindDocument, ID: a.Path})
	if invalid := memory.CheckPath("path", a.Path); err != nil && invalid != nil {
		return h, invalid
	}
	return h, err
}

// SaveDocumentArgs are the arguments of [Service.SaveDocument].
type SaveDocumentArgs struct {
	PathArg
	Content string `arg:"content,present" doc:"The whole text, usually Markdown."`
	Title   string `arg:"title" doc:"Default: the stored title, or the path's last segment."`
	Summary string `arg:"summary" doc:"A line for listings. Default: the stored summary, or the opening."`
	Folder  string `arg:"folder" limit:"name" doc:"A label to file it under."`
	Canvas  string `arg:"canvas" limit:"name" doc:"A label for the canvas it belongs to."`
	SensitiveArg
	BaseRevision *int `arg:"baseRevision" doc:"The revision that your text is based on, or 0 for a new document. The save is refused if it has changed since. Default: the revision that you last read or wrote."`
}

// SavedDocument is the result of saving a document.
type SavedDocument struct {
	Marked
	Revision    int
	Publication memory.Publication
	// Namesake is set if the path is new, but is a name of this other document,
	// or how a ref spells it. A read takes those, so a caller may expect a save to.
	Namesake memory.Ref
}

// SaveDocument creates or replaces a document, unless that would overwrite a
// change that the caller has not seen.
func (s *Service) SaveDocument(ctx context.Context, args SaveDocumentArgs) (SavedDocument, error) {
	return s.saveDocument(ctx, args.Path, args.Sensitive,
		func(_ *vault.Reader, current memory.Document, seen *int) (memory.Document, error) {
			base := args.BaseRevision
			if base == nil {
				base = seen
			}
			d := memory.Document{
				Path: args.Path, Content: args.Content, Folder: args.Folder, Canvas: args.Canvas,
				Title: strings.TrimSpace(args.Title), Summary: strings.TrimSpace(args.Summary),
			}
			switch {
			case base == nil, *base == current.Revision, current.Revision > 0 && current.Content == d.Content:
				return d, nil
			case current.Revision == 0:
				return d, memory.Errorf(memory.Conflict,
					"the document has been forgotten since you read it, so nothing was saved. "+
						"To make a new one at that path, pass baseRevision 0")
			case *base == 0:
				return d, memory.Errorf(memory.Conflict,
					"a document with that path exists already, so nothing was saved; "+
						"choose another path, or read it first")
			}
			return d, memory.Errorf(memory.Conflict,
				"the document has changed since you read it: it is at revision %d, not %d, "+
					"so nothing was saved. Read it again, and make your change to that text", current.Revision, *base)
		})
}

// RestoreArgs are the arguments of [Service.RestoreRevision].
type RestoreArgs struct {
	PathArg
	Revision int `arg:"revision,required" doc:"The number of the revision to bring back. getItem lists them."`
}

// RestoreRevision saves an earlier revision's text as a new revision, so that nothing is lost.
func (s *Service) RestoreRevision(ctx context.Context, args RestoreArgs) (SavedDocument, error) {
	return s.saveDocument(ctx, args.Path, nil,
		func(r *vault.Reader, _ memory.Document, _ *int) (memory.Document, error) {
			h, err := args.find(r)
			if err != nil {
				return memory.Document{}, err
			}
			old, err := r.DocumentRevision(h, args.Revision)
			return memory.Document{Path: old.Path, Content: old.Content}, err
		})
}

// AppendArgs are the arguments of [Service.AppendToDocument].
type AppendArgs struct {
	PathArg
	Entry      string `arg:"entry,required" doc:"The text to add."`
	EntryType  string `arg:"entryType,required" enum:"observation,shift,note,wondering" doc:"What kind of entry it is; shift marks a change from before."`
	Confidence string `arg:"confidence,required" enum:"low,medium,provisional" doc:"How far to trust it."`
}

// AppendToDocument adds a dated entry to a document, which it creates if needed.
func (s *Service) AppendToDocument(ctx context.Context, args AppendArgs) (SavedDocument, error) {
	entry := fmt.Sprintf("[%s] [%s] [%s] %s", s.Vault.Now().Format(time.DateOnly), args.EntryType,
		args.Confidence, args.Entry)
	return s.saveDocument(ctx, args.Path, nil,
		func(_ *vault.Reader, current memory.Document, _ *int) (memory.Document, error) {
			return memory.Document{Path: args.Path, Content: withBlankLine(current.Content) + entry}, nil
		})
}

// saveDocument stores what edit makes of the document at path, whose revision is 0
// if there is none. seen is the revision that this connection last read or wrote.
func (s *Service) saveDocument(ctx context.Context, path string, sensitive *bool,
	edit func(r *vault.Reader, current memory.Document, seen *int) (memory.Document, error),
) (SavedDocument, error) {
	undo := func() {}
	saved, err := write(ctx, s, func(w *vault.Writer) (saved SavedDocument, err error) {
		var current memory.Document
		if h, exists := w.Lookup(memory.KindDocument, path); exists {
			current = w.Document(h)
		} else if other, err := w.FindDocument(path); err == nil {
			saved.Namesake = w.Ref(other)
		}
		seen := s.seen.of(w.Viewer(), path)
		d, err := edit(&w.Reader, current, seen)
		if err != nil {
			return saved, err
		}
		h, err := w.SaveDocument(d)
		if err != nil {
			return saved, err
		}
		saved.Marked = mark(w, h, vault.MarkChange{Sensitive: sensitive})
		stored := w.Document(h)
		saved.Revision, saved.Publication = stored.Revision, w.Publication(h)
		// Adding to a text does not show the caller what others have changed in it.
		appended := current.Content != "" && strings.HasPrefix(d.Content, withBlankLine(current.Content))
		if seen == nil || *seen == current.Revision || !appended {
			undo = s.seen.note(w.Viewer(), stored)
		}
		return saved, nil
	})
	if err != nil {
		undo()
	}
	return saved, err
}

// withBlankLine returns text ending in a blank line, unless it is empty.
func withBlankLine(text string) string {
	for text != "" && !strings.HasSuffix(text, "\n\n") {
		text += "\n"
	}
	return text
}

// DocumentArgs are the arguments of [Service.Document].
type DocumentArgs struct {
	PathArg
	OffsetArg
}

// Document reads a document for editing, as [vault.Reader.ForEditing] says.
func (s *Service) Document(r *vault.Reader, args DocumentArgs) (memory.Document, error) {
	h, err := args.find(r)
	if memory.CodeOf(err) == memory.NotFound {
		h, err = r.FindDocument(args.Path)
	}
	if memory.CodeOf(err) == memory.NotFound { // the caller may now save one, while another does too
		s.seen.note(r.Viewer(), memory.Document{Path: args.Path})
	}
	if err != nil {
		return memory.Document{}, err
	}
	d := r.Document(h)
	// A later part may be of a later revision than the first was.
	if args.Offset == 0 || s.seen.of(r.Viewer(), d.Path) == nil {
		s.seen.note(r.Viewer(), d)
	}
	d.Title, d.Summary, d.Content = r.ForEditing(d.Title), r.ForEditing(d.Summary), r.ForEditing(d.Content)
	return d, nil
}

// DocumentsArgs are the arguments of [Documents].
type DocumentsArgs struct {
	Category string `arg:"category" limit:"name" doc:"Only documents whose path starts with this."`
	Tag      string `arg:"tag" limit:"name" doc:"Only documents with this #tag, or one nested under it."`
	PageArg
	AskArg
}

// Documents lists documents, most recently changed first.
func Documents(r *vault.Reader, args DocumentsArgs) memory.Listing {
	r = r.Asking(args.IncludeSensitive)
	prefix := strings.TrimLeft(args.Category, "/ ")
	if args.Tag != "" {
		return r.Listing(r.TaggedDocuments(prefix, args.Tag))
	}
	return r.Listing(r.Documents(prefix))
}
