// Package keys finds, makes and stores the recovery key. Nothing here deletes
// or overwrites a key without keeping a copy. Errors are [memory.Error]
// values that never hold a key.
package keys

import (
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"io"
	"strings"
	"unicode"

	"mycelium/internal/memory"
)

const hidden = "[secret]"

// Key is a 256-bit key. It hides itself from fmt, JSON and slog; [Key.Hex] is
// the way to show it. fmt cannot call the methods of an unexported field, so
// hold a *Key there if the struct might be printed.
type Key [32]byte

// Generate returns a new random key.
func Generate() Key {
	var k Key
	_, _ = rand.Read(k[:]) // never fails
	return k
}

// Parse reads 64 hex digits in either case, ignoring white space anywhere. Its
// errors are [memory.BadKey] and never repeat the input.
func Parse(text string) (Key, error) { return parse(text, "the key") }

// parse is [Parse], with what naming the text in errors.
func parse(text, what string) (Key, error) {
	digits := strings.Map(func(r rune) rune {
		// Editors and web pages add byte order marks and zero-width spaces.
		if unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' {
			return -1
		}
		return r
	}, text)
	const remedy = "a key is 64 digits of 0-9 and a-f; compare it with your saved copy"
	if strings.Trim(digits, "0123456789abcdefABCDEF") != "" {
		return Key{}, memory.Errorf(memory.BadKey, "%s has a character that is not a hex digit: %s", what, remedy)
	}
	raw, err := hex.DecodeString(digits)
	if err != nil || len(raw) != len(Key{}) {
		return Key{}, memory.Errorf(memory.BadKey, "%s has %d digits: %s", what, len(digits), remedy)
	}
	return Key(raw), nil
}

// Hex returns the key as 64 lower-case hex digits.
func (k Key) Hex() string { return hex.EncodeToString(k[:]) }

// System derives the system key from the recovery key k.
func (k Key) System() Key { return k.derive("mycelium:system-key:v1") }

// ID returns a short name for k, which reveals nothing of it.
func (k Key) ID() string { return k.derive("mycelium:key-id:v1").Hex()[:16] }

func (k Key) derive(purpose string) Key {
	derived, err := hkdf.Key(sha256.New, k[:], nil, purpose, len(k))
	if err != nil {
		panic(err) // HKDF refuses only lengths other than these
	}
	return Key(derived)
}

// matches reports whether text spells k.
func (k Key) matches(text string) bool {
	other, err := Parse(text)
	return err == nil && subtle.ConstantTimeCompare(k[:], other[:]) == 1
}

// Format implements [fmt.Formatter].
func (Key) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, hidden) }

// MarshalText implements [encoding.TextMarshaler], which JSON and slog use.
func (Key) MarshalText() ([]byte, error) { return []byte(hidden), nil }

// Secret is text that may spell a key. It hides itself as [Key] does.
type Secret string

// Format implements [fmt.Formatter].
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, hidden) }

// MarshalText implements [encoding.TextMarshaler], which JSON and slog use.
func (Secret) MarshalText() ([]byte, error) { return []byte(hidden), nil }
