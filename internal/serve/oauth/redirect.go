package oauth

import (
	"net/url"
	"slices"
	"strings"

	"mycelium/internal/serve/listener"
)

const maxRedirectLength = 1024

// browserSchemes are those that a browser handles itself, or that reach no app
// of the client's.
var browserSchemes = []string{
	"about", "blob", "chrome", "chrome-extension", "data", "file", "filesystem", "ftp", "intent", "jar",
	"javascript", "mailto", "sms", "tel", "vbscript", "view-source", "ws", "wss",
}

// parseRedirect accepts https, http on loopback, and an app's own scheme. It
// refuses whatever a browser might read as another host than the owner is shown.
func parseRedirect(text string) (*url.URL, bool) {
	ambiguous := func(r rune) bool { return r <= ' ' || r > '~' || r == '\\' || r == '#' }
	u, err := url.Parse(text)
	if err != nil || len(text) > maxRedirectLength || strings.ContainsFunc(text+u.Host, ambiguous) || u.User != nil {
		return nil, false
	}
	switch u.Scheme {
	case "https":
		return u, u.Hostname() != ""
	case "http":
		return u, listener.IsLoopback(u.Host)
	}
	return u, u.Scheme != "" && !slices.Contains(browserSchemes, u.Scheme)
}

// redirectsTo reports whether the client registered that address. A loopback
// one may change its port, as a native app listens wherever it can.
func (c client) redirectsTo(given string) bool {
	if _, ok := parseRedirect(given); !ok {
		return false
	}
	return slices.ContainsFunc(c.redirects, func(registered string) bool {
		return anyPort(registered) == anyPort(given)
	})
}

// anyPort drops the port of a loopback address, and leaves any other alone.
func anyPort(redirect string) string {
	u, ok := parseRedirect(redirect)
	if !ok || u.Scheme != "http" {
		return redirect
	}
	u.Host = strings.TrimSuffix(u.Host, ":"+u.Port())
	return u.String()
}

// destination is where an approval goes, as the owner is told.
type destination struct{ Name, Note string }

// destinationOf describes an address that [parseRedirect] accepted.
func destinationOf(redirect string) destination {
	u, ok := parseRedirect(redirect)
	switch {
	case !ok:
		return destination{}
	case u.Scheme != "http" && u.Scheme != "https":
		// The host in such an address proves nothing: the scheme picks the app.
		return destination{u.Scheme + "://", "Whichever app on this device opens these links"}
	case listener.IsLoopback(u.Host):
		return destination{u.Host, "A program on this device"}
	}
	return destination{strings.ToLower(u.Host), "A website"}
}
