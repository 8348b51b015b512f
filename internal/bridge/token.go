package bridge

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"mycelium/internal/bridge/secret"
	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

const minToken = 16

// Token is where the secret in the bridge's URL comes from. The bridge's folder
// holds only its hash, which is enough to check a request, so a copy of that
// folder does not give the URL away. The token itself is kept in KeyDir, only
// so that the URL can be printed again.
type Token struct {
	Fixed  string // from the settings; it takes the place of the stored one
	Dir    string // the bridge's folder
	KeyDir string
}

// plainFile is where version 0.1.0 kept the token. One that is found there is the current one.
func (t Token) plainFile() string { return filepath.Join(t.Dir, "token") }

func (t Token) hashFile() string { return filepath.Join(t.Dir, "token.sha256") }

// keptFile is named after the hash, since several bridges may share KeyDir.
func (t Token) keptFile(hash string) string {
	return filepath.Join(t.KeyDir, fmt.Sprintf("bridge-%.16s.token", hash))
}

func hashOf(token string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(token))) }

// current returns the token's hash, and the token too if it is in the settings or
// the plain file. It reads afresh, so that a rotation holds from the next request.
func (t Token) current() (hash, token string, err error) {
	if t.Fixed != "" && len(t.Fixed) < minToken {
		return "", "", memory.Errorf(memory.Invalid,
			"MUSE_MCP_TOKEN is shorter than %d characters, and it is all that "+
				"guards the bridge; set a longer one, or unset it and run `mycelium bridge rotate`", minToken)
	} else if t.Fixed != "" {
		return hashOf(t.Fixed), t.Fixed, nil
	}
	file := t.plainFile()
	token, err = secret.Read(file)
	if hash = hashOf(token); errors.Is(err, fs.ErrNotExist) {
		file = t.hashFile()
		hash, err = secret.Read(file)
	} else if err == nil && len(token) < minToken {
		err = fmt.Errorf("it is shorter than %d characters", minToken)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = memory.Errorf(memory.NotFound,
			"the bridge has no token yet; run `mycelium bridge rotate` to make one, or set MUSE_MCP_TOKEN")
	case err != nil:
		err = memory.Errorf(memory.Invalid,
			"the token in %s is refused (%v); run `mycelium bridge rotate` to replace it", file, err)
	}
	return hash, token, err
}

// Check says why there is no usable token.
func (t Token) Check() error {
	_, _, err := t.current()
	return err
}

// Hide moves a plain token out of the bridge's folder. The URL stays the same.
func (t Token) Hide() error {
	t.Fixed = "" // a token that the setting overrides would work again without it
	if _, token, err := t.current(); err == nil && token != "" {
		return t.store(token)
	}
	return nil
}

// Rotate replaces the stored token.
func (t Token) Rotate() error {
	if t.Fixed != "" {
		return memory.Errorf(memory.Invalid, "MUSE_MCP_TOKEN is set, and would be used instead of a stored token; "+
			"change that setting and restart the bridge, or unset it and rotate again")
	}
	var random [32]byte
	rand.Read(random[:])
	return t.store(base64.RawURLEncoding.EncodeToString(random[:]))
}

// store makes token the current one. Wherever it is cut short, one URL works and can be printed.
func (t Token) store(token string) error {
	hash := hashOf(token)
	for _, file := range [][2]string{{t.keptFile(hash), token}, {t.hashFile(), hash}} {
		if !filepath.IsAbs(file[0]) {
			return memory.Errorf(memory.Unavailable,
				"there is no home folder for the bridge's token; set MUSE_MCP_TOKEN")
		}
		if err := fsutil.PrivateDir(filepath.Dir(file[0])); err != nil {
			return err
		}
		if err := fsutil.WriteFile(file[0], []byte(file[1]+"\n")); err != nil {
			return err
		}
	}
	if err := os.Remove(t.plainFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return fsutil.SyncDir(t.Dir)
}

// URL returns the secret address of a bridge that is reached at origin.
func (t Token) URL(origin string) (string, error) {
	hash, token, err := t.current()
	if err != nil {
		return "", err
	}
	if token == "" {
		if token, err = secret.Read(t.keptFile(hash)); err != nil || hashOf(token) != hash {
			return "", memory.Errorf(memory.NotFound, "the URL still works, but cannot be printed without %s; "+
				"bring that file here with mode 0600, or run `mycelium bridge rotate` for a new URL", t.keptFile(hash))
		}
	}
	return origin + "/mcp-" + url.PathEscape(token) + "/mcp", nil
}

// opens reports whether path is the secret one. It compares hashes, so that not
// even the token's length shows in the time taken.
func (t Token) opens(path string) bool {
	given, hasPrefix := strings.CutPrefix(strings.TrimSuffix(path, "/"), "/mcp-")
	given, hasSuffix := strings.CutSuffix(given, "/mcp")
	hash, _, err := t.current()
	return subtle.ConstantTimeCompare([]byte(hash), []byte(hashOf(given))) == 1 && err == nil && hasPrefix && hasSuffix
}
