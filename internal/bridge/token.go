package bridge

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"io/fs"
	"net/url"
	"path/filepath"

	"mycelium/internal/bridge/secret"
	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

const minToken = 16

// Token is where the secret of the bridge's URL comes from.
type Token struct {
	Fixed string // from the settings; it beats the stored one
	Dir   string // the bridge's folder
}

func (t Token) file() string { return filepath.Join(t.Dir, "token") }

// Current returns the token. It reads the stored one afresh, so that a rotation
// holds from the next request.
func (t Token) Current() (string, error) {
	if t.Fixed != "" {
		if len(t.Fixed) < minToken {
			return "", memory.Errorf(memory.Invalid, "MUSE_MCP_TOKEN is shorter than %d characters, and it is all that guards the bridge; set a longer one, or unset it and run `mycelium bridge rotate`", minToken)
		}
		return t.Fixed, nil
	}
	token, err := secret.Read(t.file())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", memory.Errorf(memory.NotFound, "the bridge has no token yet; run `mycelium bridge rotate` to make one, or set MUSE_MCP_TOKEN")
	case err != nil:
		return "", memory.Errorf(memory.Invalid, "the token in %s is refused (%v); run `mycelium bridge rotate` to replace it", t.file(), err)
	case len(token) < minToken:
		return "", memory.Errorf(memory.Invalid, "the token in %s is shorter than %d characters; run `mycelium bridge rotate` to replace it", t.file(), minToken)
	}
	return token, nil
}

// Rotate replaces the stored token.
func (t Token) Rotate() error {
	if t.Fixed != "" {
		return memory.Errorf(memory.Invalid, "MUSE_MCP_TOKEN is set, and would beat a stored token; change that setting and restart the bridge, or unset it and rotate again")
	}
	if err := fsutil.PrivateDir(t.Dir); err != nil {
		return err
	}
	var random [32]byte
	rand.Read(random[:])
	return fsutil.WriteFile(t.file(), []byte(base64.RawURLEncoding.EncodeToString(random[:])+"\n"))
}

// URL returns the secret address of a bridge that is reached at origin.
func (t Token) URL(origin string) (string, error) {
	token, err := t.Current()
	if err != nil {
		return "", err
	}
	return origin + endpoint(url.PathEscape(token)), nil
}

func endpoint(token string) string { return "/mcp-" + token + "/mcp" }
