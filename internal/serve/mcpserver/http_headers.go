package mcpserver

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// firstStateless is the version from which each request names its own.
	firstStateless = "2026-07-28"
	lastStateful   = "2025-11-25"

	versionHeader = "Mcp-Protocol-Version"
	methodHeader  = "Mcp-Method"
	nameHeader    = "Mcp-Name"
)

// repairedHeaders returns the headers that go with m.
//
// The body decides the version. Clients have sent no version header, an older
// one than the body's, and their own newest in place of the negotiated one; such
// a sender's method and name headers are taken from the body too. One whose
// version header agrees with the body knows of those headers, and the protocol
// has the SDK refuse it if they are wrong, as a gateway may have acted on them.
func repairedHeaders(given http.Header, m *message) http.Header {
	h := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	claimed, version := given.Get(versionHeader), m.metaVersion()
	switch {
	case version == "" && claimed < firstStateless && slices.Contains(mcp.SupportedProtocolVersions(), claimed):
		version = claimed
	case version == "":
		version = lastStateful
	case version == claimed:
		h[methodHeader], h[nameHeader] = given[methodHeader], given[nameHeader]
	case m.method == "resources/read":
		h[methodHeader], h[nameHeader] = []string{m.method}, []string{unquote(m.param("uri"))}
	default:
		h[methodHeader], h[nameHeader] = []string{m.method}, []string{unquote(m.param("name"))}
	}
	h.Set(versionHeader, version)
	return h
}

// metaVersion returns the protocol version that m names for itself, or "".
func (m *message) metaVersion() string {
	var meta map[string]json.RawMessage
	if json.Unmarshal(m.param("_meta"), &meta) != nil {
		return ""
	}
	return unquote(meta[mcp.MetaKeyProtocolVersion])
}
