package keys

import (
	"errors"
	"testing"

	"mycelium/internal/memory"
)

func TestLoginKeyIsKeptApartFromTheRecoveryKey(t *testing.T) {
	for want, kc := range map[Source]*fakeKeychain{SourceKeychain: holding(), SourceFile: headless()} {
		o := scratch(t, kc)
		made, err := NewLoginKey(t.Context(), o)
		if err != nil || made.Source != want {
			t.Fatalf("it went to %q, want %q: %v", made.Source, want, err)
		}
		if found, err := LoginKey(t.Context(), o, want, made.Key.ID()); err != nil || found.Key != made.Key {
			t.Errorf("%s: it was not found again: %v", want, err)
		}
		if _, err := Load(t.Context(), o); !errors.Is(err, ErrNoKey) {
			t.Errorf("%s: it was taken for a recovery key: %v", want, err)
		}
		if err := RemoveLoginKey(t.Context(), o, want, made.Key.ID()); err != nil {
			t.Fatal(err)
		}
		if _, err := LoginKey(t.Context(), o, want, made.Key.ID()); memory.CodeOf(err) != memory.BadKey {
			t.Errorf("%s: after its removal: %v", want, err)
		}
	}
}
