package mcpserver

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/memory"
)

// Bounds on unanswered calls. At one of them the input is left unread until a
// call is answered, so a long pipeline is slowed and never refused.
const (
	maxStarted   = 16     // tool calls that the SDK holds, each on a goroutine
	maxToolCalls = 10_000 // with those still waiting
	maxOthers    = 64     // pings, lists and the like, which wait for no tool
	maxBytes     = memory.MaxRequest + 8<<20
)

// pipelineKey finds the connection's pipeline in a handler's context.
type pipelineKey struct{}

// call is a request from when it is read until it is answered.
//
// A tool's arguments and reply are kept here and not shown to the SDK, which
// would scan and copy the arguments twice more, and the reply three times.
type call struct {
	request  jsonrpc.Request // as the SDK sees it
	id       []byte          // as the client wrote it
	clientID jsonrpc.ID      // the same, parsed
	size     int
	batch    *batch

	isTool    bool
	extra     *mcp.RequestExtra // comes back to the handler, and so identifies the call
	arguments []byte
	text      string

	// Guarded by the pipeline's lock.
	cancelled bool
	stalled   bool          // a write that is waiting long for another process
	readOnly  bool          // false until the handler says otherwise
	turn      chan struct{} // set while the handler waits, closed to let it run
}

// pipeline holds one connection's unanswered calls, and decides when each runs.
type pipeline struct {
	mu      sync.Mutex
	changed sync.Cond

	calls   map[jsonrpc.ID]*call // by the id that the SDK sees
	waiting []*call              // tool calls not yet given to the SDK
	started []*call              // tool calls given to it, in order of arrival
	ready   []*jsonrpc.Request   // what it reads next
	bytes   int
	aliases int

	inputEnded, closed bool
}

func newPipeline() *pipeline {
	p := &pipeline{calls: map[jsonrpc.ID]*call{}}
	p.changed.L = &p.mu
	return p
}

// add queues a call, once there is room for it.
func (p *pipeline) add(c *call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.closed && !p.hasRoom(c) {
		p.changed.Wait()
	}
	if p.closed {
		return
	}
	// The SDK never answers an id that is in use, and scripts do repeat theirs.
	for c.request.ID = c.clientID; p.calls[c.request.ID] != nil; p.aliases++ {
		c.request.ID, _ = jsonrpc.MakeID("alias " + strconv.Itoa(p.aliases))
	}
	p.calls[c.request.ID] = c
	p.bytes += c.size
	if c.isTool {
		p.waiting = append(p.waiting, c)
	} else {
		p.ready = append(p.ready, &c.request)
	}
	p.advance()
}

func (p *pipeline) hasRoom(c *call) bool {
	tools := len(p.waiting) + len(p.started)
	if c.isTool {
		return tools < maxToolCalls && p.bytes+c.size <= maxBytes
	}
	// A little over, so that a full pipeline still has room for a ping.
	return len(p.calls)-tools < maxOthers && p.bytes+c.size <= maxBytes+1<<20
}

// notify passes a notification to the SDK, ahead of any tool calls that wait.
func (p *pipeline) notify(request *jsonrpc.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.closed && len(p.ready) > 0 {
		p.changed.Wait()
	}
	if !p.closed {
		p.ready = append(p.ready, request)
		p.changed.Broadcast()
	}
}

// next returns the SDK's next request. It holds back EOF until every call is
// answered, because the SDK cancels them all when it sees it.
func (p *pipeline) next() (jsonrpc.Message, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for !p.closed && len(p.ready) == 0 && (!p.inputEnded || len(p.calls) > 0) {
		p.changed.Wait()
	}
	if p.closed || len(p.ready) == 0 {
		return nil, io.EOF
	}
	request := p.ready[0]
	p.ready = slices.Delete(p.ready, 0, 1)
	p.changed.Broadcast()
	return request, nil
}

// awaitTurn finds a handler's call, and blocks until it may run: a read after
// every earlier write, and a write after every earlier call. Reads do not wait
// for writes that another process is holding up.
func (p *pipeline) awaitTurn(ctx context.Context, extra *mcp.RequestExtra, readOnly bool) (*call, error) {
	p.mu.Lock()
	i := slices.IndexFunc(p.started, func(c *call) bool { return c.extra == extra })
	if i < 0 {
		p.mu.Unlock()
		return nil, errors.New("the call did not come from this connection")
	}
	c, turn := p.started[i], make(chan struct{})
	c.readOnly, c.turn = readOnly, turn
	p.grantTurns()
	p.mu.Unlock()
	select {
	case <-turn:
	case <-ctx.Done():
	}
	return c, ctx.Err()
}

func (p *pipeline) grantTurns() {
	for i, c := range p.started {
		if c.turn != nil && !c.cancelled && (c.readOnly || i == 0) {
			close(c.turn)
			c.turn = nil
		}
		if !c.readOnly && !p.started[0].stalled {
			return
		}
	}
}

// stall lets reads pass a write.
func (p *pipeline) stall(c *call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c.stalled = true
	p.grantTurns()
}

// advance moves calls on after any change.
func (p *pipeline) advance() {
	for len(p.waiting) > 0 && len(p.started) < maxStarted {
		c := p.waiting[0]
		p.waiting[0], p.waiting = nil, p.waiting[1:]
		p.started, p.ready = append(p.started, c), append(p.ready, &c.request)
	}
	p.grantTurns()
	p.changed.Broadcast()
}

// cancel marks the call that the client knows by id, if there is one. Unless
// the SDK has started it, that is the end of it.
func (p *pipeline) cancel(id jsonrpc.ID) (c *call, started bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c = p.calls[id]; c == nil || c.cancelled || c.clientID != id {
		return nil, false
	}
	c.cancelled = true
	i := slices.Index(p.waiting, c)
	if i >= 0 {
		p.waiting = slices.Delete(p.waiting, i, i+1)
		p.remove(c)
	}
	return c, i < 0
}

// lookup returns the call that the SDK knows by id, or nil.
func (p *pipeline) lookup(id jsonrpc.ID) (c *call, cancelled bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c = p.calls[id]
	return c, c != nil && c.cancelled
}

// finish forgets a call that has been answered.
func (p *pipeline) finish(c *call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.started = slices.DeleteFunc(p.started, func(other *call) bool { return other == c })
	p.remove(c)
}

func (p *pipeline) remove(c *call) {
	delete(p.calls, c.request.ID)
	p.bytes -= c.size
	c.request.Params, c.arguments = nil, nil // the SDK holds on to its last request
	p.advance()
}

// endInput says that no more calls will be added.
func (p *pipeline) endInput() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.inputEnded = true
	p.changed.Broadcast()
}

// Close gives up the calls that remain.
func (p *pipeline) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.changed.Broadcast()
	return nil
}
