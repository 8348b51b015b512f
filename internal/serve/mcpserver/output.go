package mcpserver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// output writes whole lines, and nothing after a failed write or a close.
type output struct {
	mu     sync.Mutex
	w      io.Writer
	err    error
	closed bool
}

// batch gathers the replies to an array of messages, under the output's lock.
type batch struct {
	missing int // messages not yet dealt with
	replies [][]byte
}

// send writes reply as a line, or adds it to b and writes that when it is
// complete. A nil reply stands for a message that gets none.
func (o *output) send(reply []byte, b *batch) error {
	if reply == nil && b == nil {
		return nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if b != nil {
		if reply != nil {
			b.replies = append(b.replies, reply)
		}
		if b.missing--; b.missing > 0 || len(b.replies) == 0 {
			return o.err
		}
		reply = slices.Concat([]byte("["), bytes.Join(b.replies, []byte(",")), []byte("]"))
	}
	if o.err == nil && !o.closed {
		_, o.err = o.w.Write(append(reply, '\n'))
	}
	return o.err
}

// close returns the error of the write that failed, if any did.
func (o *output) close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	return o.err
}

// encodeResponse encodes the SDK's response under the client's own id, with the
// tool's reply put into the text block that the handler left empty.
func encodeResponse(c *call, response *jsonrpc.Response) []byte {
	if response.Error != nil {
		failure := jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: response.Error.Error()}
		if coded, ok := errors.AsType[*jsonrpc.Error](response.Error); ok {
			failure.Code, failure.Data = cmp.Or(coded.Code, failure.Code), coded.Data
		}
		return encodeError(c.id, &failure)
	}
	line := startResponse(c.id, "result", len(response.Result)+len(c.text)*9/8)
	if before, after, found := bytes.Cut(response.Result, []byte(`"text":""`)); found && c.text != "" {
		line = append(append(line, before...), `"text":`...)
		return append(append(appendQuoted(line, c.text), after...), '}')
	}
	return append(append(line, response.Result...), '}')
}

func encodeError(id []byte, failure *jsonrpc.Error) []byte {
	// The SDK quotes params it cannot read, however long they are.
	if longest := 1 << 10; len(failure.Message) > longest {
		failure.Message = failure.Message[:longest] + "…"
	}
	text, _ := json.Marshal(failure) // Data, the only part that could fail, is the SDK's own JSON
	return append(append(startResponse(id, "error", len(text)), text...), '}')
}

func startResponse(id []byte, member string, room int) []byte {
	if id == nil {
		id = []byte("null")
	}
	line := append(make([]byte, 0, len(id)+room+64), `{"jsonrpc":"2.0","id":`...)
	return append(appendQuoted(append(append(line, id...), ','), member), ':')
}
