package rest

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"sync"
	"time"

	"mycelium/internal/serve/peer"
)

const (
	signInPath  = "/sign-in"
	linkLife    = 15 * time.Minute
	sessionLife = 12 * time.Hour
)

// SignIn lets in a browser that the system does not show to be the owner's, by a
// single-use link that only the owner sees. The zero value accepts nobody.
type SignIn struct {
	mu      sync.Mutex
	show    func(path string)
	code    string // of the one link that works, or ""
	expires time.Time
	// sessions are kept by cookie name. Ports share cookies, so a fixed name would
	// let two servers sign each other's browsers out.
	sessions map[string]session
}

type session struct {
	secret  string
	expires time.Time
	// user made the connection that signed in. Other ports are sent the cookie too,
	// so it is no good from anyone else.
	user peer.User
}

// Start gives show the path of a link, and another whenever a browser is turned
// away after the last was used or expired. Only the owner may see what show is given.
func (s *SignIn) Start(show func(path string)) {
	s.mu.Lock()
	s.show, s.sessions = show, map[string]session{}
	s.mu.Unlock()
	s.offer()
}

// offer makes sure that a working link has been shown, and reports whether one has.
func (s *SignIn) offer() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.show != nil && time.Now().After(s.expires) {
		s.code, s.expires = rand.Text(), time.Now().Add(linkLife)
		s.show(signInPath + "?code=" + s.code)
	}
	return s.show != nil
}

// redeem uses up the link that r followed, and reports whether it was good.
func (s *SignIn) redeem(w http.ResponseWriter, r *http.Request) bool {
	user := peer.Of(r.Context())
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().After(s.expires) || !sameSecret(r.URL.Query().Get("code"), s.code) {
		return false
	}
	s.code, s.expires = "", time.Time{}
	cookie := &http.Cookie{
		Name: "mycelium-" + rand.Text()[:8], Value: rand.Text(), Path: "/", MaxAge: int(sessionLife.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteStrictMode,
	}
	s.sessions[cookie.Name] = session{cookie.Value, time.Now().Add(sessionLife), user}
	http.SetCookie(w, cookie)
	return true
}

// accepts reports whether r comes from a browser that has signed in.
func (s *SignIn) accepts(r *http.Request) bool {
	for _, cookie := range r.Cookies() {
		s.mu.Lock()
		found := s.sessions[cookie.Name]
		s.mu.Unlock()
		if time.Now().Before(found.expires) && sameSecret(cookie.Value, found.secret) {
			return found.user == peer.Of(r.Context())
		}
	}
	return false
}

// sameSecret compares digests, so that the time taken reveals not even the length.
func sameSecret(a, b string) bool {
	digestA, digestB := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(digestA[:], digestB[:]) == 1
}
