package harness

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Check ends the test if err is not nil.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Has checks that text holds each of parts.
func Has(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.8000s", part, text)
		}
	}
}

// Lacks checks that text holds none of parts.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q shows in:\n%.8000s", part, text)
		}
	}
}

// Expect checks that text holds each of parts, or lacks it if it starts with "!".
func Expect(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "!"); negated {
			Lacks(t, text, unwanted)
		} else {
			Has(t, text, part)
		}
	}
}

// Eventually waits until done reports true, asking ever less often.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(min(10*time.Millisecond+time.Since(start)/20, 100*time.Millisecond)) {
		if time.Since(start) > 2*time.Minute {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

// Decode returns the value of some JSON.
func Decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %.300s", err, text)
	}
	return value
}

// ReadFile returns the content of the file at a path, given whole or in parts.
func ReadFile(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	Check(t, err)
	return string(data)
}

// WriteFile writes a private file, with its folders, and returns its path.
func WriteFile(t testing.TB, path, content string) string {
	t.Helper()
	Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
