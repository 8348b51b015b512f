package machine

import (
	"encoding/json"
	"net/http"
	"net/url"

	"mycelium/internal/memory"
)

// GrantHeader carries the grant that one assistant has on the second machine, as URL-escaped JSON. The server
// repeats it in the reply, to show that it obeyed.
const GrantHeader = "Mycelium-Grant"

// EncodeGrant returns the value of [GrantHeader].
func EncodeGrant(grant memory.Grant) string {
	text, _ := json.Marshal(grant) // it holds only strings and switches
	return url.QueryEscape(string(text))
}

// Narrow holds a request to the grant in its [GrantHeader], on top of that of the viewer in its context.
func Narrow(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if header := r.Header.Get(GrantHeader); header != "" {
			var grant memory.Grant
			text, err := url.QueryUnescape(header)
			if err != nil || json.Unmarshal([]byte(text), &grant) != nil {
				http.Error(w, "The "+GrantHeader+" header is malformed.", http.StatusBadRequest)
				return
			}
			viewer := memory.ViewerOf(r.Context())
			viewer.Grant = viewer.Grant.And(grant)
			r = r.WithContext(memory.WithViewer(r.Context(), viewer))
			w.Header().Set(GrantHeader, header)
		}
		next.ServeHTTP(w, r)
	})
}
