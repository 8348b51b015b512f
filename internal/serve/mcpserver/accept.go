package mcpserver

import (
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/serve/tool"
)

// maxBatch bounds the replies that are held back for one batch.
const maxBatch = 100

// acceptLine queues what a line asks for, or refuses it.
func (c *connection) acceptLine(line []byte) {
	switch err := tool.CheckDepth(line); {
	case err != nil:
		c.refuse(invalid(findID(line), err.Error()), nil)
	case line[0] == '[' && c.batches:
		c.acceptBatch(line)
	default:
		c.accept(line, nil)
	}
}

func (c *connection) acceptBatch(line []byte) {
	items, refused := splitBatch(line)
	if refused != nil {
		c.refuse(refused, nil)
		return
	}
	b := &batch{missing: len(items)}
	for _, item := range items {
		c.accept(item, b)
	}
}

// splitBatch returns the items of a JSON array.
func splitBatch(text []byte) ([][]byte, *refusal) {
	var items [][]byte
	p := newParser(text)
	for p.token(); p.err == nil && p.in.PeekKind() != ']' && len(items) <= maxBatch; {
		items = append(items, p.value())
	}
	if p.err == nil && (len(items) == 0 || len(items) > maxBatch) {
		return nil, invalid(nil, fmt.Sprintf("a batch must hold from 1 to %d messages", maxBatch))
	}
	if p.token(); !p.atEnd() {
		return nil, p.syntaxError()
	}
	return items, nil
}

func (c *connection) accept(text []byte, b *batch) {
	m, refused := parseMessage(text)
	switch {
	case refused != nil:
		c.refuse(refused, b)
	case m != nil && m.id != nil:
		c.acceptCall(m, len(text), b)
	default:
		if m != nil {
			c.acceptNotification(m)
		}
		c.send(nil, b)
	}
}

func (c *connection) acceptCall(m *message, size int, b *batch) {
	call := &call{
		request:  jsonrpc.Request{Method: m.method, Params: m.params},
		id:       m.id,
		clientID: m.key,
		size:     size,
		batch:    b,
	}
	switch m.method {
	case "initialize":
		version := unquote(m.param("protocolVersion"))
		c.batches = version == "2024-11-05" || version == "2025-03-26"
	case "tools/call":
		call.isTool, call.extra = true, &mcp.RequestExtra{}
		call.request.Extra = call.extra
		if m.otherParams != nil {
			call.request.Params, call.arguments = m.otherParams, m.arguments
		}
	}
	c.add(call)
}

func (c *connection) acceptNotification(m *message) {
	if m.method != "notifications/cancelled" {
		c.notify(&jsonrpc.Request{Method: m.method, Params: m.params})
		return
	}
	id, _ := parseID(m.param("requestId"))
	switch call, started := c.cancel(id); {
	case started:
		// An id is a string or an integer, which always encodes.
		params, _ := json.Marshal(mcp.CancelledParams{RequestID: call.request.ID.Raw()})
		c.notify(&jsonrpc.Request{Method: m.method, Params: params})
	case call != nil:
		c.send(nil, call.batch)
	}
}

func (c *connection) refuse(r *refusal, b *batch) {
	c.send(encodeError(r.id, &jsonrpc.Error{Code: r.code, Message: r.message}), b)
}

// send answers in the SDK's place, and so must end the session if that fails.
func (c *connection) send(reply []byte, b *batch) {
	if c.out.send(reply, b) != nil {
		_ = c.Close()
	}
}
