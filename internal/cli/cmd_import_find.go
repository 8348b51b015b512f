package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"mycelium/internal/admin/connect"
	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/transfer/discover"
)

// addFindFlag gives the import command --find, which supplies its paths.
func addFindFlag(cmd *cobra.Command) {
	find := cmd.Flags().Bool("find", false, "List what this machine has to import, and import what you pick")
	checkPaths, importPaths := cmd.Args, cmd.RunE
	cmd.Args = func(cmd *cobra.Command, paths []string) error {
		switch {
		case !*find:
			return checkPaths(cmd, paths)
		case len(paths) > 0:
			return errors.New("--find takes no path; leave one of them out")
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if !*find {
			return importPaths(cmd, paths)
		}
		paths, err := findAndPick(cmd.Context(), cmd)
		if err != nil {
			return failure{err}
		} else if len(paths) == 0 {
			return nil
		}
		return importPaths(cmd, paths)
	}
}

// findAndPick lists what it finds. At a terminal it returns the paths that the person picks.
func findAndPick(ctx context.Context, cmd *cobra.Command) (paths []string, err error) {
	// The import loads the host itself, which can be done only once: that takes secrets out of the environment.
	settings, err := config.Load(nil, os.Getenv)
	if err != nil {
		return nil, err
	}
	found, err := discover.Find(ctx, foldersToSearch(settings))
	if err != nil {
		return nil, err
	}
	if cmd.Flag("json").Value.String() == "true" {
		return nil, printJSON(found)
	}
	asking := isTerminal(os.Stdin) && isTerminal(os.Stdout) && len(found.Sources) > 0
	if err := printText(describeFound(found, asking)); err != nil || !asking {
		return nil, err
	}
	answers, needsName := bufio.NewReader(os.Stdin), false
	picked, err := pickSources(ctx, answers, found.Sources)
	for _, source := range picked {
		paths, needsName = append(paths, source.Paths...), needsName || isBetweenPeople(source)
	}
	if err != nil || !needsName || cmd.Flag("me").Changed {
		return paths, err
	}
	name, err := askLine(ctx, answers, "Your name in these chats, so that your words count as yours (Enter to skip): ")
	return paths, errors.Join(err, cmd.Flags().Set("me", name))
}

func foldersToSearch(settings *config.Config) (in discover.Folders) {
	in.Home, in.Config = settings.UserFolders()
	folders := map[string]string{}
	for _, client := range connect.Clients(in.Home, in.Config) {
		folders[client.Name] = client.Folder()
	}
	in.ClaudeCode, in.Codex, in.GeminiCLI = folders["claude-code"], folders["codex"], folders["gemini"]
	return in
}

// isBetweenPeople reports whether a source may need --me to tell the owner's messages from the others.
func isBetweenPeople(source discover.Source) bool {
	return slices.Contains([]string{"whatsapp", "telegram", "slack", "discord", "messenger", "instagram"}, source.Kind)
}

// describeFound lists the sources, with numbers to pick them by or else with the command for each.
func describeFound(found discover.Result, numbered bool) string {
	var b strings.Builder
	for i, source := range found.Sources {
		size := humanize.Bytes(uint64(source.Bytes)) + " in " + count(source.Files, "file")
		if source.AtLeast {
			size = "at least " + size
		}
		if numbered {
			fmt.Fprintf(&b, "%3d. %s, %s\n", i+1, source.Kind, size)
			fmt.Fprintf(&b, "     %s\n", shownPath(strings.Join(source.Paths, ", ")))
		} else {
			fmt.Fprintf(&b, "%s, %s\n", source.Kind, size)
			command := connect.ShellCommand("mycelium", append([]string{"import"}, source.Paths...)...)
			fmt.Fprintf(&b, "  %s\n", shownPath(command))
		}
	}
	switch {
	case len(found.Sources) == 0:
		b.WriteString("Found nothing from Claude Code, Codex, Gemini CLI or Obsidian, and no export in Downloads.\n" +
			"Name an export yourself: mycelium import PATH\n")
	case !numbered && slices.ContainsFunc(found.Sources, isBetweenPeople):
		b.WriteString("For chats between people, add --me with your name, so that your words count as yours.\n")
	}
	if n := len(found.Unchecked); n > 0 {
		fmt.Fprintf(&b, "Not checked, being unreadable or too large to search quickly: %s, such as %s\n",
			count(n, "item"), shownPath(found.Unchecked[0]))
	}
	return b.String()
}

// shownPath keeps a file's name from sending commands to the terminal.
func shownPath(text string) string {
	return strings.Join(strings.FieldsFunc(text, memory.IsControl), "?")
}

// pickSources asks until it gets an answer that it understands.
func pickSources(ctx context.Context, answers *bufio.Reader, sources []discover.Source) ([]discover.Source, error) {
	for {
		answer, err := askLine(ctx, answers, "Import which? Type numbers such as 1 3 or 2-4, all, or Enter for none: ")
		if err != nil {
			return nil, err
		}
		if picked, ok := parsePicks(answer, sources); ok {
			return picked, nil
		}
		say("The numbers run from 1 to %d.", len(sources))
	}
}

func parsePicks(answer string, sources []discover.Source) (picked []discover.Source, ok bool) {
	switch strings.ToLower(answer) {
	case "all", "a":
		return sources, true
	case "none", "no", "n", "q":
		return nil, true
	}
	wanted := make([]bool, len(sources))
	for word := range strings.FieldsFuncSeq(answer, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		from, to, isRange := strings.Cut(strings.TrimSuffix(word, "."), "-")
		if !isRange {
			to = from
		}
		first, _ := strconv.Atoi(from) // a word that is no number gives 0, which is out of range
		last, _ := strconv.Atoi(to)
		if first < 1 || last < first || last > len(sources) {
			return nil, false
		}
		for n := first; n <= last; n++ {
			wanted[n-1] = true
		}
	}
	for i, source := range sources {
		if wanted[i] {
			picked = append(picked, source)
		}
	}
	return picked, true
}

// askLine returns the answer to a question. The end of the input is an empty answer.
func askLine(ctx context.Context, answers *bufio.Reader, question string) (string, error) {
	fmt.Fprint(os.Stderr, question)
	line, err := interruptibly(ctx, func() ([]byte, error) { return answers.ReadBytes('\n') })
	if errors.Is(err, io.EOF) {
		say("")
		return "", nil
	}
	return strings.TrimSpace(string(line)), err
}
