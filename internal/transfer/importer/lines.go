package importer

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"mycelium/internal/memory"
)

var errLongLine = memory.Errorf(memory.TooLarge, "is over the limit of %s for one line", memory.Size(maxRecord))

// lineReader cuts text at LF, CRLF or CR. Unlike a [bufio.Scanner], it can
// step over a line that is too long.
type lineReader struct {
	r      *bufio.Reader
	limit  int
	number int  // of the latest line, from 1
	ended  bool // whether that line had its line break
	line   []byte
}

func newLineReader(r io.Reader) *lineReader {
	return &lineReader{r: bufio.NewReaderSize(r, 32<<10), limit: maxRecord}
}

func lineAt(number int) string { return fmt.Sprintf("line %d", number) }

// next returns a line without its break, valid until the next call, or
// [io.EOF]. After [errLongLine] it can go on.
func (l *lineReader) next() ([]byte, error) {
	l.number++
	l.line, l.ended = l.line[:0], false
	size := 0
	for !l.ended {
		if _, err := l.r.Peek(1); err == io.EOF && size > 0 {
			break
		} else if err != nil {
			return nil, err
		}
		chunk, _ := l.r.Peek(l.r.Buffered()) // nothing here can fail: the bytes are buffered
		n := len(chunk)
		for _, c := range []byte("\n\r") {
			if i := bytes.IndexByte(chunk[:n], c); i >= 0 {
				n, l.ended = i, true
			}
		}
		if size += n; size <= l.limit {
			l.line = append(l.line, chunk[:n]...)
		}
		_, _ = l.r.Discard(n)
	}
	if c, _ := l.r.ReadByte(); c == '\r' {
		if next, _ := l.r.Peek(1); string(next) == "\n" {
			_, _ = l.r.Discard(1)
		}
	}
	if size > l.limit {
		return nil, errLongLine
	}
	return bytes.TrimSuffix(l.line, []byte{endOfFileMark}), nil
}

// each hands every line to use. It reports faults of the file to out, and
// returns only the errors of use.
func (l *lineReader) each(out *output, use func(line []byte) error) error {
	for {
		line, err := l.next()
		switch {
		case err == io.EOF, out.ctx.Err() != nil:
			return nil
		case errors.Is(err, errLongLine):
			out.lose(lineAt(l.number), explain(err))
		case err != nil:
			out.damage(lineAt(l.number), explain(err))
			return nil
		default:
			if err := use(line); err != nil {
				return err
			}
		}
	}
}

// eachLine is [eachRecord] for JSON Lines, where a broken line costs only
// itself. A last line that is cut short is damage, unless the file is a log
// that may still be growing. Records put in an array, or indented, are read too.
func eachLine[T any](r io.Reader, out *output, growing bool, use func(place string, record *T) error) error {
	lines := newLineReader(r)
	head, _ := lines.r.Peek(shortSample) // an error comes again with the next read
	head = bytes.TrimLeft(head, jsonSpace)
	if first, _, _ := bytes.Cut(head, []byte("\n")); bytes.HasPrefix(head, []byte("[")) || string(bytes.TrimSpace(first)) == "{" {
		return eachRecord(lines.r, out, "record", use)
	}
	return lines.each(out, func(line []byte) error {
		place := lineAt(lines.number)
		for {
			// Files that were joined leave marks and commas between records.
			if line = bytes.TrimLeft(line, jsonSpace+",\ufeff\x00"); len(line) == 0 {
				return nil
			}
			var scan valueScan
			n, done := scan.step(line)
			switch {
			case line[0] != '{':
				out.skip(place, notObject)
			case scan.refusal() != nil:
				out.lose(place, explain(scan.refusal()))
			case !done && !lines.ended && !growing:
				out.lose(place, explain(io.ErrUnexpectedEOF))
			case !done:
				out.skip(place, "is cut short")
			default:
				record, fault := decode[T](line[:n], -1, place, out)
				if fault == notUnicode {
					out.lose(place, fault)
				} else if fault != "" {
					out.skip(place, fault)
				} else if err := use(place, record); err != nil {
					return err
				}
				line = line[n:]
				continue
			}
			return nil
		}
	})
}
