package importer

import (
	"bufio"
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// decodeText returns r as UTF-8 without a byte order mark. Anything that is
// not UTF-16 or UTF-32 passes through unrepaired, for [checkUTF8] to judge.
func decodeText(r io.Reader) io.Reader {
	buffered := bufio.NewReader(&stickyReader{r: r})
	head, _ := buffered.Peek(4) // an error comes again with the next read
	if bytes.HasPrefix(head, []byte("\xef\xbb\xbf")) {
		_, _ = buffered.Discard(3) // cannot fail: the bytes are buffered
		return buffered
	}
	if wide := wideEncoding(head); wide != nil {
		return transform.NewReader(buffered, wide.NewDecoder())
	}
	return buffered
}

// wideEncoding tells UTF-16 and UTF-32 by their mark or, as exports open with
// ASCII, by where the zero bytes fall.
func wideEncoding(head []byte) encoding.Encoding {
	var zeros string
	for _, b := range head {
		if b == 0 {
			zeros += "0"
		} else {
			zeros += "x"
		}
	}
	switch {
	case zeros == "x000", string(head) == "\xff\xfe\x00\x00":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case zeros == "000x" && head[3] >= '\t', string(head) == "\x00\x00\xfe\xff":
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM)
	case zeros == "x0x0", bytes.HasPrefix(head, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case zeros == "0x0x", bytes.HasPrefix(head, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// stickyReader repeats its first error, which a peek would otherwise swallow.
type stickyReader struct {
	r   io.Reader
	err error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}

// isText reports whether head is free of the control bytes of binary files.
func isText(head []byte) bool {
	return bytes.IndexFunc(head, func(r rune) bool { return r < '\t' }) < 0
}

// utf8State is how far some bytes are UTF-8.
type utf8State int

const (
	soundUTF8  utf8State = iota
	strayBytes           // UTF-8 with a few bad bytes
	legacyText           // probably a code page such as Windows-1252
)

// checkUTF8 tells a blemish from another encoding, in which bytes above ASCII
// seldom form a character. Encoded surrogates are a blemish: programs write
// them when they cut an emoji in half.
func checkUTF8(b []byte) utf8State {
	if utf8.Valid(b) {
		return soundUTF8
	}
	var good, bad int
	for len(b) > 0 {
		r, size := utf8.DecodeRune(b)
		switch {
		case size > 1:
			good++
		case len(b) >= 3 && b[0] == 0xed && b[1]&0xe0 == 0xa0 && b[2]&0xc0 == 0x80:
			size = 3
		case r == utf8.RuneError:
			bad++
		}
		b = b[size:]
	}
	if bad > good {
		return legacyText
	}
	return strayBytes
}
