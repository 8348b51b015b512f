package importer

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// decodeText returns r as UTF-8 without a byte order mark. It leaves invalid
// UTF-8 as it is, for [CheckUTF8] to judge. size is r's length, or 0 if that is unknown.
func decodeText(r io.Reader, size int64) io.Reader {
	const largest = 32 << 10 // a small file gets a small buffer, which matters in a folder of thousands
	buffered := bufio.NewReaderSize(r, int(min(cmp.Or(size, largest), largest)))
	head, _ := buffered.Peek(4) // an error comes again with the next read
	if len(head) > 0 && head[0] < utf8.RuneSelf && !bytes.Contains(head, []byte{0}) {
		return buffered // it has no mark and is not wide, so there is nothing to decode
	}
	return transform.NewReader(buffered, decoderFor(head))
}

// decoderFor is [unicode.BOMOverride], and also reads the two documented
// encodings that it cannot: UTF-32, and UTF-16 without a mark. Both show in
// where the zero bytes fall. TestUnicodeEncodings fails without those cases.
func decoderFor(head []byte) transform.Transformer {
	var zeros [4]bool
	for i, b := range head {
		zeros[i] = b == 0
	}
	switch zeros {
	case [4]bool{false, true, true, true}, [4]bool{false, false, true, true}:
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewDecoder()
	case [4]bool{true, true, true, false}, [4]bool{true, true, false, false}:
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM).NewDecoder()
	case [4]bool{false, true, false, true}:
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder()
	case [4]bool{true, false, true, false}:
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder()
	}
	return unicode.BOMOverride(transform.Nop)
}

// NotUnicode is the reason for refusing text that fails [CheckUTF8].
const NotUnicode = "is not UTF-8 or UTF-16, but probably a legacy code page such as Windows-1252; " +
	"use the file as it was exported, or save it as UTF-8"

// CheckUTF8 reports whether b is UTF-8, apart from a few stray bytes. Other text
// is refused, not repaired: a sound copy imported later would have the same
// ids, so the wrong letters would stay for good.
func CheckUTF8(b []byte) bool {
	var good, bad int
	for valid := utf8.Valid(b); !valid && len(b) > 0; {
		r, size := utf8.DecodeRune(b)
		switch {
		case size > 1:
			good++
		case len(b) >= 3 && b[0] == 0xed && b[1]&0xe0 == 0xa0 && b[2]&0xc0 == 0x80:
			size = 3 // a surrogate, left by a program that cut an emoji in half
		case r == utf8.RuneError:
			bad++
		}
		b = b[size:]
	}
	return bad <= good
}

// AcceptText reports whether raw passes [CheckUTF8]. It counts the record as
// lost if not, and notes any stray bytes.
func (o *Output) AcceptText(place string, raw []byte) bool {
	if utf8.Valid(raw) {
		return true
	}
	if !CheckUTF8(raw) {
		o.Lose(place, NotUnicode)
		return false
	}
	o.Note(place, "has a few bytes that are not UTF-8, kept as U+FFFD")
	return true
}

// ValidText is [Output.AcceptText], and also returns raw with its stray bytes replaced.
func (o *Output) ValidText(place string, raw []byte) (string, bool) {
	return strings.ToValidUTF8(string(raw), "\ufffd"), o.AcceptText(place, raw)
}
