package media

import (
	"bytes"
	"encoding/base64"
	"io"
	"regexp"

	"mycelium/internal/memory"
)

var (
	dataURL      = regexp.MustCompile(`(?i)^data:[ -~]{0,500}?;base64,`)
	errNotBase64 = memory.Errorf(memory.Invalid,
		"data_base64 is not valid base64; send the file's bytes in base64, whole")
)

// decode writes out base64 that may be wrapped, unpadded, URL-safe or a data:
// URL, a piece at a time, and returns the decoded size.
func decode(out io.Writer, text []byte) (size int, err error) {
	const piece = 256 << 10
	text = bytes.TrimSpace(text)
	text = text[len(dataURL.Find(text[:min(len(text), 1<<10)])):]
	text = bytes.TrimRight(text, "= \t\r\n")
	var digits, decoded []byte
	for len(text) > 0 {
		digits, text = nextDigits(digits[:0], text, piece)
		if decoded, err = base64.RawStdEncoding.AppendDecode(decoded[:0], digits); err != nil {
			return 0, errNotBase64
		}
		if size += len(decoded); size > MaxBytes {
			return 0, memory.Errorf(memory.TooLarge, "the file is over the limit of %s; send a smaller one",
				memory.Size(MaxBytes))
		}
		if _, err := out.Write(decoded); err != nil {
			return 0, err
		}
	}
	if size == 0 {
		return 0, memory.Errorf(memory.Invalid, "data_base64 is empty; send the file's bytes in base64")
	}
	return size, nil
}

// nextDigits moves up to n digits from text to digits, in the standard alphabet.
func nextDigits(digits, text []byte, n int) (_, rest []byte) {
	for i, c := range text {
		switch c {
		case ' ', '\t', '\r', '\n':
			continue
		case '-':
			c = '+'
		case '_':
			c = '/'
		}
		if digits = append(digits, c); len(digits) == n {
			return digits, text[i+1:]
		}
	}
	return digits, nil
}
