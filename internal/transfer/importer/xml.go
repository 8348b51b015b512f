package importer

import (
	"bufio"
	"bytes"
	"io"

	"mycelium/internal/memory"
)

const maxTag = 1 << 20

var (
	errBrokenTag = memory.Errorf(memory.Invalid, "has a tag that is not closed")
	errLongTag   = memory.Errorf(memory.TooLarge, "is over the limit of %s for one XML tag", memory.Size(maxTag))
)

// tagReader yields the tags of XML that keeps all its data in attributes.
// encoding/xml cannot serve: it stops for good at the malformed DTDs, control
// characters and repeated attributes that iOS writes. Nothing in a DTD is
// obeyed, so no entity expands and no other file is read.
type tagReader struct {
	r *bufio.Reader
	// line is where the latest tag began, and lines how many have ended.
	line, lines int
}

func newTagReader(r io.Reader) *tagReader { return &tagReader{r: bufio.NewReaderSize(r, 32<<10)} }

// next returns what stands between the next < and >, valid until the next
// call. It passes over text, comments and declarations. After [errBrokenTag]
// it can go on.
func (t *tagReader) next() ([]byte, error) {
	for {
		if err := t.skipPast('<'); err != nil {
			return nil, err
		}
		t.line = t.lines + 1
		switch head, _ := t.r.Peek(3); { // an error comes again with the next read
		case string(head) == "!--":
			if err := t.skipComment(); err != nil {
				return nil, err
			}
		case len(head) == 0 || head[0] != '!' && head[0] != '?':
			return t.tag()
		}
	}
}

func (t *tagReader) skipPast(c byte) error {
	for {
		text, err := t.r.ReadSlice(c)
		t.lines += bytes.Count(text, []byte("\n"))
		if err != bufio.ErrBufferFull {
			return err
		}
	}
}

func (t *tagReader) skipComment() error {
	for {
		if err := t.skipPast('-'); err != nil {
			return err
		}
		if next, _ := t.r.Peek(2); string(next) == "->" {
			return nil
		}
	}
}

func (t *tagReader) tag() ([]byte, error) {
	for size := min(1<<10, max(t.r.Buffered(), 1)); ; size = min(4*size, maxTag) {
		t.r = bufio.NewReaderSize(t.r, size) // the same reader, unless it is too small
		text, err := t.r.Peek(size)
		if n, closed := tagEnd(text); n >= 0 {
			t.lines += bytes.Count(text[:n], []byte("\n"))
			_, _ = t.r.Discard(n) // cannot fail: the bytes are buffered
			if !closed {
				return nil, errBrokenTag
			}
			return text[:n], nil
		}
		switch {
		case err == io.EOF:
			return nil, io.ErrUnexpectedEOF
		case err != nil:
			return nil, err
		case size == maxTag:
			return nil, errLongTag
		}
	}
}

// tagEnd finds the > that closes a tag, or else the < that opens the next. It
// returns -1 if text holds neither. Hand-edited files have bare brackets in
// values, so there only a < that begins a line counts.
func tagEnd(text []byte) (n int, closed bool) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '>', '<':
			return i, c == '>'
		case '"', '\'':
			length := bytes.IndexByte(text[i+1:], c)
			if length < 0 {
				length = len(text) - i - 1
			}
			for rest := text[i+1 : i+1+length]; ; {
				var found bool
				if _, rest, found = bytes.Cut(rest, []byte("\n")); !found {
					break
				}
				if rest = bytes.TrimLeft(rest, jsonSpace); bytes.HasPrefix(rest, []byte("<")) {
					return i + 1 + length - len(rest), false
				}
			}
			i += length + 1
		}
	}
	return -1, false
}

// splitTag parts a tag's name, with any leading slash, from its attributes.
func splitTag(tag []byte) (name, attributes []byte) {
	for i, c := range tag {
		if c <= ' ' || c == '/' && i > 0 {
			return tag[:i], tag[i:]
		}
	}
	return tag, nil
}

// nextAttribute returns the first attribute, with its value still escaped, and
// what follows it. The name is nil if there is none.
func nextAttribute(attributes []byte) (name, value, rest []byte) {
	name, rest, _ = bytes.Cut(attributes, []byte("="))
	if rest = bytes.TrimSpace(rest); len(rest) == 0 || rest[0] != '"' && rest[0] != '\'' {
		return nil, nil, nil
	}
	value, rest, _ = bytes.Cut(rest[1:], rest[:1])
	return bytes.TrimSpace(name), bytes.TrimSpace(value), rest
}
