package mcpserver

import (
	"bufio"
	"bytes"
	"io"
	"slices"

	"mycelium/internal/memory"
)

// maxLine is the longest line that can hold a request within the limit.
const maxLine = memory.MaxRequest + len("\r\n")

// readLine returns the next line in memory of its own. It skips a line over
// [memory.MaxRequest], holding no more than that of it, and returns a [*refusal].
func readLine(r *bufio.Reader) ([]byte, error) {
	var chunks [][]byte
	for size := 0; ; {
		chunk, err := r.ReadSlice('\n')
		if err != nil && err != bufio.ErrBufferFull && (err != io.EOF || size+len(chunk) == 0) {
			return nil, err
		}
		more := err == bufio.ErrBufferFull
		if size += len(chunk); more && size <= maxLine {
			chunks = append(chunks, bytes.Clone(chunk))
			continue
		}
		ending := 0
		if !more {
			ending = len(chunk) - len(bytes.TrimSuffix(bytes.TrimSuffix(chunk, []byte("\n")), []byte("\r")))
		}
		if chunks = append(chunks, chunk); size-ending <= memory.MaxRequest {
			return slices.Concat(chunks...), nil
		}
		return nil, skipLine(r, chunks, more)
	}
}

// skipLine reads past the rest of an oversized line, looking for its id, which
// some clients send last.
func skipLine(r *bufio.Reader, chunks [][]byte, more bool) error {
	var scanner idScanner
	for _, chunk := range chunks {
		scanner.scan(chunk)
	}
	for more {
		chunk, err := r.ReadSlice('\n')
		if more = err == bufio.ErrBufferFull; err != nil && !more && err != io.EOF {
			return err
		}
		scanner.scan(chunk)
	}
	return tooLarge(scanner.id())
}

func tooLarge(id []byte) *refusal {
	return invalid(id, "the request is over the limit of "+memory.Size(memory.MaxRequest)+"; send less at a time")
}

// idScanner finds the top-level "id" of a message that cannot be parsed, or
// even held, so that its sender gets an answer and not a timeout.
type idScanner struct {
	depth    int
	inString bool
	escaped  bool
	member   []byte // the start of the top-level member being read
	found    []byte
}

func findID(line []byte) []byte {
	var scanner idScanner
	scanner.scan(line)
	return scanner.id()
}

func (s *idScanner) scan(chunk []byte) {
	const longest = 1 << 10
	for _, b := range chunk {
		switch {
		case s.escaped:
			s.escaped = false
		case s.inString:
			s.escaped, s.inString = b == '\\', b != '"'
		case b == '"':
			s.inString = true
		case b == '{' || b == '[':
			s.depth++
			continue
		case b == '}' || b == ']':
			s.depth--
			continue
		case b == ',' && s.depth == 1:
			if len(s.member) < longest {
				s.found = s.id()
			}
			s.member = s.member[:0]
			continue
		}
		if s.depth == 1 && len(s.member) < longest {
			s.member = append(s.member, b)
		}
	}
}

// id returns the id as JSON, or nil.
func (s *idScanner) id() []byte {
	name, value, _ := bytes.Cut(s.member, []byte(":"))
	if value = bytes.TrimSpace(value); s.found == nil && string(bytes.TrimSpace(name)) == `"id"` {
		if _, ok := parseID(value); ok {
			return bytes.Clone(value)
		}
	}
	return s.found
}
