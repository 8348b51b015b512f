package connect

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// hookEvents are when Claude Code runs the hook. SessionEnd catches a last turn
// that was not yet in the transcript at Stop.
var hookEvents = []string{"SessionStart", "Stop", "SessionEnd"}

// hookArgs end the hook's command line, and so tell it from others' hooks.
const hookArgs = " hook claude-code"

// AddHook has Claude Code run the entry's program as a hook.
func (c Client) AddHook(e Entry) (Change, error) { return c.edit(c.HookFile, hooking(&e)) }

// HookSnippet returns what [Client.AddHook] would write to a new file.
func (c Client) HookSnippet(e Entry) (string, error) { return c.snippet(c.HookFile, hooking(&e)) }

// RemoveHook undoes [Client.AddHook].
func (c Client) RemoveHook() (Change, error) { return c.edit(c.HookFile, hooking(nil)) }

// HasHook reports whether the hook is installed.
func (c Client) HasHook() bool {
	f, _ := c.open(c.HookFile) // a file that cannot be read runs no hook
	events, _ := f.value["hooks"].(object)
	groups, _ := events[hookEvents[0]].([]any)
	return slices.ContainsFunc(groups, isOurGroup)
}

func isOurGroup(value any) bool {
	group, _ := value.(object)
	hooks, _ := group["hooks"].([]any)
	if len(hooks) != 1 {
		return false
	}
	hook, _ := hooks[0].(object)
	command, _ := hook["command"].(string)
	return strings.HasSuffix(command, hookArgs)
}

// hooking replaces our hooks with e's, or removes them if e is nil.
func hooking(e *Entry) func(object) error {
	return func(settings object) error {
		if e == nil && settings["hooks"] == nil {
			return nil
		}
		events, err := objectAt(settings, "hooks")
		if err != nil {
			return err
		}
		for _, event := range hookEvents {
			groups, ok := events[event].([]any)
			if !ok && events[event] != nil {
				return fmt.Errorf("hooks.%s is not a list", event)
			}
			if groups = slices.DeleteFunc(groups, isOurGroup); e != nil {
				groups = append(groups, object{"hooks": []any{object{"type": "command", "command": e.shellCommand() + hookArgs}}})
			}
			if events[event] = groups; len(groups) == 0 {
				delete(events, event)
			}
		}
		dropIfEmpty(settings, "hooks")
		return nil
	}
}

// shellCommand spells the entry for a POSIX shell, which Claude Code uses on
// Windows too.
func (e Entry) shellCommand() string {
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	var line string
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		line += name + "=" + quote(e.Env[name]) + " "
	}
	return line + quote(filepath.ToSlash(e.Command))
}
