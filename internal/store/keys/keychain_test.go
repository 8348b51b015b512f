package keys

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"mycelium/internal/memory"
)

var errLocked = errors.New("locked")

func TestProvisionStoresBothKeys(t *testing.T) {
	kc := holding()
	o := scratch(t, kc)
	_, err := Load(t.Context(), o)
	wantNoKey(t, err)
	r, err := Provision(t.Context(), o)
	must(t, err)
	equal(t, r.New, true)
	equal(t, len(r.Warnings), 0)
	equal(t, kc.entry("system"), r.Key.System().Hex())
	equal(t, o.file().exists(), false)
	wantLoads(t, o, r.Key, SourceKeychain)
}

func TestProvisionReusesStoredKey(t *testing.T) {
	kc := holding("user", masterHex)
	r, err := Provision(t.Context(), scratch(t, kc))
	must(t, err)
	equal(t, r.Key, master)
	equal(t, r.New, false)
	equal(t, kc.entry("system"), systemHex)
}

func TestProvisionMakesNoKeyWhenOneMayBeHidden(t *testing.T) {
	hang := func(string) error { <-t.Context().Done(); return nil }
	for _, tc := range []struct {
		kc    *fakeKeychain
		code  memory.Code
		words string
	}{
		{&fakeKeychain{onGet: failWith(errLocked)}, memory.Unavailable, "unlock it"},
		{&fakeKeychain{onGet: hang}, memory.Unavailable, "no answer"},
		{holding("user", masterHex[:60]), memory.BadKey, "60 digits"},
		{holding("system", systemHex), memory.BadKey, "key restore"},
		{holding("user", masterHex, "system", masterHex), memory.BadKey, "remove it"},
	} {
		o := scratch(t, tc.kc)
		if tc.words == "no answer" {
			o.Timeout = 10 * time.Millisecond
		}
		before := tc.kc.entry("user")
		_, err := Provision(t.Context(), o)
		wantFailure(t, err, tc.code, tc.words)
		equal(t, tc.kc.entry("user"), before)
		equal(t, o.file().exists(), false)
	}
}

func TestLoneSystemKeyVariableStopsProvision(t *testing.T) {
	kc := holding()
	o := scratch(t, kc)
	o.SystemKey = systemHex
	_, err := Provision(t.Context(), o)
	wantFailure(t, err, memory.BadKey, "remove SYSTEM_KEY")
	equal(t, kc.entry("user"), "")
}

func TestUnreachableKeychainIsNotAnEmptyOne(t *testing.T) {
	chosen := scratch(t, headless())
	chosen.Source = SourceKeychain

	usedBefore := scratch(t, holding())
	_, err := Provision(t.Context(), usedBefore)
	must(t, err)
	usedBefore.Keychain = headless()

	for _, o := range []Options{chosen, usedBefore} {
		_, err := Provision(t.Context(), o)
		wantFailure(t, err, memory.Unavailable, "desktop session")
		equal(t, o.file().exists(), false)
	}
}

func TestKeychainThatKeepsNothing(t *testing.T) {
	for _, kc := range []*fakeKeychain{{forgetful: true}, {onSet: failWith(errLocked)}} {
		o := scratch(t, kc)
		o.Source = SourceKeychain
		_, err := Provision(t.Context(), o)
		wantFailure(t, err, memory.Unavailable, "cannot write to")

		o.Source = ""
		r, err := Provision(t.Context(), o)
		must(t, err)
		equal(t, len(r.Warnings), 1)
		wantLoads(t, o, r.Key, SourceFile)
	}
}

func TestLateWriteCannotReplaceAnotherKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		answer := make(chan struct{})
		kc := &fakeKeychain{onSet: func(string) error { <-answer; return nil }}
		o := scratch(t, kc)
		o.Timeout = time.Second
		_, err := Provision(t.Context(), o)
		wantFailure(t, err, memory.Unavailable, "no answer")
		_, err = Provision(t.Context(), o)
		wantFailure(t, err, memory.Busy, "try again")

		close(answer)
		r, err := Provision(t.Context(), o)
		must(t, err)
		equal(t, r.New, false)
		equal(t, r.Key.Hex(), kc.entry("user"))
	})
}

func TestRacingProvisionsWriteOnce(t *testing.T) {
	var writes atomic.Int32
	kc := &fakeKeychain{onSet: func(string) error {
		writes.Add(1)
		time.Sleep(5 * time.Millisecond) // let the others catch up
		return nil
	}}
	o := scratch(t, kc)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			r, err := Provision(t.Context(), o)
			equal(t, err, nil)
			equal(t, r.Key.Hex(), kc.entry("user"))
		})
	}
	wg.Wait()
	equal(t, writes.Load(), 2)
}

func TestRestoreSetsOtherEntriesAside(t *testing.T) {
	old := Generate()
	kc := holding("user", old.Hex(), "system", old.System().Hex())
	o := scratch(t, kc)
	r, err := Restore(t.Context(), o, master)
	must(t, err)
	wantLoads(t, o, master, SourceKeychain)
	equal(t, len(r.Warnings), 2)
	for i, k := range []Key{old, old.System()} {
		_, rest, _ := strings.Cut(r.Warnings[i], "kept as service ")
		service, _, _ := strings.Cut(rest, ":")
		equal(t, kc.entry(service), k.Hex())
	}
	r, err = Restore(t.Context(), o, master)
	must(t, err)
	equal(t, len(r.Warnings), 0)
}

func TestRestoreReplacesNothingItCouldNotCopy(t *testing.T) {
	old := Generate().Hex()
	unreadable, full := holding("user", old), holding("user", old)
	unreadable.onGet = failWith(errLocked)
	full.onSet = func(service string) error {
		if service != "user" {
			return errors.New("full")
		}
		return nil
	}
	for _, kc := range []*fakeKeychain{unreadable, full} {
		o := scratch(t, kc)
		_, err := Restore(t.Context(), o, master)
		wantFailure(t, err, memory.Unavailable, "keychain")
		equal(t, kc.entry("user"), old)
		equal(t, o.file().exists(), false)
	}
}
