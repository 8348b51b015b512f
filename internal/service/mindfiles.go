package service

import (
	"context"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// MindFileError is a failure of an operation on a mind file. Tools give its
// fields as JSON; elsewhere it reads as its cause.
type MindFileError struct {
	// Name is a fixed word for the failure, such as file-not-found.
	Name  string
	Cause *memory.Error
	// Count says how often a passage occurs, and Files which files there are.
	Count int
	Files []string
}

func (e *MindFileError) Error() string { return e.Cause.Message }

func (e *MindFileError) Unwrap() error { return e.Cause }

func invalidMindFile(name, hint string) *MindFileError {
	return &MindFileError{Name: name, Cause: &memory.Error{Code: memory.Invalid, Message: hint}}
}

// FilenameArg names a mind file.
type FilenameArg struct {
	Filename string `arg:"filename,present" doc:"The mind file's name, such as model.md or notes/plans.md."`
}

// check refuses a name that no mind file can have. Only reads may name a snapshot.
func (a FilenameArg) check(forReading bool) error {
	name, isSnapshot := strings.CutPrefix(a.Filename, memory.SnapshotFolder)
	if i := strings.LastIndex(name, "/"); isSnapshot && i > 0 {
		name = name[:i] // the date is not part of the name's limit
	}
	var hint string
	switch err := memory.CheckPath("filename", name); {
	case strings.Contains(a.Filename, "..") || strings.Contains(a.Filename, `\`):
		hint = `filename must not hold ".." or "\"; write it like notes/plans.md`
	case err != nil:
		hint = err.Error()
	case isSnapshot && !forReading:
		hint = "filename names a snapshot, which can only be read; choose a name outside " + memory.SnapshotFolder
	default:
		return nil
	}
	return invalidMindFile("invalid-filename", hint)
}

// find returns the file, or else an error of this name that lists the files there are.
func (a FilenameArg) find(r *vault.Reader, forReading bool, ifMissing string) (memory.MindFile, error) {
	if err := a.check(forReading); err != nil {
		return memory.MindFile{}, err
	}
	if h, exists := r.Lookup(memory.KindMindFile, a.Filename); exists {
		return r.MindFile(h), nil
	}
	err := invalidMindFile(ifMissing,
		"no mind file has that filename; choose from files, or create it with writeMindFileWhole")
	err.Cause.Code, err.Files = memory.NotFound, []string{}
	for _, h := range append(r.MindFiles(), r.Snapshots()...) {
		err.Files = append(err.Files, r.Ref(h).ID)
	}
	return memory.MindFile{}, err
}

// MindFile reads a mind file or a snapshot, as [vault.Reader.ForEditing] says.
func MindFile(r *vault.Reader, args FilenameArg) (memory.MindFile, error) {
	file, err := args.find(r, true, "file-not-found")
	file.Content = r.ForEditing(file.Content)
	return file, err
}

// Snapshot names the day's copy of a mind file, or is empty if the file is new.
type Snapshot struct {
	Name string
	Made bool // just now
}

// EditMindFileArgs are the arguments of [Service.EditMindFile].
type EditMindFileArgs struct {
	FilenameArg
	Old string `arg:"old_string,present" doc:"The exact text to replace. It must occur once."`
	New string `arg:"new_string,present" doc:"What to put in its place, taken literally. Empty deletes it."`
}

// EditMindFile replaces one passage of a mind file, after taking the day's snapshot.
func (s *Service) EditMindFile(ctx context.Context, args EditMindFileArgs) (Snapshot, error) {
	return write(ctx, s, func(w *vault.Writer) (Snapshot, error) {
		file, err := args.find(&w.Reader, false, "file-not-found")
		switch at := strings.Index(file.Content, args.Old); {
		case err != nil:
			return Snapshot{}, err
		case at < 0 || args.Old == "":
			return Snapshot{}, invalidMindFile("old-string-not-found",
				"old_string is not in the file; copy it exactly from readMindFile")
		case strings.Contains(file.Content[at+1:], args.Old):
			err := invalidMindFile("old-string-not-unique", "add the text around old_string until it occurs once")
			// Count passes over occurrences that overlap, which are ambiguous too.
			err.Count = max(2, strings.Count(file.Content, args.Old))
			return Snapshot{}, err
		}
		return replaceMindFile(w, args.Filename, strings.Replace(file.Content, args.Old, args.New, 1))
	})
}

func replaceMindFile(w *vault.Writer, name, content string) (snapshot Snapshot, err error) {
	snapshot.Name, snapshot.Made = w.Snapshot(name)
	return snapshot, w.WriteMindFile(name, content)
}

// WriteMindFileArgs are the arguments of [Service.WriteMindFile].
type WriteMindFileArgs struct {
	FilenameArg
	Content string `arg:"content,present" doc:"The whole new text."`
}

// WriteMindFile creates or replaces a mind file, after taking the day's snapshot.
func (s *Service) WriteMindFile(ctx context.Context, args WriteMindFileArgs) (Snapshot, error) {
	if err := args.check(false); err != nil {
		return Snapshot{}, err
	}
	return write(ctx, s, func(w *vault.Writer) (Snapshot, error) {
		return replaceMindFile(w, args.Filename, args.Content)
	})
}

// SnapshotMindFile takes the day's snapshot of a mind file, unless there is one.
func (s *Service) SnapshotMindFile(ctx context.Context, args FilenameArg) (Snapshot, error) {
	return write(ctx, s, func(w *vault.Writer) (snapshot Snapshot, err error) {
		if _, err = args.find(&w.Reader, false, "source-not-found"); err == nil {
			snapshot.Name, snapshot.Made = w.Snapshot(args.Filename)
		}
		return snapshot, err
	})
}
