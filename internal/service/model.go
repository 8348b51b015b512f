package service

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/store/vault"
)

// The two mind files that the briefing shows.
const (
	ModelFile   = "model.md"
	FlaggedFile = "flagged.md"
)

// rewrite replaces a mind file with what edit makes of its text, or of heading if it has none.
func (s *Service) rewrite(ctx context.Context, name, heading string, edit func(text, today string) string) error {
	return s.Vault.Write(ctx, memory.ViewerOf(ctx), func(w *vault.Writer) error {
		var text string
		if h, exists := w.Lookup(memory.KindMindFile, name); exists {
			text = w.MindFile(h).Content
		}
		return w.WriteMindFile(name, edit(cmp.Or(text, heading), w.Now.Format(time.DateOnly)))
	})
}

// ModelArgs are the arguments of [Service.NoteInModel].
type ModelArgs struct {
	Section string `arg:"section,required" enum:"observations,hypotheses,questions,contradictions,patterns,uncertainty,notes,dream_fragments" doc:"Which section of the model."`
	Content string `arg:"content,required" doc:"One short entry."`
}

// NoteInModel adds a dated entry to a section of the internal model, and returns the file's name.
func (s *Service) NoteInModel(ctx context.Context, args ModelArgs) (string, error) {
	return ModelFile, s.rewrite(ctx, ModelFile, "# Internal model\n", func(text, today string) string {
		// Further lines are indented, so that they stay inside the entry.
		entry := "- [" + today + "] " + strings.ReplaceAll(strings.TrimSpace(args.Content), "\n", "\n  ")
		return addToSection(text, strings.ReplaceAll(args.Section, "_", " "), entry)
	})
}

// headingOf returns a Markdown heading's level and lower-case text. The level of
// any other line is 0.
func headingOf(line string) (level int, title string) {
	rest := strings.TrimLeft(line, "#")
	if !strings.HasPrefix(rest, " ") {
		return 0, ""
	}
	return len(line) - len(rest), strings.ToLower(strings.TrimSpace(strings.ReplaceAll(rest, "_", " ")))
}

// addToSection puts entry at the end of a section, which it starts if absent. The
// assistant may have reworded the heading, as "Working hypotheses".
func addToSection(text, section, entry string) string {
	lines := strings.Split(text, "\n")
	heading := func(matches func(title string) bool) int {
		return slices.IndexFunc(lines, func(line string) bool {
			level, title := headingOf(line)
			return level > 1 && matches(title)
		})
	}
	start := heading(func(title string) bool { return title == section })
	if start < 0 {
		start = heading(func(title string) bool { return strings.Contains(title, section) })
	}
	if start < 0 {
		return withBlankLine(text) + "## " + strings.ToUpper(section[:1]) + section[1:] + "\n" + entry + "\n"
	}
	own, _ := headingOf(lines[start])
	end := start + 1
	for i := end; i < len(lines); i++ {
		if level, _ := headingOf(lines[i]); level > 0 && level <= own {
			break
		}
		if strings.TrimSpace(lines[i]) != "" {
			end = i + 1
		}
	}
	return strings.Join(slices.Insert(lines, end, entry), "\n")
}

// FlagArgs are the arguments of [Service.Flag].
type FlagArgs struct {
	Topic   string `arg:"topic,required" doc:"What to bring up, in a few words."`
	Context string `arg:"context,required" doc:"Why, and what you will need to know then."`
}

// Flag notes a topic to raise later, and reports whether it replaced that topic's line.
func (s *Service) Flag(ctx context.Context, args FlagArgs) (replaced bool, err error) {
	err = s.rewrite(ctx, FlaggedFile, "# Flagged for discussion", func(text, today string) string {
		lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
		start := "- **" + reply.Fold(args.Topic) + "** "
		line := start + "(" + today + "): " + reply.Fold(args.Context)
		i := slices.IndexFunc(lines, func(old string) bool {
			return strings.EqualFold(reply.Prefix(old, len(start)), start)
		})
		if replaced = i >= 0; replaced {
			lines[i] = line
		} else {
			lines = append(lines, line)
		}
		return strings.Join(lines, "\n") + "\n"
	})
	return replaced, err
}
