package keys

import (
	"context"
	"errors"

	"mycelium/internal/memory"
)

// Load returns the recovery key, and writes nothing. Its error matches
// [ErrNoKey] if there is none. Otherwise the code is [memory.Unavailable] for a
// source that failed or is locked, and [memory.BadKey] for a key that is
// malformed or unsafely kept.
func Load(ctx context.Context, o Options) (Result, error) {
	r, err := load(ctx, o)
	if err == nil {
		err = checkSystem(r.Key, string(o.SystemKey), systemVar)
	}
	if err != nil {
		return Result{}, err
	}
	return r, nil
}

func load(ctx context.Context, o Options) (Result, error) {
	switch o.source() {
	case SourceEnv:
		return loadEnv(o)
	case SourceFile:
		return o.file().load()
	case SourceKeychain:
		return o.keychain().load(ctx)
	case SourceOnePassword:
		return loadOnePassword(ctx, o)
	case "":
		return search(ctx, o)
	}
	return Result{}, memory.Errorf(memory.Invalid,
		"unknown key source: set MYCELIUM_KEY_SOURCE to env, keychain, 1password or file")
}

// search looks wherever [Provision] may have put a key. The file comes first,
// because reading it cannot raise a prompt.
func search(ctx context.Context, o Options) (Result, error) {
	file := o.file()
	if r, err := file.load(); !errors.Is(err, ErrNoKey) {
		return r, err
	}
	kc := o.keychain()
	r, err := kc.load(ctx)
	switch {
	case errors.Is(err, ErrNoKey):
		return Result{}, noKey(masterVar + ", the keychain or " + file.where())
	case kc.absent(err):
		return Result{}, noKey(masterVar + " or " + file.where() + ", and no keychain answers")
	}
	return r, err
}
