package mcpserver

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/heap"
)

// ServeStdio serves one client, a JSON-RPC message a line, with a server made
// by [New]. A bad line gets an error reply and ends nothing. Tool calls take
// effect in the order they arrive, though reads overlap.
//
// At the end of in, or when ctx is cancelled, it answers the calls already read
// and returns nil. It returns an error only if in or out fails. A Read of in
// that is blocked at that moment is left behind, and its result ignored.
func ServeStdio(ctx context.Context, server *mcp.Server, in io.Reader, out io.Writer) error {
	pipe := newPipeline()
	input := &stoppableReader{in: in, abandon: pipe.endInput}
	conn := &connection{pipeline: pipe, out: &output{w: out}}

	session, err := server.Connect(context.WithValue(context.WithoutCancel(ctx), pipelineKey{}, pipe), conn, nil)
	if err != nil {
		return err
	}
	defer input.stop()
	defer context.AfterFunc(ctx, input.stop)()
	readErr := make(chan error, 1)
	go func() {
		readErr <- conn.readAll(input)
		pipe.endInput()
	}()
	err = session.Wait()
	err = cmp.Or(conn.out.close(), err)
	select {
	case failure := <-readErr:
		return cmp.Or(err, failure)
	default:
		return err
	}
}

// connection is the SDK's view of stdio. The SDK's own transport stops at the
// first bad line, drops replies at EOF, and runs calls in any order.
type connection struct {
	*pipeline
	out *output
	// batches is set for clients of the versions that had them. Only the reading
	// goroutine uses it.
	batches bool
}

func (c *connection) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *connection) SessionID() string { return "" }

func (c *connection) Read(context.Context) (jsonrpc.Message, error) { return c.next() }

func (c *connection) Write(_ context.Context, message jsonrpc.Message) error {
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		line, err := jsonrpc.EncodeMessage(message)
		if err != nil {
			return err
		}
		return c.out.send(line, nil)
	}
	call, cancelled := c.lookup(response.ID)
	if call == nil {
		return nil
	}
	defer heap.NoteRequest(call.size)
	defer c.finish(call)
	if cancelled {
		// The protocol wants no reply, and some clients take one for a fault.
		return c.out.send(nil, call.batch)
	}
	return c.out.send(encodeResponse(call, response), call.batch)
}

func (c *connection) readAll(in io.Reader) error {
	lines := bufio.NewReaderSize(in, 64<<10)
	for {
		line, err := readLine(lines)
		if refused, ok := errors.AsType[*refusal](err); ok {
			c.refuse(refused, nil)
			heap.NoteRequest(maxLine)
			continue
		}
		switch {
		case err == io.EOF || err == errStopped:
			return nil
		case err != nil:
			return err
		}
		heap.NoteRequest(len(line))
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) > 0 {
			c.acceptLine(line)
		}
	}
}

var errStopped = errors.New("reading was stopped")

// stoppableReader ends a stream that cannot be closed or interrupted.
type stoppableReader struct {
	in io.Reader
	// abandon is called when a stop finds a Read blocked, as its caller may then
	// never hear of it.
	abandon func()

	mu      sync.Mutex
	reading bool
	stopped bool
}

func (r *stoppableReader) Read(p []byte) (int, error) {
	if r.setReading(true) {
		return 0, errStopped
	}
	n, err := r.in.Read(p)
	if r.setReading(false) {
		return 0, errStopped
	}
	return n, err
}

func (r *stoppableReader) setReading(reading bool) (stopped bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reading = reading
	return r.stopped
}

func (r *stoppableReader) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped = true; r.reading {
		r.abandon()
	}
}
