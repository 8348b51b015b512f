package applehealth

import (
	"bufio"
	"bytes"
	"io"
	"iter"

	"github.com/orisano/gosax"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/textfile"
)

const maxTag = 1 << 20

var (
	errLongTag = memory.Errorf(memory.TooLarge,
		"is over the limit of %s for one XML tag, or has a tag that is not closed", memory.Size(maxTag))
	errTooDeep = memory.Errorf(memory.TooLarge, "is nested past the limit of %d levels", memory.MaxDepth)
)

// eachTag hands use every start and end tag from the root's on, with its line.
// It returns the fault that stopped it and its line, or [io.EOF].
//
// It uses gosax, which checks nothing and expands no entity: encoding/xml stops
// for good at the control characters that iOS writes.
func eachTag(r io.Reader, use func(tag gosax.Event, line int) error) (line int, err error) {
	text := bufio.NewReader(r)
	if line, err = skipToRoot(text); err != nil {
		return line, err
	}
	var offset int64
	tags := gosax.NewReaderSize(&textfile.LimitedReader{
		R: text, Parsed: func() int64 { return offset }, Max: maxTag, Err: errLongTag,
	}, 64<<10)
	for {
		event, err := tags.Event()
		switch kind := event.Type(); {
		case err != nil:
		case kind == gosax.EventEOF:
			err = io.EOF
		case kind == gosax.EventStart, kind == gosax.EventEnd:
			err = use(event, line)
		}
		if err != nil {
			return line, err
		}
		offset += int64(len(event.Bytes))
		line += bytes.Count(event.Bytes, []byte("\n"))
	}
}

// skipToRoot passes over the DTD, which some versions of iOS write malformed.
// It returns the line of the root element.
func skipToRoot(text *bufio.Reader) (line int, err error) {
	const root = "<" + rootElement
	for line = 1; ; {
		head, err := text.Peek(len(root))
		if err != nil || string(head) == root {
			return line, err
		}
		if head[0] == '\n' {
			line++
		}
		_, _ = text.Discard(1) // cannot fail: the byte is buffered
	}
}

// attributesOf yields a tag's attributes, with their values still escaped.
func attributesOf(text []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for len(text) > 0 {
			a, rest, err := gosax.NextAttribute(text)
			if err != nil || len(a.Value) < 2 || !yield(a.Key, bytes.TrimSpace(a.Value[1:len(a.Value)-1])) {
				return
			}
			text = rest
		}
	}
}
