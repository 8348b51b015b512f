// Package secret reads a token from a private file.
package secret

import (
	"errors"
	"os"
	"runtime"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mycelium/internal/memory"
)

var (
	// ErrExposed is the error for a file that other users can read.
	ErrExposed = errors.New("other users can read it")

	errNotToken = errors.New("it is not a file that holds one token")
)

// Read returns the one word in the file at path.
func Read(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular() || info.Size() > 64<<10:
		return "", errNotToken
	case runtime.GOOS != "windows" && info.Mode().Perm()&0o044 != 0:
		return "", ErrExposed
	}
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return "", err
	}
	words := strings.Fields(string(data))
	if len(words) != 1 || strings.ContainsFunc(words[0], memory.IsControl) {
		return "", errNotToken
	}
	return words[0], nil
}
