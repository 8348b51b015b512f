package config

import (
	"errors"
	"fmt"
	"io"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Secret is a value that hides itself from fmt, JSON and slog. Convert it to a
// string to use it.
type Secret string

// Format implements [fmt.Formatter].
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "[secret]") }

// MarshalText implements [encoding.TextMarshaler].
func (Secret) MarshalText() ([]byte, error) { return []byte("[secret]"), nil }

// input is a setting's text, with what is needed to read a path in it.
type input struct {
	text string
	home string
	base string // what a relative path starts from; "" for the working directory
	// resolved, if set, receives the absolute form of a path.
	resolved *string
}

// A setter stores one setting. Its error is the remedy, and omits the value.
type setter func(*Config, input) error

func into[T any](parse func(input) (T, error), field func(*Config) *T) setter {
	return func(c *Config, in input) (err error) {
		*field(c), err = parse(in)
		return err
	}
}

func parseText[T ~string](in input) (T, error) { return T(in.text), nil }

func parsePath(in input) (string, error) {
	path, err := absolutePath(in)
	if in.resolved != nil {
		*in.resolved = path
	}
	return path, err
}

func absolutePath(in input) (string, error) {
	path := in.text
	switch rest, tilde := strings.CutPrefix(path, "~"); {
	case tilde && (in.home == "" || rest != "" && !os.IsPathSeparator(rest[0])):
		return "", errors.New("this ~ cannot be expanded; write the full path")
	case tilde:
		path = filepath.Join(in.home, rest)
	case strings.HasPrefix(path, "$") || strings.HasPrefix(path, "%"):
		// Taken literally, it would start an empty vault in a folder named $HOME.
		return "", errors.New("variables are not expanded; write the full path, or start it with ~")
	case !filepath.IsAbs(path):
		path = filepath.Join(in.base, path)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", errors.New("the working directory is unknown; write the full path")
	}
	return path, nil
}

func parseSwitch(in input) (bool, error) {
	switch strings.ToLower(in.text) {
	case "1", "true", "yes", "on":
		return true, nil
	case "0", "false", "no", "off":
		return false, nil
	}
	return false, errors.New("use 1 or 0")
}

func parsePort(in input) (int, error) {
	port, err := strconv.ParseUint(in.text, 10, 16)
	if err != nil {
		return 0, errors.New("use a port number from 0 to 65535")
	}
	return int(port), nil
}

func parseHost(in input) (string, error) {
	if ip, err := netip.ParseAddr(strings.Trim(in.text, "[]")); err == nil {
		return ip.String(), nil
	}
	host := strings.ToLower(in.text)
	if strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_") != "" {
		return "", errors.New("use an IP address or host name with no port, such as 127.0.0.1")
	}
	return host, nil
}

func parseToken(in input) (Secret, error) {
	if strings.ContainsFunc(in.text, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("use printable ASCII with no spaces, such as the output of `openssl rand -hex 32`")
	}
	return Secret(in.text), nil
}

func parseBaseURL(in input) (string, error) {
	u, err := url.Parse(in.text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" ||
		u.User != nil || strings.ContainsAny(in.text, "?#") {
		return "", errors.New("use an http or https URL with no password or query, such as https://notes.example.org")
	}
	return strings.TrimRight(u.String(), "/"), nil
}

func parseKeySource(in input) (string, error) {
	switch source := strings.ToLower(in.text); source {
	case "env", "keychain", "1password", "file":
		return source, nil
	}
	return "", errors.New("use env, keychain, 1password or file")
}

func parseToolSet(in input) (ToolSet, error) {
	if set := ToolSet(strings.ToLower(in.text)); set == AllTools || set == CoreTools {
		return set, nil
	}
	return "", errors.New("use all or core")
}

func parseReference(in input) (string, error) {
	if !strings.HasPrefix(in.text, "op://") {
		return "", errors.New("use a secret reference, such as op://Private/Mycelium/password")
	}
	return in.text, nil
}

func looksLikeKey(text string) bool {
	digits := strings.Join(strings.Fields(text), "")
	return len(digits) == 64 && strings.Trim(digits, "0123456789abcdefABCDEF") == ""
}

// ParseClientName reads the name of a local client, in any letter case.
func ParseClientName(text string) (string, error) {
	name := strings.ToLower(text)
	if name == "" || len(name) > 32 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		return "", errors.New("must be up to 32 letters, digits, hyphens or underscores")
	}
	return name, nil
}

func parseClient(in input) (string, error) {
	if in.text == "" {
		return "", nil
	}
	return ParseClientName(in.text)
}
