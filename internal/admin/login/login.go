// Package login lets a machine use a vault that is served elsewhere. It signs in, relays tool calls, and keeps
// captures sealed on disk until the server has them.
//
// Its folder holds login.json (the address, and the sealed tokens), the server's last tool list, and a file for
// each capture that waits. All are sealed under a login key, which lies where a recovery key would.
package login

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/oauth2"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
)

// The names in a login's folder.
const (
	recordFile  = "login.json"
	catalogFile = "tools"
	queueFolder = "waiting"
	slowMark    = "slow"

	tokenLock = "token.lock" // held while the tokens are replaced
	queueLock = "queue.lock" // held briefly, while the queue is edited
	sendLock  = "send.lock"  // held while the queue is sent
)

// Place says where a machine keeps its login, whether or not it has one.
type Place struct {
	Dir  string
	Keys keys.Options
	Zone *time.Location // of times that give none
	// Narrow, if set, gives a call the viewer that this machine's own grants allow.
	Narrow func(context.Context) (context.Context, error)
}

// record is the content of login.json.
type record struct {
	Address   string      `json:"address"`
	KeySource keys.Source `json:"keySource"`
	KeyID     string      `json:"keyId"`
	Sealed    []byte      `json:"credentials"`
}

// credentials are what the server gave. A token from `token create` has no client id and no expiry.
type credentials struct {
	ClientID string        `json:"clientId,omitzero"`
	Token    *oauth2.Token `json:"token"`
}

func (p Place) path(names ...string) string { return filepath.Join(p.Dir, filepath.Join(names...)) }

func (p Place) narrow(ctx context.Context) (context.Context, error) {
	if p.Narrow == nil {
		return ctx, nil
	}
	return p.Narrow(ctx)
}

// Exists reports whether the machine is logged in. A login that cannot be read counts, so that nothing falls
// back to a local vault.
func (p Place) Exists() bool {
	_, err := os.Lstat(p.path(recordFile))
	return err == nil || errors.Is(err, fs.ErrPermission)
}

// Address returns the server's address, or "" if there is no login that can be read.
func (p Place) Address() string {
	r, _ := p.read() // Open reports the failure
	return r.Address
}

func (p Place) read() (r record, err error) {
	data, err := os.ReadFile(p.path(recordFile))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return r, memory.Errorf(memory.NotFound, "this machine is not logged in; run `mycelium login URL`")
	case err != nil:
		return r, diskFailure(err)
	case json.Unmarshal(data, &r) != nil || r.Address == "" || r.KeyID == "":
		return record{}, p.damaged()
	}
	return r, nil
}

func (p Place) damaged() error {
	return memory.Errorf(memory.Damaged, "the login in %s is damaged; run `mycelium logout --force`, and log in again",
		p.path(recordFile))
}

// diskFailure makes an error from the login's own files safe to show. It names only paths.
func diskFailure(err error) error {
	if memory.CodeOf(err) != memory.Internal {
		return err
	}
	return memory.Errorf(memory.Unavailable, "cannot use this machine's login folder: %v", err)
}

func (p Place) lock(ctx context.Context, name string) (unlock func(), err error) {
	return fsutil.Lock(ctx, p.path(name))
}

// Remote is the vault that a machine is logged in to. Any number of processes may use one login at once.
type Remote struct {
	Place
	Address string
	// KeyPlace says where the login key is kept.
	KeyPlace string

	keyID     string
	keySource keys.Source
	aead      cipher.AEAD
	client    *http.Client
	session   string // tells the server which calls come from one assistant
	// unsaved holds the credentials of a login that is still being tried out.
	unsaved *credentials
}

// Open returns the vault that the machine is logged in to. It does not call the server.
func (p Place) Open(ctx context.Context) (*Remote, error) {
	saved, err := p.read()
	if err != nil {
		return nil, err
	}
	if _, err := ParseAddress(saved.Address); err != nil {
		return nil, p.damaged()
	}
	key, err := keys.LoginKey(ctx, p.Keys, saved.KeySource, saved.KeyID)
	if memory.CodeOf(err) == memory.BadKey {
		return nil, memory.Errorf(memory.BadKey,
			"%v. If that cannot be put right, run `mycelium logout --force`, and log in again", err)
	} else if err != nil {
		return nil, err
	}
	r := p.at(saved.Address)
	r.useKey(key)
	return r, nil
}

func (p Place) at(address string) *Remote {
	return &Remote{Place: p, Address: address, client: newHTTPClient(address), session: rand.Text()}
}

func (r *Remote) useKey(key keys.Result) {
	block, _ := aes.NewCipher(key.Key[:])           // refuses only other lengths
	r.aead, _ = cipher.NewGCMWithRandomNonce(block) // refuses only other ciphers
	r.KeyPlace, r.keyID, r.keySource = key.Where, key.Key.ID(), key.Source
}

// seal returns value as encrypted JSON, which opens only for the same purpose.
func (r *Remote) seal(purpose string, value any) ([]byte, error) {
	plain, err := json.Marshal(value)
	return r.aead.Seal(nil, nil, plain, []byte(purpose)), err
}

func (r *Remote) unseal(purpose string, sealed []byte, value any) error {
	plain, err := r.aead.Open(nil, nil, sealed, []byte(purpose))
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, value)
}

func (r *Remote) writeSealed(path, purpose string, value any) error {
	sealed, err := r.seal(purpose, value)
	if err != nil {
		return err
	}
	return fsutil.WriteFile(path, sealed)
}

func (r *Remote) readSealed(path, purpose string, value any) error {
	sealed, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return r.unseal(purpose, sealed, value)
}

// credentials reads them afresh, since another process may have refreshed them, or logged out.
func (r *Remote) credentials() (c credentials, err error) {
	if r.unsaved != nil {
		return *r.unsaved, nil
	}
	saved, err := r.read()
	switch {
	case err != nil:
		return c, err
	case saved.KeyID != r.keyID || saved.Address != r.Address:
		return c, memory.Errorf(memory.Conflict, "this machine has logged in anew; restart this program")
	case r.unseal(r.Address, saved.Sealed, &c) != nil || c.Token == nil:
		return c, r.damaged()
	}
	return c, nil
}

// saveCredentials binds them to the address, so that editing the file cannot send them elsewhere.
func (r *Remote) saveCredentials(c credentials) error {
	sealed, err := r.seal(r.Address, c)
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(record{r.Address, r.keySource, r.keyID, sealed}, "", "  ")
	if err != nil {
		return err
	}
	return diskFailure(fsutil.WriteFile(r.path(recordFile), append(data, '\n')))
}
