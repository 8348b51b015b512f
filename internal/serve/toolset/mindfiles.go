package toolset

import (
	"cmp"
	"context"
	"errors"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/service"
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

// withJSONErrors makes a mind file tool give its failures as a [mindReply].
func withJSONErrors(t *tool.Tool) *tool.Tool {
	return t.Around(func(ctx context.Context, arguments []byte, next tool.Run) (string, error) {
		text, err := next(ctx, arguments)
		failure, ok := errors.AsType[*service.MindFileError](err)
		if !ok {
			return text, err
		}
		m := mindReply{Error: failure.Name, Hint: failure.Error(), Count: failure.Count, Files: failure.Files}
		room := reply.Budget / 2 // escaping can double a name
		for i, name := range m.Files {
			if room -= len(name) + len(`"",`); room < 0 {
				m.Files, m.MoreFiles = m.Files[:i], len(m.Files)-i
				break
			}
		}
		return "", &memory.Error{Code: failure.Cause.Code, Message: asJSON(m)}
	})
}

func replacedReply(filename string, snapshot service.Snapshot) string {
	return asJSON(mindReply{
		OK: true, Filename: filename, Snapshotted: new(snapshot.Name != ""), Snapshot: snapshot.Name,
	})
}

type readMindFileArgs struct {
	service.FilenameArg
	service.OffsetArg
}

func (s *set) readMindFile() *tool.Tool {
	return reading(s, tool.Spec{
		Name:  "readMindFile",
		Title: "Read a mind file",
		Description: "Read one of your own private notes, such as model.md or flagged.md, " +
			"or a snapshot of one (snapshots/NAME/YYYY-MM-DD.md). " +
			"A name that does not exist lists those that do. Read a file before you change it with editMindFile.",
	}, func(r *vault.Reader, args readMindFileArgs) (string, error) {
		file, err := service.MindFile(r, args.FilenameArg)
		if err != nil {
			return "", err
		}
		part, err := reply.PartOf(file.Content, args.Offset, reply.Budget)
		return part.String(), err
	})
}

func (s *set) editMindFile() *tool.Tool {
	return writing(tool.Spec{
		Name:  "editMindFile",
		Title: "Edit a mind file",
		Description: "Replace one exact passage of a mind file, after taking the day's snapshot. " +
			"Copy old_string from readMindFile, with enough around it to be unique. " +
			"To start a file or rewrite all of it, use writeMindFileWhole.",
		Effect: tool.Effect{Destructive: true},
	}, s.EditMindFile, func(args service.EditMindFileArgs, snapshot service.Snapshot) string {
		return replacedReply(args.Filename, snapshot)
	})
}

func (s *set) writeMindFileWhole() *tool.Tool {
	return writing(tool.Spec{
		Name:  "writeMindFileWhole",
		Title: "Write a mind file",
		Description: "Create or wholly replace one of your own private notes, after taking the day's snapshot. " +
			"Mind files stay out of search and document lists. " +
			"Use it to consolidate a file you have just read in full; for a small change use editMindFile.",
		Effect: tool.Effect{Destructive: true, Idempotent: true},
	}, s.WriteMindFile, func(args service.WriteMindFileArgs, snapshot service.Snapshot) string {
		return replacedReply(args.Filename, snapshot)
	})
}

func (s *set) snapshotMindFile() *tool.Tool {
	return writing(tool.Spec{
		Name:  "snapshotMindFile",
		Title: "Snapshot a mind file",
		Description: "Copy a mind file to snapshots/NAME/YYYY-MM-DD.md, where readMindFile can read it later. " +
			"The day's first snapshot is kept, and a repeat changes nothing. " +
			"editMindFile and writeMindFileWhole do this by themselves.",
		Effect: tool.Effect{Idempotent: true},
	}, s.SnapshotMindFile, func(args service.FilenameArg, snapshot service.Snapshot) string {
		return asJSON(mindReply{
			OK: true, Filename: args.Filename, Snapshot: snapshot.Name, Idempotent: new(!snapshot.Made),
		})
	})
}

func (s *set) updateInternalModel() *tool.Tool {
	return writing(tool.Spec{
		Name:  "updateInternalModel",
		Title: "Note something in your model of the person",
		Description: "Add a dated entry to model.md, your own working picture of the person, " +
			"which getContext gives back to you. Use it for what you notice, suspect or wonder; " +
			"what they have told you belongs in remember. Revise old entries with editMindFile.",
	}, s.NoteInModel, func(args service.ModelArgs, file string) string {
		return "Added to " + args.Section + " in " + file + "."
	})
}

func (s *set) flagForDiscussion() *tool.Tool {
	return writing(tool.Spec{
		Name:  "flagForDiscussion",
		Title: "Flag a topic to raise later",
		Description: "Note something to bring up with the person at a better moment; " +
			"getContext shows it at the start of later conversations. The same topic again replaces its line. " +
			"Once it is discussed, remove the line from flagged.md with editMindFile.",
		Effect: tool.Effect{Idempotent: true},
	}, s.Flag, func(_ service.FlagArgs, replaced bool) string {
		return cmp.Or(when(replaced, "Replaced the topic's line"), "Flagged the topic") + " in " +
			service.FlaggedFile + "."
	})
}
