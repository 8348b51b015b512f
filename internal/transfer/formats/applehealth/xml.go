package applehealth

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"regexp"

	"github.com/orisano/gosax"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/textfile"
)

const maxTag = 1 << 20

var (
	errLongTag = memory.Errorf(memory.TooLarge,
		"is over the limit of %s for one XML tag, or has a tag that is not closed", memory.Size(maxTag))
	errOpenTag = memory.Errorf(memory.Invalid, "has a tag that is not closed")
	errTooDeep = memory.Errorf(memory.TooLarge, "is nested past the limit of %d levels", memory.MaxDepth)
)

// maxRestarts is how many broken tags of one file are stepped over.
const maxRestarts = 100

// nextTag matches a tag that begins a line.
var nextTag = regexp.MustCompile(`\n\s*<`)

// eachTag hands use every start and end tag from the root's on, with its line.
// It tells broken of a tag that is not closed, and goes on from the next one.
// It returns the fault that stopped it and its line, or [io.EOF].
//
// It uses gosax, which checks nothing and expands no entity: encoding/xml stops
// for good at the control characters that iOS writes.
func eachTag(r io.Reader, use func(tag gosax.Event, line int) error, broken func(line int)) (line int, err error) {
	text := bufio.NewReader(r)
	if line, err = skipToRoot(text); err != nil {
		return line, err
	}
	r = text
	for restarts := 0; ; restarts++ {
		var unparsed bytes.Buffer
		line, err = parseTags(io.TeeReader(r, &unparsed), &unparsed, line, use)
		rest := unparsed.Bytes()
		next := nextTag.FindIndex(rest)
		if next == nil || restarts == maxRestarts || errors.Is(err, errTooDeep) || bytes.HasPrefix(rest, []byte("<!")) {
			return line, err
		}
		broken(line)
		line += bytes.Count(rest[:next[0]], []byte("\n"))
		r = io.MultiReader(bytes.NewReader(rest[next[0]:]), r)
	}
}

// parseTags reads up to the first fault. It drops from unparsed what it has dealt with.
func parseTags(r io.Reader, unparsed *bytes.Buffer, line int, use func(gosax.Event, int) error) (int, error) {
	var offset int64
	tags := gosax.NewReaderSize(&textfile.LimitedReader{
		R: r, Parsed: func() int64 { return offset }, Max: maxTag, Err: errLongTag,
	}, 64<<10)
	for {
		event, err := tags.Event()
		breaks := bytes.Count(event.Bytes, []byte("\n"))
		switch kind := event.Type(); {
		case err != nil:
		case kind == gosax.EventEOF:
			err = io.EOF
		case kind != gosax.EventStart && kind != gosax.EventEnd:
		case breaks > 0 && nextTag.Match(event.Bytes):
			err = errOpenTag
		default:
			err = use(event, line)
		}
		if err != nil {
			return line, err
		}
		unparsed.Next(len(event.Bytes))
		offset, line = offset+int64(len(event.Bytes)), line+breaks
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
