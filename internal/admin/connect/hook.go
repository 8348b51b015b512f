package connect

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"mycelium/internal/admin/hook"
	"mycelium/internal/config"
)

// hookLayout is how a client's hooks are written.
type hookLayout struct {
	events  []string
	timeout float64 // in the client's unit
	// takesArgs is whether the client can start a program without a shell.
	takesArgs bool
	// flat is Cursor's layout: a version number, and hooks that are not wrapped in groups.
	flat bool
}

// hookSeconds is the client's timeout. The hook gives up by itself before then, and can say why.
const hookSeconds = hook.TimeoutSeconds + 5

// SessionEnd catches a last turn that was not yet in the transcript when the turn ended.
var (
	claudeHooks = hookLayout{
		events: []string{"SessionStart", "Stop", "SessionEnd"}, timeout: hookSeconds, takesArgs: true,
	}
	codexHooks  = hookLayout{events: []string{"SessionStart", "UserPromptSubmit", "Stop"}, timeout: hookSeconds}
	geminiHooks = hookLayout{events: []string{"SessionStart", "AfterAgent", "SessionEnd"}, timeout: hookSeconds * 1000}
	cursorHooks = hookLayout{
		events: []string{"sessionStart", "beforeSubmitPrompt", "afterAgentResponse"}, timeout: hookSeconds, flat: true,
	}
)

// AddHook has the client run the entry's program as a hook, with the entry's settings.
func (c Client) AddHook(e Entry) (Change, error) { return c.edit(c.HookFile, c.setHook(&e)) }

// HookSnippet returns what [Client.AddHook] would write to a new file.
func (c Client) HookSnippet(e Entry) (string, error) { return c.snippet(c.HookFile, c.setHook(&e)) }

// RemoveHook undoes [Client.AddHook].
func (c Client) RemoveHook() (Change, error) { return c.edit(c.HookFile, c.setHook(nil)) }

// HasHook reports whether any of Mycelium's hooks is installed.
func (c Client) HasHook() bool { return c.HookFile != "" && c.hookWouldChange(nil) }

// HookMatches reports whether the installed hook is the one that [Client.AddHook] would write.
func (c Client) HookMatches(e Entry) bool { return !c.hookWouldChange(&e) }

func (c Client) hookWouldChange(e *Entry) bool {
	f, err := c.open(c.HookFile)
	if err != nil {
		return false // a file that cannot be read runs no hook
	}
	text, err := f.changed(c.setHook(e))
	return err == nil && !bytes.Equal(text, f.stored)
}

// isOurs tells Mycelium's hook from those of other programs, some of which also have a `hook CLIENT` command.
func (c Client) isOurs(value any) bool {
	stored, _ := value.(object)
	if group, _ := stored["hooks"].([]any); len(group) == 1 {
		stored, _ = group[0].(object)
	}
	program, rest, found := strings.Cut(strings.Join(commandLine(stored), " "), " hook "+c.Name)
	name := strings.ToLower(program[strings.LastIndexAny(program, `/\`)+1:])
	return found && (rest == "" || rest[0] == ' ') &&
		(strings.Contains(name, serverName) || strings.Trim(name, "'") == strings.ToLower(filepath.Base(os.Args[0])))
}

// setHook replaces Mycelium's hooks with e's, or removes them if e is nil.
func (c Client) setHook(e *Entry) func(object) error {
	return func(settings object) error {
		if e == nil && settings["hooks"] == nil {
			return nil
		}
		events, err := objectAt(settings, "hooks")
		if err != nil {
			return err
		}
		for _, event := range c.hooks.events {
			hooks, ok := events[event].([]any)
			if !ok && events[event] != nil {
				return fmt.Errorf("hooks.%s is not a list", event)
			}
			// Ours keeps its place, because Codex remembers by position which hooks are trusted.
			at := slices.IndexFunc(hooks, c.isOurs)
			switch hooks = slices.DeleteFunc(hooks, c.isOurs); {
			case e != nil && at < 0:
				events[event] = append(hooks, c.hookValue(*e))
			case e != nil:
				events[event] = slices.Insert(hooks, at, c.hookValue(*e))
			case at >= 0 && len(hooks) > 0:
				events[event] = hooks
			case at >= 0:
				if delete(events, event); !c.hooks.flat { // Cursor requires the key
					dropIfEmpty(settings, "hooks")
				}
			}
		}
		if e != nil && c.hooks.flat && settings["version"] == nil {
			settings["version"] = 1.0
		}
		return nil
	}
}

func (c Client) hookValue(e Entry) any {
	args := []string{"hook", c.Name}
	for _, s := range config.Settings() {
		if value := e.Env[s.Name]; value != "" && !s.Secret && s.Name != config.Tools && s.Name != config.Client {
			args = append(args, "--set", s.Name+"="+value)
		}
	}
	value := object{"command": shellCommand(runtime.GOOS, e.Command, args), "timeout": c.hooks.timeout}
	if c.hooks.takesArgs {
		value["command"], value["args"] = e.Command, list(args...)
	}
	if c.hooks.flat {
		return value
	}
	value["type"] = "command"
	return object{"hooks": []any{value}}
}

// shellCommand spells a command for the shell that clients run hooks in: PowerShell on Windows, and a POSIX shell
// elsewhere. Only words that need it are quoted, so the usual command also works in cmd.exe.
func shellCommand(goos, program string, args []string) string {
	plain, quotes, escaped := `^[\w/.:=-]+$`, `'`, `'\''`
	if goos == "windows" { // PowerShell takes curly quotes for straight ones
		plain, quotes, escaped = `^[\w/\\.:=-]+$`, `['‘’‚‛]`, `$0$0`
	}
	words := append([]string{program}, args...)
	for i, word := range words {
		if !regexp.MustCompile(plain).MatchString(word) {
			words[i] = "'" + regexp.MustCompile(quotes).ReplaceAllString(word, escaped) + "'"
		}
	}
	if goos == "windows" && words[0] != program { // otherwise it would print the quoted path, not run it
		words[0] = "& " + words[0]
	}
	return strings.Join(words, " ")
}
