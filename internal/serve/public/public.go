// Package public serves published documents as web pages. All it knows of the
// vault is a [Source].
package public

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/serve/listener"
)

// Source reads published documents and counts visits. An empty token asks for a
// public page, and any other for a share link. Whatever a visitor may not see is
// a [memory.NotFound] error.
type Source interface {
	// Version is cheap, and changes whenever the page would.
	Version(ctx context.Context, slug, token string) (string, error)
	// Document also returns the version. An empty title means that none was given.
	Document(ctx context.Context, slug, token string) (memory.Document, string, error)
	// CountVisit must not block.
	CountVisit(slug string)
}

// headers go with every reply. Nothing may be stored, or a page would outlive
// its withdrawal; no referrer may be sent, or a link's token would travel.
var headers = map[string]string{
	"Content-Type": "text/html; charset=utf-8",
	"Content-Security-Policy": "default-src 'none'; style-src '" + styleHash +
		"'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
	"Cache-Control":                "no-store",
	"Referrer-Policy":              "no-referrer",
	"X-Content-Type-Options":       "nosniff",
	"X-Frame-Options":              "DENY",
	"X-DNS-Prefetch-Control":       "off",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"X-Robots-Tag":                 "noindex, nofollow, noarchive",
}

var (
	notFound = notice("Page not found",
		"There is nothing to read at this address. If someone sent you the link, ask them for a new one.")
	wrongName = notice("Wrong address", "This server does not answer to that name. "+
		"Its owner can set MYCELIUM_PUBLIC_URL to the address that visitors use.")
	unavailable = notice("Not available", "The page cannot be read just now. Try again in a moment.")
)

type server struct {
	source Source
	pages  *cache
	host   string // the public name
	prefix string // the path of the public URL, which a proxy may or may not remove
	log    *slog.Logger
}

// Handler serves /p/SLUG and /s/SLUG?t=TOKEN. It answers to loopback names and
// to that of publicURL.
func Handler(source Source, publicURL string, log *slog.Logger) http.Handler {
	s := &server{source: source, pages: newCache(source), log: log}
	if u, err := url.Parse(publicURL); err == nil {
		s.host, s.prefix = u.Host, u.Path
	}
	return s
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range headers {
		w.Header().Set(name, value)
	}
	status, body := s.answer(w.Header(), r)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // a visitor may leave
}

func (s *server) answer(header http.Header, r *http.Request) (status int, body []byte) {
	if !listener.HostAllowed(r, s.host) || !s.originAllowed(r) {
		return http.StatusForbidden, wrongName
	}
	slug, token, ok := s.address(r.URL)
	if !ok || r.Method != http.MethodGet && r.Method != http.MethodHead {
		return http.StatusNotFound, notFound
	}
	page, err := s.pages.get(r.Context(), slug, token)
	switch {
	case memory.CodeOf(err) == memory.NotFound:
		return http.StatusNotFound, notFound
	case err != nil:
		s.log.Debug("cannot read a published document", "cause", err)
		return http.StatusServiceUnavailable, unavailable
	}
	if r.Method == http.MethodGet {
		s.source.CountVisit(slug)
	}
	if token == "" {
		header.Set("X-Robots-Tag", "noarchive")
	}
	return http.StatusOK, page
}

func (s *server) originAllowed(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	u, err := url.Parse(origin)
	return origin == "" || err == nil && listener.HostAllowed(&http.Request{Host: u.Host}, s.host)
}

// address returns the document that a URL asks for.
func (s *server) address(u *url.URL) (slug, token string, ok bool) {
	for _, prefix := range []string{s.prefix, ""} {
		if slug, ok := strings.CutPrefix(u.Path, prefix+"/p/"); ok {
			return slug, "", true
		}
		if slug, ok := strings.CutPrefix(u.Path, prefix+"/s/"); ok {
			token := u.Query().Get("t")
			return slug, token, token != ""
		}
	}
	return "", "", false
}
