package keys

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"mycelium/internal/memory"
)

// A login key seals what a machine keeps when it uses a vault served elsewhere: its tokens, and the captures that
// wait to be sent. It is kept where a recovery key would be, under a name of its own, and opens no vault.

const loginService = "mycelium-login"

// loginPlaces returns the file and the keychain entry that may hold the login key with that id.
func (o Options) loginPlaces(id string) (keyFile, *keychainSource) {
	o.KCUser, o.KCAccount = loginService, id
	return keyFile{path: filepath.Join(o.KeyDir, "login-"+id+".key"), dataDir: o.DataDir}, o.keychain()
}

// NewLoginKey makes and stores a login key. It goes to the keychain, unless there is none or the options
// choose another source, and otherwise to a private file in the key folder.
func NewLoginKey(ctx context.Context, o Options) (Result, error) {
	if o.KeyDir == "" {
		return Result{}, memory.Errorf(memory.Invalid, "this account has no home folder to keep a key in: set HOME")
	}
	k := Generate()
	file, kc := o.loginPlaces(k.ID())
	if source := o.source(); source == "" || source == SourceKeychain {
		if err := kc.set(ctx, loginService, k.Hex()); err == nil || source == SourceKeychain {
			return kc.result(k), err
		}
	}
	return file.create(k)
}

// LoginKey returns the login key with that [Key.ID], from the source that [NewLoginKey] chose.
func LoginKey(ctx context.Context, o Options, source Source, id string) (Result, error) {
	file, kc := o.loginPlaces(id)
	gone := func(where string) error {
		return memory.Errorf(memory.BadKey, "this machine's login key is missing from %s", where)
	}
	if source == SourceFile {
		if !file.exists() {
			return Result{}, gone(file.where())
		}
		return file.load()
	}
	text, err := kc.get(ctx, loginService)
	if err != nil {
		return Result{}, memory.Errorf(memory.Unavailable, "cannot read this machine's login key from the keychain: "+
			"unlock it, or run this in your desktop session")
	}
	if text == "" {
		return Result{}, gone(kc.where(loginService))
	}
	k, err := parse(text, "the key in "+kc.where(loginService))
	return kc.result(k), err
}

// RemoveLoginKey deletes a login key, if it exists.
func RemoveLoginKey(ctx context.Context, o Options, source Source, id string) error {
	file, kc := o.loginPlaces(id)
	if source != SourceFile {
		_, err := kc.call(ctx, func() error { return kc.Keychain.Delete(loginService, id) })
		return err
	}
	if err := os.Remove(file.path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
