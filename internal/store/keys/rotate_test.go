package keys

import (
	"errors"
	"testing"
)

// Whichever call the keychain fails at, both keys stay in it, and a repeat finishes.
func TestPromotionSurvivesAKeychainThatFailsAtAnyCall(t *testing.T) {
	next := Generate()
	for failAt, failed := 1, true; failed; failAt++ {
		kc := holding("user", masterHex, "system", systemHex)
		o := scratch(t, kc)
		current, err := Load(t.Context(), o)
		must(t, err)
		must(t, Stage(t.Context(), o, current, next))
		wantLoads(t, o, master, SourceKeychain)

		calls := 0
		kc.onGet = func(string) error {
			if calls++; calls >= failAt {
				return errors.New("locked")
			}
			return nil
		}
		kc.onSet = kc.onGet
		_, replaced, err := Promote(t.Context(), o, SourceKeychain, next)
		kc.onGet, kc.onSet = nil, nil
		if failed = err != nil; failed {
			staged, err := Staged(t.Context(), o)
			must(t, err)
			_, _, err = Promote(t.Context(), o, staged.Source, staged.Key)
			must(t, err)
		} else {
			old, err := Replaced(t.Context(), o, replaced)
			must(t, err)
			equal(t, old.Key, master)
			equal(t, failAt > 3, true)
		}
		wantLoads(t, o, next, SourceKeychain)
		_, err = Staged(t.Context(), o)
		wantNoKey(t, err)
		kept := false
		for _, value := range kc.entries.Range {
			kept = kept || value == masterHex
		}
		equal(t, kept, true)
	}
}
