package mcpserver

import (
	"crypto/rand"
	"crypto/sha256"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/serve/tool"
)

const (
	sessionHeader = "Mcp-Session-Id"
	// endedPerGeneration bounds the ended sessions remembered: between this many
	// and twice as many of the latest.
	endedPerGeneration = 4096
)

// SessionHandler is [HTTPHandler] with the session ids of clients older than
// 2026-07-28: initialize gets one, and after DELETE it gets 404. Any other id
// is served, since some clients never initialize again after a restart. An open
// session therefore costs nothing.
func SessionHandler(server *mcp.Server) http.Handler {
	h := newHTTPHandler(server)
	h.sessions = &sessions{}
	return h
}

// sessions remembers the sessions that have ended.
type sessions struct {
	mu            sync.Mutex
	recent, older map[sessionKey]struct{}
}

// sessionKey is a session id together with its caller, who alone can end it.
type sessionKey [sha256.Size]byte

func sessionOf(r *http.Request) sessionKey {
	return sha256.Sum256([]byte(r.Header.Get(sessionHeader) + "\n" + tool.Caller(r.Context())))
}

var sessionEnded = refused(http.StatusNotFound, invalid(nil, "the session has ended; send initialize to start another"))

// ended reports whether r names a session that has ended. A nil s has none.
func (s *sessions) ended(r *http.Request) bool {
	if s == nil || r.Header.Get(sessionHeader) == "" {
		return false
	}
	key := sessionOf(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	_, recent := s.recent[key]
	_, older := s.older[key]
	return recent || older
}

// end answers a DELETE.
func (s *sessions) end(r *http.Request) answer {
	if r.Header.Get(sessionHeader) == "" {
		return refused(http.StatusBadRequest, invalid(nil, "name the session to end in the "+sessionHeader+" header"))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.recent == nil || len(s.recent) == endedPerGeneration {
		s.recent, s.older = map[sessionKey]struct{}{}, s.recent
	}
	s.recent[sessionOf(r)] = struct{}{}
	return answer{status: http.StatusNoContent}
}

// begin gives the reply to an initialize its session id.
func (s *sessions) begin(w http.ResponseWriter) {
	if s != nil {
		w.Header().Set(sessionHeader, rand.Text())
	}
}
