package service

import (
	"context"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// DocumentText is what a form can write of a document.
type DocumentText struct {
	Title   string `arg:"title"`
	Summary string `arg:"summary"`
	Content string `arg:"content,present"`
}

func (t DocumentText) at(path string) memory.Document {
	return memory.Document{
		Path: path, Title: strings.TrimSpace(t.Title), Summary: strings.TrimSpace(t.Summary), Content: t.Content,
	}
}

// AddDocumentArgs are the arguments of [Service.AddDocument].
type AddDocumentArgs struct {
	PathArg
	DocumentText
	SensitiveArg
}

// AddDocument stores a document, unless its path is taken.
func (s *Service) AddDocument(ctx context.Context, args AddDocumentArgs) (memory.Ref, error) {
	path := strings.Trim(args.Path, "/ ")
	return write(ctx, s, func(w *vault.Writer) (memory.Ref, error) {
		if h, exists := w.Lookup(memory.KindDocument, path); exists {
			return memory.Ref{}, existsAlready(&w.Reader, h, "there is a document at that path already; choose another")
		}
		h, err := w.SaveDocument(args.at(path))
		if err != nil {
			return memory.Ref{}, err
		}
		return mark(w, h, vault.MarkChange{Sensitive: args.Sensitive}).Ref, nil
	})
}

// EditDocumentArgs are the arguments of [Service.EditDocument].
type EditDocumentArgs struct {
	Opened
	DocumentText
}

// EditDocument saves a new revision of a document.
func (s *Service) EditDocument(ctx context.Context, args EditDocumentArgs) (memory.Ref, error) {
	return s.editDocument(ctx, args.Opened, func(*vault.Reader, vault.Handle) (DocumentText, error) {
		return args.DocumentText, nil
	})
}

// RevertDocumentArgs are the arguments of [Service.RevertDocument].
type RevertDocumentArgs struct {
	Opened
	Revision int `arg:"revision,required"`
}

// RevertDocument is [Service.RestoreRevision] for a document that must not have changed.
func (s *Service) RevertDocument(ctx context.Context, args RevertDocumentArgs) (memory.Ref, error) {
	return s.editDocument(ctx, args.Opened, func(r *vault.Reader, h vault.Handle) (DocumentText, error) {
		old, err := r.DocumentRevision(h, args.Revision)
		return DocumentText{Content: old.Content}, err
	})
}

func (s *Service) editDocument(ctx context.Context, opened Opened,
	edit func(*vault.Reader, vault.Handle) (DocumentText, error),
) (memory.Ref, error) {
	return write(ctx, s, func(w *vault.Writer) (memory.Ref, error) {
		h, err := opened.find(&w.Reader, memory.KindDocument)
		if err != nil {
			return memory.Ref{}, err
		}
		text, err := edit(&w.Reader, h)
		if err == nil {
			_, err = w.SaveDocument(text.at(w.Ref(h).ID))
		}
		return w.Ref(h), err
	})
}

// AddMindFile is [Service.WriteMindFile] for a name that must be free.
func (s *Service) AddMindFile(ctx context.Context, args WriteMindFileArgs) (memory.Ref, error) {
	if err := args.check(false); err != nil {
		return memory.Ref{}, err
	}
	return write(ctx, s, func(w *vault.Writer) (memory.Ref, error) {
		if h, exists := w.Lookup(memory.KindMindFile, args.Filename); exists {
			return memory.Ref{}, existsAlready(&w.Reader, h, "there is a note with that name already; choose another")
		}
		return memory.Ref{Kind: memory.KindMindFile, ID: args.Filename}, w.WriteMindFile(args.Filename, args.Content)
	})
}

// ReplaceMindFileArgs are the arguments of [Service.ReplaceMindFile].
type ReplaceMindFileArgs struct {
	Opened
	Content string `arg:"content,present"`
}

// ReplaceMindFile gives a mind file a new text, after taking the day's snapshot.
func (s *Service) ReplaceMindFile(ctx context.Context, args ReplaceMindFileArgs) (Snapshot, error) {
	return write(ctx, s, func(w *vault.Writer) (Snapshot, error) {
		h, err := args.find(&w.Reader, memory.KindMindFile)
		if err != nil {
			return Snapshot{}, err
		}
		file := FilenameArg{w.Ref(h).ID}
		if err := file.check(false); err != nil {
			return Snapshot{}, err
		}
		return replaceMindFile(w, file.Filename, args.Content)
	})
}
