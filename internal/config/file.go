package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mycelium/internal/memory"
)

// file is a parsed config file. The syntax is dotenv's without escapes or
// variables, which would mangle C:\new\table and tokens that hold a $.
type file struct {
	lines    []string // without line ends
	newline  string
	values   map[string]string // the last assignment wins
	warnings []string
}

// readFile parses the config file; a missing one is empty. Messages give line
// numbers and never quote a line, which may hold a secret.
func readFile(path string) (*file, error) {
	f := &file{newline: "\n", values: map[string]string{}}
	if path == "" {
		return f, nil
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return f, nil
	}
	var text string
	if err == nil { // Windows PowerShell writes UTF-16, with a byte order mark
		text, _, err = transform.String(unicode.BOMOverride(transform.Nop), string(data))
	}
	if err != nil {
		return nil, memory.Errorf(memory.Unavailable,
			"cannot read the config file (%v): make it a file that this user can read", err)
	}
	if strings.Contains(text, "\r\n") {
		f.newline = "\r\n"
	}
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		f.lines = append(f.lines, line)
		name, value, ok := parseLine(line)
		switch s, known := lookup(name); {
		case strings.ContainsRune(line, 0):
			return nil, memory.Errorf(memory.Invalid,
				"line %d of %s is not UTF-8 text: save the file as UTF-8", len(f.lines), path)
		case !ok:
			return nil, memory.Errorf(memory.Invalid,
				"line %d of %s is not NAME=VALUE with matching quotes: correct it, or start it with #", len(f.lines),
				path)
		case name == "":
		case !known:
			f.warnings = append(f.warnings, fmt.Sprintf(
				"line %d of %s names no known setting and is ignored: check its spelling", len(f.lines), path))
		case s.EnvOnly && value != "":
			return nil, memory.Errorf(memory.Invalid,
				"%s on line %d of %s is read from the environment only: keep a copy of the key, "+
					"remove the line, then store the recovery key with `mycelium key restore`", name, len(f.lines),
				path)
		default:
			f.values[name] = value
		}
	}
	return f, nil
}

// parseLine reads one line. The name is "" for a blank line or a comment.
func parseLine(line string) (name, value string, ok bool) {
	if isComment(line) {
		return "", "", true
	}
	name, raw, ok := strings.Cut(line, "=")
	name = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(name), "export "))
	if !ok || name == "" {
		return "", "", false
	}
	if v := strings.TrimSpace(raw); v != "" && (v[0] == '"' || v[0] == '\'') {
		for i := 1; i < len(v); i++ {
			if v[i] == v[0] && isComment(v[i+1:]) {
				return name, v[1:i], true
			}
		}
		return "", "", false
	}
	raw, _, _ = strings.Cut(raw, " #")
	raw, _, _ = strings.Cut(raw, "\t#")
	return name, strings.TrimSpace(raw), true
}

func isComment(text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || text[0] == '#'
}

// set replaces the assignment that is in force, or adds one.
func (f *file) set(name, value string) error {
	line, ok := formatLine(name, value)
	if !ok {
		return memory.Errorf(memory.Invalid,
			"%s cannot be written to the config file: remove line breaks and quotes from its value", name)
	}
	f.values[name] = value
	for i := len(f.lines) - 1; i >= 0; i-- {
		if old, _, _ := parseLine(f.lines[i]); old == name {
			f.lines[i] = line + trailingComment(f.lines[i], line)
			return nil
		}
	}
	f.lines = append(f.lines, line)
	return nil
}

// formatLine uses the lightest quoting that reads back as value.
func formatLine(name, value string) (string, bool) {
	for _, quote := range []string{"", `"`, "'"} {
		line := name + "=" + quote + value + quote
		if _, got, ok := parseLine(line); ok && got == value {
			return line, !strings.ContainsAny(line, "\r\n")
		}
	}
	return "", false
}

// trailingComment returns the comment that ends old, ready to follow line.
func trailingComment(old, line string) string {
	same := func(a, b string) bool {
		_, x, ok := parseLine(a)
		_, y, _ := parseLine(b)
		return ok && x == y
	}
	for i := range len(old) {
		if comment := " " + old[i:]; old[i] == '#' && same(old[:i], old) && same(line+comment, line) {
			return comment
		}
	}
	return ""
}

// bytes returns the file as UTF-8.
func (f *file) bytes() []byte {
	return []byte(strings.Join(f.lines, f.newline) + f.newline)
}
