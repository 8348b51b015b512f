package rest

import (
	"crypto/sha256"
	"net/http"
	"strings"
)

func (o Options) isPage(r *http.Request) bool {
	return o.Pages != nil && !strings.HasPrefix(r.URL.Path, "/api/")
}

// refusePage is the guard's verdict, worded for a person at a browser. The token
// is asked for as a password, which a browser sends to this port alone; a cookie
// would go to every port of the machine.
func refusePage(w http.ResponseWriter, r *http.Request, options Options, token [sha256.Size]byte) (refused bool) {
	if reason := forbidden(r, options); reason != "" {
		http.Error(w, "To open the portal, type its address into the address bar: other sites cannot link to it.\n\n"+reason, http.StatusForbidden)
		return true
	}
	if options.Token != "" && !bears(r, token) {
		w.Header().Set("WWW-Authenticate", `Basic realm="Mycelium", charset="UTF-8"`)
		http.Error(w, "Sign in with any name, and MYCELIUM_REST_TOKEN as the password.", http.StatusUnauthorized)
		return true
	}
	return false
}
