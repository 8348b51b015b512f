package keys

import (
	"crypto/aes"
	"crypto/cipher"
)

// Wrap seals other, so that only k opens it.
func (k Key) Wrap(other Key) []byte { return k.wrapper().Seal(nil, nil, other[:], nil) }

// Unwrap opens what [Key.Wrap] sealed, and reports whether k sealed it.
func (k Key) Unwrap(wrapped []byte) (Key, bool) {
	raw, err := k.wrapper().Open(nil, nil, wrapped, nil)
	if err != nil || len(raw) != len(k) {
		return Key{}, false
	}
	return Key(raw), true
}

func (k Key) wrapper() cipher.AEAD {
	derived := k.derive("mycelium:key-wrap:v1")
	block, _ := aes.NewCipher(derived[:])          // refuses only other lengths
	aead, _ := cipher.NewGCMWithRandomNonce(block) // refuses only other ciphers
	return aead
}
