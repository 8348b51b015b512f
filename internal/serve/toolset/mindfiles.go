package toolset

import (
	"encoding/json"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
)

// mindReply is the JSON that the mind file tools answer with.
type mindReply struct {
	OK          bool     `json:"ok"`
	Error       string   `json:"error,omitempty"`
	Count       int      `json:"count,omitempty"`
	Hint        string   `json:"hint,omitempty"`
	Files       []string `json:"files,omitzero"`
	MoreFiles   int      `json:"moreFiles,omitempty"`
	Filename    string   `json:"filename,omitempty"`
	Snapshotted *bool    `json:"snapshotted,omitempty"`
	Snapshot    string   `json:"snapshot,omitempty"`
	Idempotent  *bool    `json:"idempotent,omitempty"`
}

func (m mindReply) String() string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(m) // strings, numbers and booleans always encode
	return strings.TrimSpace(b.String())
}

func (m mindReply) as(code memory.Code) error { return &memory.Error{Code: code, Message: m.String()} }

type filenameArg struct {
	Filename string `arg:"filename,present" doc:"The mind file's name, such as model.md or notes/plans.md."`
}

// check refuses a name that no mind file can have. Only reads may name a snapshot.
func (a filenameArg) check(forReading bool) error {
	name, isSnapshot := strings.CutPrefix(a.Filename, vault.SnapshotFolder)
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
		hint = "filename names a snapshot, which can only be read; choose a name outside " + vault.SnapshotFolder
	default:
		return nil
	}
	return mindReply{Error: "invalid-filename", Hint: hint}.as(memory.Invalid)
}

// missing reports a mind file that is not there, and lists those that are.
func missing(r *vault.Reader, code string) error {
	names := r.MindFileNames()
	failure := mindReply{Error: code, Hint: "no mind file has that filename; choose from files, or create it with writeMindFileWhole", Files: []string{}}
	room := reply.Budget / 2 // escaping can double a name
	for _, name := range names {
		if room -= len(name) + len(`"",`); room < 0 {
			break
		}
		failure.Files = append(failure.Files, name)
	}
	failure.MoreFiles = len(names) - len(failure.Files)
	return failure.as(memory.NotFound)
}

type readMindFileArgs struct {
	filenameArg
	offsetArg
}

func (s *set) readMindFile() *tool.Tool {
	return reading(s, tool.Spec{
		Name:  "readMindFile",
		Title: "Read a mind file",
		Description: "Read one of your own private notes, such as model.md or flagged.md, or a snapshot of one (snapshots/NAME/YYYY-MM-DD.md). " +
			"A name that does not exist lists those that do. Read a file before you change it with editMindFile.",
	}, func(r *vault.Reader, args readMindFileArgs) (string, error) {
		if err := args.check(true); err != nil {
			return "", err
		}
		content, ok := r.MindFile(args.Filename)
		if !ok {
			return "", missing(r, "file-not-found")
		}
		part, err := reply.PartOf(content, args.Offset, reply.Budget)
		return part.String(), err
	})
}

type editMindFileArgs struct {
	filenameArg
	Old string `arg:"old_string,present" doc:"The exact text to replace. It must occur once."`
	New string `arg:"new_string,present" doc:"What to put in its place, taken literally. Empty deletes it."`
}

func (s *set) editMindFile() *tool.Tool {
	return writing(s, tool.Spec{
		Name:  "editMindFile",
		Title: "Edit a mind file",
		Description: "Replace one exact passage of a mind file, after taking the day's snapshot. Copy old_string from readMindFile, with enough around it to be unique. " +
			"To start a file or rewrite all of it, use writeMindFileWhole.",
		Effect: tool.Effect{Destructive: true},
	}, func(w *vault.Writer, args editMindFileArgs) (string, error) {
		if err := args.check(false); err != nil {
			return "", err
		}
		content, ok := w.MindFile(args.Filename)
		if !ok {
			return "", missing(&w.Reader, "file-not-found")
		}
		switch at := strings.Index(content, args.Old); {
		case at < 0 || args.Old == "":
			return "", mindReply{Error: "old-string-not-found", Hint: "old_string is not in the file; copy it exactly from readMindFile"}.as(memory.Invalid)
		case strings.Contains(content[at+1:], args.Old):
			// Count passes over occurrences that overlap, which are ambiguous too.
			n := max(2, strings.Count(content, args.Old))
			return "", mindReply{Error: "old-string-not-unique", Count: n, Hint: "add the text around old_string until it occurs once"}.as(memory.Invalid)
		}
		return replaceMindFile(w, args.Filename, strings.Replace(content, args.Old, args.New, 1))
	})
}

// replaceMindFile writes a file after making sure of the day's snapshot.
func replaceMindFile(w *vault.Writer, name, content string) (string, error) {
	snapshot, _ := w.Snapshot(name)
	done := mindReply{OK: true, Filename: name, Snapshotted: new(snapshot != ""), Snapshot: snapshot}
	return done.String(), w.WriteMindFile(name, content)
}

type writeMindFileArgs struct {
	filenameArg
	Content string `arg:"content,present" doc:"The whole new text."`
}

func (s *set) writeMindFileWhole() *tool.Tool {
	return writing(s, tool.Spec{
		Name:  "writeMindFileWhole",
		Title: "Write a mind file",
		Description: "Create or wholly replace one of your own private notes, after taking the day's snapshot. Mind files stay out of search and document lists. " +
			"Use it to consolidate a file you have just read in full; for a small change use editMindFile.",
		Effect: tool.Effect{Destructive: true, Idempotent: true},
	}, func(w *vault.Writer, args writeMindFileArgs) (string, error) {
		if err := args.check(false); err != nil {
			return "", err
		}
		return replaceMindFile(w, args.Filename, args.Content)
	})
}

func (s *set) snapshotMindFile() *tool.Tool {
	return writing(s, tool.Spec{
		Name:  "snapshotMindFile",
		Title: "Snapshot a mind file",
		Description: "Copy a mind file to snapshots/NAME/YYYY-MM-DD.md, where readMindFile can read it later. The day's first snapshot is kept, and a repeat changes nothing. " +
			"editMindFile and writeMindFileWhole do this by themselves.",
		Effect: tool.Effect{Idempotent: true},
	}, func(w *vault.Writer, args filenameArg) (string, error) {
		if err := args.check(false); err != nil {
			return "", err
		}
		snapshot, made := w.Snapshot(args.Filename)
		if snapshot == "" {
			return "", missing(&w.Reader, "source-not-found")
		}
		return mindReply{OK: true, Filename: args.Filename, Snapshot: snapshot, Idempotent: new(!made)}.String(), nil
	})
}
