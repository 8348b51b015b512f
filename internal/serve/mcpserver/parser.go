package mcpserver

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// parser walks JSON without copying it. After an error its methods do nothing.
type parser struct {
	text []byte
	in   *jsontext.Decoder
	err  error
}

func newParser(text []byte) *parser {
	// The registry checks the arguments, so nothing is refused here that it might accept.
	in := jsontext.NewDecoder(bytes.NewBuffer(text),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return &parser{text: text, in: in}
}

func (p *parser) token() (t jsontext.Token) {
	if p.err == nil {
		t, p.err = p.in.ReadToken()
	}
	return t
}

func (p *parser) value() []byte {
	var raw []byte
	if p.err == nil {
		raw, p.err = p.in.ReadValue()
	}
	// raw itself is valid only until the next read.
	end := int(p.in.InputOffset())
	return p.text[end-len(raw) : end]
}

// object calls member, which must read one value, for each name in the object
// that comes next, and returns the object's text.
func (p *parser) object(member func(name string)) []byte {
	p.token()
	start := p.in.InputOffset() - 1
	for p.err == nil && p.in.PeekKind() != '}' {
		if name := p.token(); p.err == nil {
			member(name.String())
		}
	}
	if p.token(); p.err != nil {
		return nil
	}
	return p.text[start:p.in.InputOffset()]
}

// atEnd reports whether all the text has been read without an error.
func (p *parser) atEnd() bool {
	if p.err != nil {
		return false
	}
	_, p.err = p.in.ReadToken()
	return p.err == io.EOF
}

// syntaxError gives only a position, as the decoder's message quotes the text.
func (p *parser) syntaxError() *refusal {
	offset := p.in.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](p.err); ok {
		offset = syntax.ByteOffset
	}
	return &refusal{
		findID(p.text), jsonrpc.CodeParseError,
		fmt.Sprintf("the line is not valid JSON (near byte %d); send one JSON-RPC message a line", offset),
	}
}

// unquote returns the value of a JSON string, or "" for anything else.
func unquote(raw []byte) string {
	text, err := jsontext.AppendUnquote(nil, raw)
	if err != nil {
		return ""
	}
	return string(text)
}

// appendQuoted appends text as a JSON string, replacing any invalid UTF-8.
func appendQuoted(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // the error only reports a replacement
	return dst
}
