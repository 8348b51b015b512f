package keys

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

// errRefused marks a write that is known to have left the keychain empty, so
// that the key can go elsewhere without there being two.
var errRefused = errors.New("the keychain refused the key")

// lock serialises writers, because keychains cannot create an entry only if it
// is missing.
func (s *keychainSource) lock(ctx context.Context) (func(), error) {
	if s.KeyDir == "" {
		return nil, memory.Errorf(memory.Invalid,
			"this account has no home folder to keep a key in: set MYCELIUM_KEY_FILE or HOME")
	}
	// The holder may be waiting at an unlock prompt.
	ctx, cancel := context.WithTimeout(ctx, 2*s.timeout())
	defer cancel()
	var unlock func()
	err := fsutil.PrivateDir(s.KeyDir)
	if err == nil {
		unlock, err = fsutil.Lock(ctx, filepath.Join(s.KeyDir, ".lock"))
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return nil, memory.Errorf(memory.Busy,
			"another Mycelium process is storing a key: answer any keychain prompt, then try again")
	case err != nil:
		return nil, memory.Errorf(memory.Unavailable,
			"cannot use the key folder (%v): make it writable, or set MYCELIUM_KEY_FILE", err)
	}
	return func() {
		if s.unfinished == nil {
			unlock()
			return
		}
		// Were it to land later, the write would replace the next holder's key.
		go func() {
			<-s.unfinished
			unlock()
		}()
	}, nil
}

// create stores k and its system key. The caller holds the lock, and has seen
// that there is no recovery key.
func (s *keychainSource) create(ctx context.Context, k Key) (Result, error) {
	orphan, err := s.get(ctx, s.KCSystem)
	if err != nil {
		return Result{}, err
	}
	if orphan != "" {
		return Result{}, memory.Errorf(memory.BadKey,
			"%s holds a system key whose recovery key is missing: run `mycelium key restore`, "+
				"or remove that entry to start with a new key", s.where(s.KCSystem))
	}
	if err := s.set(ctx, s.KCUser, k.Hex()); err != nil {
		if s.unfinished == nil {
			if text, readErr := s.get(ctx, s.KCUser); readErr == nil && text == "" {
				return Result{}, causedError{err, errRefused}
			}
		}
		return Result{}, err
	}
	r := s.result(k)
	r.New = true
	return s.complete(ctx, r), nil
}

// adopt completes a key that was found in the keychain.
func (s *keychainSource) adopt(ctx context.Context, r Result) Result {
	unlock, err := s.lock(ctx)
	if err != nil {
		r.Warnings = append(r.Warnings, err.Error())
		return r
	}
	defer unlock()
	return s.complete(ctx, r)
}

// complete adds the marker and a missing system key to a stored recovery key.
// The vault opens without either, so failures are only warnings.
func (s *keychainSource) complete(ctx context.Context, r Result) Result {
	note := "The recovery key is in " + r.Where + ".\n"
	marker := filepath.Join(s.KeyDir, markerName)
	if err := fsutil.WriteNew(marker, []byte(note)); err != nil && !errors.Is(err, fs.ErrExist) {
		r.Warnings = append(r.Warnings,
			"cannot note that the key is in the keychain ("+err.Error()+"): make that folder writable")
	}
	text, err := s.get(ctx, s.KCSystem)
	if err == nil && text == "" {
		err = s.set(ctx, s.KCSystem, r.Key.System().Hex())
	}
	if err != nil {
		r.Warnings = append(r.Warnings,
			"the recovery key is stored, but the system key is not: no action is needed, since Mycelium derives it")
	}
	if _, system := s.Keychain.(systemKeychain); system {
		r.Warnings = append(r.Warnings, keychainWarnings()...)
	}
	return r
}

// restore stores k and its system key. Whatever an entry held is copied and
// read back before it is replaced. The caller holds the lock.
func (s *keychainSource) restore(ctx context.Context, k Key) (Result, error) {
	r, suffix := s.result(k), asideSuffix()
	for _, entry := range []struct {
		service string
		key     Key
	}{{s.KCUser, k}, {s.KCSystem, k.System()}} {
		old, err := s.get(ctx, entry.service)
		if err != nil {
			return Result{}, err
		}
		if entry.key.matches(old) {
			continue
		}
		if old != "" {
			if err := s.set(ctx, entry.service+suffix, old); err != nil {
				return Result{}, err
			}
			r.Warnings = append(r.Warnings, asideWarning(s.where(entry.service), "service "+entry.service+suffix))
		}
		if err := s.set(ctx, entry.service, entry.key.Hex()); err != nil {
			return Result{}, err
		}
	}
	return s.complete(ctx, r), nil
}
