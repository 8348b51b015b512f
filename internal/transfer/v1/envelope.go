package v1

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"regexp"

	"mycelium/internal/store/keys"
)

// envelope is an encrypted value, once its base64 and JSON are undone.
type envelope struct {
	Scope   string `json:"s"`
	User    string `json:"u"`
	Nonce   []byte `json:"iv"`
	Sealed  []byte `json:"ct"`
	DataKey []byte `json:"dk"` // wrapped
}

var (
	envelopeStart = []byte("eyJ2Ijo") // {"v":
	onlyBase64    = regexp.MustCompile(`^[A-Za-z0-9+/=]*$`)

	errBroken = errors.New("is cut short or damaged")
	errSealed = errors.New("cannot be decrypted: it is damaged, or under another key")
)

// parseEnvelope returns nil for a value that is not an envelope, and an error
// for what is left of one: that must not pass for the owner's text.
func parseEnvelope(value []byte) (*envelope, error) {
	if value = bytes.TrimSpace(value); !bytes.HasPrefix(value, envelopeStart) {
		return nil, nil
	}
	text, err := base64.StdEncoding.AppendDecode(nil, value)
	var e envelope
	switch {
	case err == nil && json.Unmarshal(text, &e) == nil:
		if e.Sealed == nil && e.DataKey == nil {
			return nil, nil
		}
		return &e, nil
	case bytes.Contains(text, []byte(`"iv":"`)), onlyBase64.Match(value):
		return nil, errBroken
	}
	return nil, nil
}

// keyring opens envelopes under one recovery key.
type keyring struct {
	master   *keys.Key
	wrapping map[[2]string]cipher.Block // by user and scope
}

func newKeyring(master keys.Key) *keyring { return &keyring{&master, map[[2]string]cipher.Block{}} }

// open returns what an envelope holds, and any other value as it is.
func (k *keyring) open(value []byte) ([]byte, error) {
	e, err := parseEnvelope(value)
	if e == nil {
		return value, err
	}
	block, err := aes.NewCipher(unwrap(k.wrapper(e.User, e.Scope), e.DataKey))
	if err != nil {
		return nil, errSealed
	}
	aead, err := cipher.NewGCMWithNonceSize(block, len(e.Nonce))
	if err != nil {
		return nil, errSealed
	}
	plain, err := aead.Open(e.Sealed[:0], e.Nonce, e.Sealed, nil)
	if err != nil {
		return nil, errSealed
	}
	return plain, nil
}

func (k *keyring) wrapper(user, scope string) cipher.Block {
	name := [2]string{user, scope}
	if k.wrapping[name] == nil {
		base := k.master[:]
		if user != "" {
			base = derive(base, "mycelium:user:"+user+":v1")
		}
		k.wrapping[name], _ = aes.NewCipher(derive(base, "mycelium:scope:"+scope+":v1")) // the key has a valid length
	}
	return k.wrapping[name]
}

func derive(secret []byte, info string) []byte {
	key, _ := hkdf.Key(sha256.New, secret, nil, info, sha256.Size) // refuses only other lengths
	return key
}

// unwrap undoes the AES key wrap of RFC 3394. It returns nil if the check fails.
func unwrap(wrapper cipher.Block, wrapped []byte) []byte {
	const half, intact = 8, 0xA6A6A6A6A6A6A6A6
	if len(wrapped)%half != 0 || len(wrapped) < 3*half || len(wrapped) > 5*half {
		return nil
	}
	check, key := binary.BigEndian.Uint64(wrapped), bytes.Clone(wrapped[half:])
	parts := len(key) / half
	block := make([]byte, aes.BlockSize)
	for step := 6 * parts; step > 0; step-- {
		part := key[(step-1)%parts*half:][:half]
		binary.BigEndian.PutUint64(block, check^uint64(step))
		copy(block[half:], part)
		wrapper.Decrypt(block, block)
		check = binary.BigEndian.Uint64(block)
		copy(part, block[half:])
	}
	if check != intact {
		return nil
	}
	return key
}
