package connect

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"mycelium/internal/config"
	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

// GrantFile is the path of the file that holds the grants of this machine's clients.
// It is not part of the vault, so restoring an older backup widens none of them.
type GrantFile string

// Read returns the grants by client. A file that is not understood in full is an
// error, since the part passed over may be a limit.
func (f GrantFile) Read() (map[string]memory.Grant, error) {
	grants := map[string]memory.Grant{}
	data, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return grants, nil
	}
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(&grants)
	}
	if err != nil || grants == nil {
		return nil, memory.Errorf(memory.Unavailable, "the clients' grants in %s cannot be read, so nothing is shown; "+
			"the owner can mend that file, or delete it and run `mycelium clients set` again", f)
	}
	return grants, nil
}

// Set stores one client's grant.
func (f GrantFile) Set(ctx context.Context, client string, grant memory.Grant) error {
	if err := fsutil.PrivateDir(filepath.Dir(string(f))); err != nil {
		return err
	}
	unlock, err := fsutil.Lock(ctx, string(f)+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	grants, err := f.Read()
	if err != nil {
		return err
	}
	grants[client] = grant
	data, err := json.MarshalIndent(grants, "", "  ")
	if err != nil {
		return err
	}
	return fsutil.WriteFile(string(f), append(data, '\n'))
}

// Identify makes a connected client's entry name the client, so that its grant holds.
// An entry that an earlier release wrote does not. It changes nothing else in the entry.
func (c Client) Identify() (Change, error) {
	entry, err := c.Entry()
	if err != nil || entry == nil || entry.Command == "" {
		return Change{}, err
	}
	return c.edit(c.File, func(settings object) error {
		env, err := objectAt(settings, c.servers, serverName, c.envKey())
		if err == nil {
			env[config.Client] = c.Name
		}
		return err
	})
}
