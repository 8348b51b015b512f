package memory

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on what a caller may send. Input past one is refused, never cut.
const (
	MaxText       = 8 << 20   // bytes in a message, document or mind file
	MaxBatch      = 10_000    // messages in one importMessages call
	MaxRequest    = 40 << 20  // bytes in one request
	MaxDepth      = 100       // levels of JSON nesting
	MaxQuery      = 8 << 10   // bytes in a search query
	MaxRelatedTo  = 256 << 10 // bytes of text to find relatives of
	MaxName       = 255       // characters in an id, path, name, category or key
	MaxReply      = 24_000    // bytes in a tool's reply
	MaxAttachment = 256 << 20 // bytes in an upload
)

// Size spells a byte limit the way the docs do: "8 MiB", "256 KiB".
func Size(bytes int) string {
	switch {
	case bytes >= 1<<20 && bytes%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", bytes>>20)
	case bytes >= 1<<10 && bytes%(1<<10) == 0:
		return fmt.Sprintf("%d KiB", bytes>>10)
	}
	return fmt.Sprintf("%d bytes", bytes)
}

// CheckSize refuses a value of more than limit bytes. The error names arg.
func CheckSize(arg string, size, limit int) error {
	if size > limit {
		return Errorf(TooLarge, "%s is %d bytes, over the limit of %s; send less at a time", arg, size, Size(limit))
	}
	return nil
}

// CheckName refuses an id, path, name, category or key that is too long or
// holds a control character. An empty one passes. The error names arg.
func CheckName(arg, s string) error {
	if len(s) > MaxName && utf8.RuneCountInString(s) > MaxName {
		return Errorf(Invalid, "%s is over the limit of %d characters; shorten it", arg, MaxName)
	}
	if !utf8.ValidString(s) {
		return Errorf(Invalid, "%s is not valid UTF-8; send it as UTF-8 text", arg)
	}
	if strings.ContainsFunc(s, IsControl) {
		return Errorf(Invalid, "%s holds a control character, such as a line break; remove it", arg)
	}
	return nil
}

// IsControl reports whether r is a control character or breaks a line.
func IsControl(r rune) bool {
	return unicode.IsControl(r) || r == '\u2028' || r == '\u2029'
}

// CheckPath refuses a path with an empty, "." or ".." segment.
func CheckPath(arg, path string) error {
	if err := CheckName(arg, path); err != nil {
		return err
	}
	for segment := range strings.SplitSeq(path, "/") {
		if strings.TrimSpace(segment) == "" || segment == "." || segment == ".." {
			return Errorf(Invalid,
				`%s must have no leading, trailing or doubled "/" and no "." or ".." segment; write it like notes/travel`, arg)
		}
	}
	return nil
}
