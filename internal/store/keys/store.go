package keys

import (
	"context"
	"errors"
	"fmt"

	"mycelium/internal/memory"
)

// Provision returns the key that [Load] finds. Only if Load reports [ErrNoKey]
// does it generate one, store it and read it back. Racing calls, in any number
// of processes, end with the same key, and at most one reports it as new.
//
// Call it only when there is no vault: a new key cannot open an old one.
func Provision(ctx context.Context, o Options) (Result, error) {
	r, err := Load(ctx, o)
	if err == nil && r.Source == SourceKeychain {
		return o.keychain().adopt(ctx, r), nil
	}
	if !errors.Is(err, ErrNoKey) || o.source() == SourceEnv {
		return r, err
	}
	if o.SystemKey != "" {
		return Result{}, memory.Errorf(memory.BadKey,
			"%s is set without its recovery key: set %s too, or remove %[1]s to start with a new key",
			systemVar, masterVar)
	}
	if o.source() == SourceFile {
		return o.file().create(Generate())
	}

	kc := o.keychain()
	unlock, err := kc.lock(ctx)
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	// Another process may have stored a key while this one waited.
	if r, err := Load(ctx, o); !errors.Is(err, ErrNoKey) {
		return r, err
	}
	k := Generate()
	r, err = kc.create(ctx, k)
	if o.source() == "" && (kc.absent(err) || errors.Is(err, errRefused)) {
		return warnOfFile(o.file().create(k))
	}
	return r, err
}

// Restore stores k, which the caller has checked against the vault, where
// [Load] will find it. Anything else stored there is first set aside, and a
// warning says where. A source that cannot be written (env, 1Password, a
// systemd credential) is an error unless it holds k already.
func Restore(ctx context.Context, o Options, k Key) (Result, error) {
	if err := checkSystem(k, string(o.SystemKey), systemVar); err != nil {
		return Result{}, err
	}
	file := o.file()
	switch source := o.source(); {
	case source == SourceFile, source == "" && file.exists():
		return file.restore(k)
	case source == SourceEnv:
		return confirm(ctx, o, k,
			"set "+masterVar+" to this key, or unset it and MYCELIUM_KEY_SOURCE and run this again")
	case source != SourceKeychain && source != "":
		return confirm(ctx, o, k, "save this key in 1Password where MYCELIUM_OP_USER points, "+
			"or set MYCELIUM_KEY_SOURCE to keychain or file and run this again")
	}

	kc := o.keychain()
	unlock, err := kc.lock(ctx)
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	r, err := kc.restore(ctx, k)
	// The file is searched first, so it also wins over one that a racing
	// Provision made while this call waited for the lock.
	if o.source() == "" && (errors.Is(err, ErrNoKeychain) || file.exists()) {
		return warnOfFile(file.restore(k))
	}
	return r, err
}

// confirm succeeds if a source that cannot be written already holds k.
func confirm(ctx context.Context, o Options, k Key, remedy string) (Result, error) {
	if r, err := Load(ctx, o); err == nil && r.Key == k {
		return r, nil
	}
	return Result{}, memory.Errorf(memory.Invalid,
		"the key source is %s, which Mycelium cannot write to: %s", o.source(), remedy)
}

func warnOfFile(r Result, err error) (Result, error) {
	if err != nil {
		return Result{}, err
	}
	r.Warnings = append(r.Warnings, fmt.Sprintf(
		"no keychain could take the recovery key, so it is in %s: whoever can read that file can open the vault, "+
			"so keep it out of backups that hold the vault", r.Where))
	return r, nil
}
