package connect

import (
	"slices"

	"mycelium/internal/config"
)

// serverName is what clients call Mycelium.
const serverName = "mycelium"

// Entry is how a client starts Mycelium.
type Entry struct {
	Command string // empty in an entry for a remote server
	Args    []string
	Env     map[string]string
}

// Entry returns the client's entry for Mycelium, or nil if it has none.
func (c Client) Entry() (*Entry, error) {
	f, err := c.open(c.File)
	if err != nil {
		return nil, err
	}
	servers, _ := f.value[c.servers].(object)
	stored, ok := servers[serverName].(object)
	if !ok {
		return nil, nil
	}
	e := &Entry{Env: map[string]string{}}
	if words := commandLine(stored); len(words) > 0 {
		e.Command, e.Args = words[0], words[1:]
	}
	env, _ := stored[c.envKey()].(object)
	for name, value := range env {
		e.Env[name], _ = value.(string)
	}
	return e, nil
}

func (c Client) envKey() string {
	if c.joinsCommand {
		return "environment"
	}
	return "env"
}

// commandLine returns the command and arguments of a stored entry or hook.
func commandLine(stored object) (words []string) {
	command, isList := stored["command"].([]any)
	if !isList {
		command = []any{stored["command"]}
	}
	args, _ := stored["args"].([]any)
	for _, word := range slices.Concat(command, args) {
		text, _ := word.(string)
		words = append(words, text)
	}
	return words
}

// list returns words in the form that a decoded file has them.
func list(words ...string) []any {
	values := []any{}
	for _, word := range words {
		values = append(values, word)
	}
	return values
}

// vaultSettings choose the vault and its key. Left over from an earlier entry, they would lead the client elsewhere.
var vaultSettings = []string{config.DataDir, config.DB, config.KeySource, config.KeyFile}

// Connect gives the client the entry, keeping any options its owner has added.
func (c Client) Connect(e Entry) (Change, error) { return c.edit(c.File, c.setEntry(e)) }

// Snippet returns what [Client.Connect] would write to a new file.
func (c Client) Snippet(e Entry) (string, error) { return c.snippet(c.File, c.setEntry(e)) }

func (c Client) setEntry(e Entry) func(object) error {
	return func(settings object) error {
		stored, err := objectAt(settings, c.servers, serverName)
		if err != nil {
			return err
		}
		if c.joinsCommand {
			stored["command"] = append(list(e.Command), list(e.Args...)...)
		} else {
			stored["command"], stored["args"] = e.Command, list(e.Args...)
		}
		if c.transport != "" {
			stored["type"] = c.transport
		} else if stored["type"] != nil {
			stored["type"] = "stdio"
		}
		for _, remote := range []string{"url", "httpUrl", "serverUrl", "headers", "oauth"} {
			delete(stored, remote)
		}
		env, err := objectAt(stored, c.envKey())
		if err != nil {
			return err
		}
		for _, name := range vaultSettings {
			delete(env, name)
		}
		if c.coding && env[config.Tools] == nil {
			env[config.Tools] = string(config.CoreTools)
		}
		for name, value := range e.Env {
			env[name] = value
		}
		env[config.Client] = c.Name
		return nil
	}
}

// Disconnect removes the client's entry for Mycelium.
func (c Client) Disconnect() (Change, error) {
	return c.edit(c.File, func(settings object) error {
		if servers, _ := settings[c.servers].(object); servers[serverName] != nil {
			delete(servers, serverName)
			dropIfEmpty(settings, c.servers)
		}
		return nil
	})
}
