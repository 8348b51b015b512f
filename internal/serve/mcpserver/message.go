package mcpserver

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// A refusal answers a message that never reaches the SDK.
type refusal struct {
	id      []byte // as JSON; nil if unknown
	code    int64
	message string
}

func (r *refusal) Error() string { return r.message }

// message is one JSON-RPC message. Its byte slices are JSON, and may point into
// the line that it was read from.
type message struct {
	version    string
	id         []byte
	key        jsonrpc.ID // id, parsed
	method     string
	isResponse bool
	params     []byte
	// If params is an object, these are its "arguments" and an object of its
	// other members.
	arguments, otherParams []byte
}

// parseMessage checks a message's syntax and splits it up in one pass. For a
// response it returns neither result: this server asks nothing, and answering
// an answer could go on for ever.
func parseMessage(text []byte) (*message, *refusal) {
	m, p := &message{}, newParser(text)
	isObject := p.in.PeekKind() == '{'
	if isObject {
		p.object(func(name string) { m.readMember(p, name) })
	} else {
		p.value()
	}
	if !p.atEnd() {
		return nil, p.syntaxError()
	}
	var validID bool
	m.key, validID = parseID(m.id)
	switch {
	case !isObject:
		return nil, invalid(nil, "the message is not a JSON object; send one JSON-RPC request a line")
	case m.isResponse && m.method == "":
		return nil, nil
	case m.id != nil && !validID:
		return nil, invalid(nil, `"id" must be a string or a number, or be left out of a notification`)
	case m.version != "2.0":
		return nil, invalid(m.id, `"jsonrpc" must be "2.0"`)
	case m.method == "":
		return nil, invalid(m.id, `"method" must be a string that names a method`)
	}
	return m, nil
}

func invalid(id []byte, reason string) *refusal {
	return &refusal{id, jsonrpc.CodeInvalidRequest, reason}
}

func (m *message) readMember(p *parser, name string) {
	switch name {
	case "jsonrpc":
		m.version = unquote(p.value())
	case "id":
		m.id = bytes.Clone(p.value()) // parseID leaves it in a pool, which would keep the line alive
	case "method":
		m.method = unquote(p.value())
	case "params":
		m.readParams(p)
	default:
		m.isResponse = m.isResponse || name == "result" || name == "error"
		p.value()
	}
}

func (m *message) readParams(p *parser) {
	m.arguments, m.otherParams = nil, nil
	if p.in.PeekKind() != '{' {
		m.params = p.value()
		return
	}
	others := append(make([]byte, 0, 64), '{')
	m.params = p.object(func(name string) {
		if name == "arguments" {
			m.arguments = p.value()
			return
		}
		if len(others) > 1 {
			others = append(others, ',')
		}
		others = append(append(appendQuoted(others, name), ':'), p.value()...)
	})
	m.otherParams = append(others, '}')
}

// param returns one member of params as JSON, or nil.
func (m *message) param(name string) []byte {
	var members map[string]json.RawMessage
	if json.Unmarshal(m.otherParams, &members) != nil {
		return nil
	}
	return members[name]
}

// parseID reads a request id. A number that the SDK could not hold exactly is
// kept as its text.
func parseID(raw []byte) (id jsonrpc.ID, ok bool) {
	if !jsontext.Value(raw).IsValid() {
		return id, false
	}
	var value any
	switch jsontext.Value(raw).Kind() {
	case '"':
		value = unquote(raw)
	case '0':
		value = "number " + string(raw)
		if n, err := strconv.ParseInt(string(raw), 10, 53); err == nil {
			value = float64(n)
		}
	default:
		return id, false
	}
	id, err := jsonrpc.MakeID(value)
	return id, err == nil
}
