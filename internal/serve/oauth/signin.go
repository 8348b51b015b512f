package oauth

import (
	"crypto/rand"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// sessionLife is how long a browser stays signed in. It has no bearing on the
// clients that were approved meanwhile.
const sessionLife = time.Hour

// signInParam holds the second half of a sign-in made without https. Browsers send
// a cookie to every port of a host, so there the cookie alone must open nothing.
const signInParam = "sign_in"

// signIn checks the owner's email and password, and leads on to consent.
func (s *Server) signIn(w http.ResponseWriter, r *http.Request) {
	q, ok := s.readRequest(w, r, r.PostFormValue("request"))
	if !ok {
		return
	}
	right := equal(s.credentials(r.PostFormValue("email"), r.PostFormValue("password")),
		s.credentials(s.options.Email, s.options.Password))
	// During a wait the right password gets the same answer as a wrong one.
	source := sourceOf(r)
	switch wait := s.passwords.attempt(source, s.store.now(), !right); {
	case wait > 0:
		retryAfter(w, wait)
		s.showSignIn(w, r, q, http.StatusTooManyRequests,
			"Too many wrong passwords. Try again in "+inSeconds(wait)+".")
	case !right:
		s.options.Log.Warn("a sign-in had the wrong email or password", "from", source)
		s.showSignIn(w, r, q, http.StatusUnauthorized, "The email or password is wrong.")
	default:
		cookie := s.cookie()
		claim := strconv.FormatInt(s.store.now().Add(sessionLife).Unix(), 10) + "." + rand.Text()
		if !cookie.Secure {
			q.params.Set(signInParam, rand.Text())
		}
		cookie.Value = claim + "~" + s.sign(claim, q)
		http.SetCookie(w, cookie)
		http.Redirect(w, r, authorizePath+"?"+q.params.Encode(), http.StatusSeeOther)
	}
}

// credentials hashes an email and a password, trimmed as settings are.
func (s *Server) credentials(email, password string) string {
	return s.store.hash("owner", strings.ToLower(strings.TrimSpace(email)), strings.TrimSpace(password))
}

// sign vouches for a cookie until the secret, the email or the password changes.
func (s *Server) sign(claim string, q request) string {
	owner := s.credentials(s.options.Email, s.options.Password)
	return s.store.hash("session", s.secretHash, owner, claim, q.params.Get(signInParam))
}

// cookie returns the sign-in cookie, without its value.
func (s *Server) cookie() *http.Cookie {
	// Loopback ports share cookies: the path keeps this one from most requests to the others.
	cookie := &http.Cookie{
		Name: "mycelium-owner", Path: authorizePath, MaxAge: int(sessionLife.Seconds()), HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
	}
	if s.base.Scheme == "https" {
		cookie.Name, cookie.Path, cookie.Secure = "__Host-"+cookie.Name, "/", true
	}
	return cookie
}

// signOutUnlessSecure takes the cookie back before the browser leaves for a
// client. A client on another port of this host would otherwise be sent it.
func (s *Server) signOutUnlessSecure(w http.ResponseWriter) {
	if cookie := s.cookie(); !cookie.Secure {
		cookie.MaxAge = -1
		http.SetCookie(w, cookie)
	}
}

// session returns what tells this sign-in from others, or "" if r is not the owner's.
func (s *Server) session(r *http.Request, q request) string {
	for _, cookie := range r.CookiesNamed(s.cookie().Name) {
		claim, signature, _ := strings.Cut(cookie.Value, "~")
		until, _, _ := strings.Cut(claim, ".")
		expires, err := strconv.ParseInt(until, 10, 64)
		if err == nil && equal(signature, s.sign(claim, q)) && s.store.now().Unix() < expires {
			return claim
		}
	}
	return ""
}
