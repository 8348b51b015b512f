package keys

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mycelium/internal/memory"
)

// Keychain is a store of secrets. Its calls may block for ever; this package
// applies the deadline.
type Keychain interface {
	// Get returns "" for an entry that does not exist, and an error matching
	// [ErrNoKeychain] if there is no keychain to ask.
	Get(service, account string) (string, error)
	// Set creates or replaces an entry.
	Set(service, account, secret string) error
	// Delete removes an entry, if it exists.
	Delete(service, account string) error
}

// ErrNoKeychain means that no keychain answers, as on a headless server. One
// that is locked or broken is a different error, since it may hold a key.
var ErrNoKeychain = errors.New("no keychain answers")

// markerName is a file in the key folder, present once the keychain holds a
// key. It stops a session that cannot reach the keychain, such as one over
// SSH, from concluding that there is no key and making a second.
const markerName = "kept-in-keychain"

// keychainSource is the keychain source.
type keychainSource struct {
	Options
	unfinished <-chan struct{} // closed when a write that timed out returns
}

func (o Options) keychain() *keychainSource {
	if o.Keychain == nil {
		o.Keychain = systemKeychain{}
	}
	return &keychainSource{Options: o}
}

func (s *keychainSource) where(service string) string {
	return fmt.Sprintf("the keychain (service %s, account %s)", service, s.KCAccount)
}

func (s *keychainSource) result(k Key) Result {
	return Result{Key: k, Source: SourceKeychain, Where: s.where(s.KCUser)}
}

func (s *keychainSource) load(ctx context.Context) (Result, error) {
	text, err := s.get(ctx, s.KCUser)
	if err != nil {
		return Result{}, err
	}
	if text == "" {
		return Result{}, noKey(s.where(s.KCUser))
	}
	k, err := parse(text, "the key in "+s.where(s.KCUser))
	if err != nil {
		return Result{}, err
	}
	if text, err = s.get(ctx, s.KCSystem); err == nil {
		err = checkSystem(k, text, s.where(s.KCSystem))
	}
	return s.result(k), err
}

// absent reports whether err shows that there is no keychain, and nothing
// shows that there has been one.
func (s *keychainSource) absent(err error) bool {
	if !errors.Is(err, ErrNoKeychain) {
		return false
	}
	if s.KeyDir == "" {
		return true
	}
	_, err = os.Lstat(filepath.Join(s.KeyDir, markerName))
	return errors.Is(err, fs.ErrNotExist)
}

func (s *keychainSource) get(ctx context.Context, service string) (string, error) {
	var text string
	_, err := s.call(ctx, func() (err error) {
		text, err = s.Keychain.Get(service, s.KCAccount)
		return err
	})
	if err != nil {
		return "", keychainFailed("read", err.Error(), err)
	}
	return text, nil
}

// set writes an entry and reads it back.
func (s *keychainSource) set(ctx context.Context, service, secret string) error {
	unfinished, err := s.call(ctx, func() error { return s.Keychain.Set(service, s.KCAccount, secret) })
	if err != nil {
		s.unfinished = unfinished
		return keychainFailed("write to", strings.ReplaceAll(err.Error(), secret, hidden), err)
	}
	stored, err := s.get(ctx, service)
	if err == nil && strings.TrimSpace(stored) != strings.TrimSpace(secret) {
		return keychainFailed("write to", "it did not keep the entry", nil)
	}
	return err
}

// call runs f under the deadline. f cannot be stopped: if it is abandoned, the
// channel is closed when it returns.
func (s *keychainSource) call(ctx context.Context, f func() error) (<-chan struct{}, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, s.timeout(), fmt.Errorf("no answer in %v", s.timeout()))
	defer cancel()
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = f()
	}()
	select {
	case <-done:
		return nil, err
	case <-ctx.Done():
		return done, context.Cause(ctx)
	}
}

// causedError is an error that is safe to show, and also matches its cause.
type causedError struct{ shown, cause error }

func (e causedError) Error() string   { return e.shown.Error() }
func (e causedError) Unwrap() []error { return []error{e.shown, e.cause} }

func keychainFailed(action, detail string, cause error) error {
	remedy := "unlock it and try again"
	if errors.Is(cause, ErrNoKeychain) {
		remedy = "run this in your desktop session, or pass on its DBUS_SESSION_BUS_ADDRESS"
	}
	shown := memory.Errorf(memory.Unavailable,
		"cannot %s the keychain (%s): %s; to do without it, "+
			"set MYCELIUM_KEY_SOURCE=file and run `mycelium key restore`, or `mycelium init` for a first vault",
		action, detail, remedy)
	if cause == nil {
		return shown
	}
	return causedError{shown, cause}
}
