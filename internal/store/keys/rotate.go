package keys

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

// nextSuffix names the file or keychain service where a rotation keeps its new
// key until the vault is sealed under it.
const nextSuffix = ".next"

// Writable reports whether Mycelium can replace a key that [Load] found.
func (o Options) Writable(found Result) bool {
	return found.Source == SourceKeychain || found.Source == SourceFile && !o.file().credential
}

// beside reads the key kept under the usual name plus suffix. The error matches
// [ErrNoKey] if there is none.
func beside(ctx context.Context, o Options, suffix string) (Result, error) {
	source, file := o.source(), o.file()
	if file.path != "" {
		file.path += suffix
	}
	if source == SourceFile || source == "" && file.exists() {
		return file.load()
	}
	if source != SourceKeychain && source != "" {
		return Result{}, noKey("the source " + string(source))
	}
	kc := o.keychain()
	where := kc.where(o.KCUser + suffix)
	text, err := kc.get(ctx, o.KCUser+suffix)
	if err == nil && text == "" || kc.absent(err) {
		return Result{}, noKey(where)
	}
	if err != nil {
		return Result{}, err
	}
	k, err := parse(text, "the key in "+where)
	return Result{Key: k, Source: SourceKeychain, Where: where}, err
}

// Staged returns the key that [Stage] stored, if it has not been promoted.
func Staged(ctx context.Context, o Options) (Result, error) { return beside(ctx, o, nextSuffix) }

var asideID = regexp.MustCompile(`^\d{8}-[a-z2-7]{10}$`)

// Replaced returns a key that a rotation or [Restore] set aside, given the
// DATE-ID that ends its name.
func Replaced(ctx context.Context, o Options, id string) (Result, error) {
	if !asideID.MatchString(id) {
		return Result{}, memory.Errorf(memory.Invalid,
			"a replaced key is named by what follows %q in its file or keychain service, "+
				"such as 20260131-abcdefghij", asideMark)
	}
	r, err := beside(ctx, o, asideMark+id)
	if errors.Is(err, ErrNoKey) {
		err = memory.Errorf(memory.NotFound,
			"no replaced key is named %s: look for names with %q beside the key file, or in the keychain",
			id, asideMark)
	}
	return r, err
}

// Stage stores next beside the current key, which must be [Options.Writable],
// and reads it back. A key that an earlier rotation left there is set aside.
func Stage(ctx context.Context, o Options, current Result, next Key) error {
	stored, err := Load(ctx, o)
	if err == nil && stored.Key != current.Key {
		err = memory.Errorf(memory.Busy,
			"%s does not hold the vault's key: run `mycelium key show | mycelium key restore`, then try again",
			stored.Where)
	}
	if err != nil {
		return err
	}
	if current.Source == SourceFile {
		file := o.file()
		file.path += nextSuffix
		_, err := file.restore(next)
		return err
	}
	kc := o.keychain()
	unlock, err := kc.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	service := o.KCUser + nextSuffix
	left, err := kc.get(ctx, service)
	if err == nil && left != "" {
		err = kc.set(ctx, service+asideSuffix(), left)
	}
	if err != nil {
		return err
	}
	return kc.set(ctx, service, next.Hex())
}

// Promote makes a staged key the recovery key, and returns the id under which
// [Replaced] finds the old one: "" if an earlier call got that far. It may be
// repeated after any interruption, and by racing processes.
func Promote(ctx context.Context, o Options, source Source, next Key) (r Result, replaced string, err error) {
	suffix := asideSuffix()
	var kept bool
	if source == SourceFile {
		r, kept, err = o.file().promote(next, suffix)
	} else {
		r, kept, err = o.keychain().promote(ctx, next, suffix)
	}
	if kept {
		replaced = strings.TrimPrefix(suffix, asideMark)
	}
	return r, replaced, err
}

// promote never leaves the file missing, which would look like a new machine.
func (f keyFile) promote(next Key, suffix string) (r Result, kept bool, err error) {
	if f.exists() {
		old, _, err := f.read()
		if err != nil {
			return Result{}, false, err
		}
		if kept = !next.matches(old); kept {
			if err := fsutil.WriteNew(f.path+suffix, []byte(old)); err != nil {
				return Result{}, false, f.writeFailed(err)
			}
		}
	}
	if err := fsutil.WriteFile(f.path, []byte(next.Hex()+"\n")); err != nil {
		return Result{}, kept, f.writeFailed(err)
	}
	if r, err = f.load(); err != nil {
		return Result{}, kept, err
	}
	if err := os.Remove(f.path + nextSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.Warnings = append(r.Warnings, leftoverWarning(f.path+nextSuffix))
	}
	return r, kept, nil
}

func (s *keychainSource) promote(ctx context.Context, next Key, suffix string) (r Result, kept bool, err error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return Result{}, false, err
	}
	defer unlock()
	old, err := s.get(ctx, s.KCUser)
	if err == nil && old != "" && !next.matches(old) {
		err = s.set(ctx, s.KCUser+suffix, old)
		kept = err == nil
	}
	// The old system key needs no copy: the old recovery key derives it.
	if err == nil {
		err = s.set(ctx, s.KCSystem, next.System().Hex())
	}
	if err == nil {
		err = s.set(ctx, s.KCUser, next.Hex())
	}
	if err != nil {
		return Result{}, kept, err
	}
	r = s.result(next)
	if _, err := s.call(ctx, func() error { return s.Keychain.Delete(s.KCUser+nextSuffix, s.KCAccount) }); err != nil {
		r.Warnings = append(r.Warnings, leftoverWarning(s.where(s.KCUser+nextSuffix)))
	}
	return r, kept, nil
}

func leftoverWarning(where string) string {
	return "a second copy of the new key is left in " + where + ": you may delete it"
}
