package encodertest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Revision is the one commit of every model on a [Hub].
const Revision = "0123456789abcdef0123456789abcdef01234567"

// A Hub serves files by model name and then file name, as Hugging Face does:
// weights through a redirect to storage. Serve it with httptest, and put its
// address in HF_ENDPOINT.
type Hub map[string]map[string][]byte

func (h Hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path, stored := strings.CutPrefix(r.URL.Path, "/storage")
	model, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/resolve/")
	revision, name, _ := strings.Cut(rest, "/")
	data, ok := h[model][name]
	if !ok || revision != "main" && revision != Revision {
		http.NotFound(w, r)
		return
	}
	if !stored {
		w.Header().Set("X-Repo-Commit", Revision)
	}
	if !stored && strings.HasSuffix(name, ".safetensors") {
		w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256(data)))
		w.Header().Set("X-Linked-Size", strconv.Itoa(len(data)))
		http.Redirect(w, r, "/storage"+path, http.StatusFound)
		return
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
}
