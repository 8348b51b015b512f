package toolset

import (
	"cmp"
	"slices"
	"strings"

	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
)

// The two mind files that getContext shows.
const (
	modelFile   = "model.md"
	flaggedFile = "flagged.md"
)

type modelArgs struct {
	Section string `arg:"section,required" enum:"observations,hypotheses,questions,contradictions,patterns,uncertainty,notes,dream_fragments" doc:"Which section of the model."`
	Content string `arg:"content,required" doc:"One short entry."`
}

func (s *set) updateInternalModel() *tool.Tool {
	return writing(s, tool.Spec{
		Name:  "updateInternalModel",
		Title: "Note something in your model of the person",
		Description: "Add a dated entry to model.md, your own working picture of the person, which getContext gives back to you. Use it for what you notice, suspect or wonder; " +
			"what they have told you belongs in remember. Revise old entries with editMindFile.",
	}, func(w *vault.Writer, args modelArgs) (string, error) {
		text, _ := w.MindFile(modelFile)
		// Further lines are indented, so that they stay inside the entry.
		entry := "- [" + day(w.Now) + "] " + strings.ReplaceAll(strings.TrimSpace(args.Content), "\n", "\n  ")
		text = addToSection(cmp.Or(text, "# Internal model\n"), strings.ReplaceAll(args.Section, "_", " "), entry)
		return "Added to " + args.Section + " in " + modelFile + ".", w.WriteMindFile(modelFile, text)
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

type flagArgs struct {
	Topic   string `arg:"topic,required" doc:"What to bring up, in a few words."`
	Context string `arg:"context,required" doc:"Why, and what you will need to know then."`
}

func (s *set) flagForDiscussion() *tool.Tool {
	return writing(s, tool.Spec{
		Name:  "flagForDiscussion",
		Title: "Flag a topic to raise later",
		Description: "Note something to bring up with the person at a better moment; getContext shows it at the start of later conversations. The same topic again replaces its line. " +
			"Once it is discussed, remove the line from flagged.md with editMindFile.",
		Effect: tool.Effect{Idempotent: true},
	}, func(w *vault.Writer, args flagArgs) (string, error) {
		text, _ := w.MindFile(flaggedFile)
		lines := strings.Split(strings.TrimRight(cmp.Or(text, "# Flagged for discussion"), "\n"), "\n")
		start := "- **" + reply.Fold(args.Topic) + "** "
		line, verb := start+"("+day(w.Now)+"): "+reply.Fold(args.Context), "Flagged the topic"
		i := slices.IndexFunc(lines, func(old string) bool { return strings.EqualFold(reply.Prefix(old, len(start)), start) })
		if i < 0 {
			lines = append(lines, line)
		} else {
			lines[i], verb = line, "Replaced the topic's line"
		}
		return verb + " in " + flaggedFile + ".", w.WriteMindFile(flaggedFile, strings.Join(lines, "\n")+"\n")
	})
}
