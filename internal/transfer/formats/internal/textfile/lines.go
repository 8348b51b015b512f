// Package textfile reads text line by line, and bounds the memory that one record can take.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"

	"github.com/andybalholm/crlf"
	"golang.org/x/text/transform"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/importer"
)

// MaxRecord is the most bytes that a line, or the JSON of one record, may take.
const MaxRecord = 128 << 20

// EndOfFileMark is what DOS tools append to a file.
const EndOfFileMark = "\x1a"

var errLongLine = memory.Errorf(memory.TooLarge, "is over the limit of %s for one line", memory.Size(MaxRecord))

// WithLF returns r with every CRLF and CR turned into LF.
func WithLF(r io.Reader) io.Reader { return transform.NewReader(r, new(crlf.Normalize)) }

// LineAt names a line as a place in a report.
func LineAt(number int) string { return "line " + strconv.Itoa(number) }

// Line is one line of a file.
type Line struct {
	Number int    // from 1
	Text   []byte // without the line break, and valid only during the call
	Ended  bool   // false for a last line that has no line break
}

// EachLine hands every line of r to use. It steps over a line that is too long.
// It reports faults in the file to out, and returns only the errors of use.
func EachLine(r io.Reader, out *importer.Output, use func(Line) error) error {
	buffered := bufio.NewReaderSize(WithLF(r), 32<<10)
	var text []byte
	for number := 1; out.Err() == nil; number++ {
		text = text[:0]
		err := bufio.ErrBufferFull
		for errors.Is(err, bufio.ErrBufferFull) {
			var part []byte
			if part, err = buffered.ReadSlice('\n'); len(text) <= MaxRecord {
				text = append(text, part...)
			}
		}
		switch {
		case err == io.EOF && len(text) == 0:
			return nil
		case err != nil && err != io.EOF:
			out.Damage(LineAt(number), importer.Explain(err))
			return nil
		case len(text) > MaxRecord:
			out.Lose(LineAt(number), importer.Explain(errLongLine))
		default:
			line := bytes.TrimSuffix(bytes.TrimSuffix(text, []byte("\n")), []byte(EndOfFileMark))
			if err := use(Line{number, line, err == nil}); err != nil {
				return err
			}
		}
	}
	return nil
}
