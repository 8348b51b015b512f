// Package machine holds the routes that a second machine calls after `mycelium login`, beside MCP, and the bodies
// that it sends them.
package machine

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"

	"mycelium/internal/memory"
	"mycelium/internal/serve/rest"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/sink"
)

// The routes.
const (
	Prefix       = "/machine/"
	MessagesPath = Prefix + "messages"
	ImportPath   = Prefix + "import"
)

// maxMessages admits one message whose text and metadata are of the largest size, and grow sixfold in JSON.
const maxMessages = 13 * memory.MaxText

// Message is a message as it travels, with its metadata.
type Message struct {
	memory.Message
	Metadata string `json:"metadata,omitzero"`
}

// Pack returns m ready to travel.
func Pack(m memory.Message) Message { return Message{m, m.Metadata} }

// unpack returns the message, or why no vault may store it.
func (m Message) unpack() (memory.Message, error) {
	if m.Metadata != "" && (m.Metadata[0] != '{' || !json.Valid([]byte(m.Metadata))) {
		return m.Message, memory.Errorf(memory.Invalid, "a message's metadata is not a JSON object")
	}
	m.Message.Metadata = m.Metadata
	return m.Message, m.Check()
}

// Delivery is the body of a request to [MessagesPath].
type Delivery struct {
	// Via is set if the messages are listed as an import: those from a hook, and from importMessages.
	Via      memory.Via `json:"via,omitzero"`
	Messages []Message  `json:"messages"`
}

// Server serves the routes. Each write is made as the viewer in the request's context.
type Server struct {
	Vault    *vault.Vault
	Registry *tool.Registry
}

// Handler returns the routes. It checks no credential, Host or Origin: do that in front of it.
func (s Server) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST "+MessagesPath, rest.Operation(s.Registry, "deliverMessages", maxMessages, s.storeMessages))
	// An import is stored as it streams in, so only the sender's quota bounds it.
	mux.Handle("POST "+ImportPath, rest.Operation(s.Registry, "import", math.MaxInt, s.storeImport))
	return mux
}

// storeMessages stores a [Delivery]. A message whose id is known, or was forgotten, is left out.
func (s Server) storeMessages(ctx context.Context, body io.Reader) (any, error) {
	var d Delivery
	if err := json.NewDecoder(body).Decode(&d); err != nil {
		return nil, malformed(err)
	}
	messages := make([]memory.Message, len(d.Messages))
	for i, m := range d.Messages {
		var err error
		if messages[i], err = m.unpack(); err != nil {
			return nil, err
		}
	}
	if d.Via == memory.ViaHook || d.Via == memory.ViaTool {
		_, err := sink.Messages(ctx, s.Vault, d.Via, tool.Caller(ctx), messages)
		return len(messages), err
	}
	return len(messages), s.Vault.Write(ctx, memory.ViewerOf(ctx), func(w *vault.Writer) error {
		_, err := w.AddMessages(messages)
		return err
	})
}

// malformed explains a failure to decode a body, without quoting any of it.
func malformed(err error) error {
	if _, safe := errors.AsType[*memory.Error](err); safe {
		return err
	}
	return memory.Errorf(memory.Invalid, "the request is not in the form that this release of Mycelium expects; "+
		"install the same release on both machines")
}
