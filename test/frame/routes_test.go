package frame

import (
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"mycelium/test/harness"
)

var check = harness.Check

// Each line of the file is a request that a release answered, and how.
func TestReleasedRoutesStay(t *testing.T) {
	t.Parallel()
	h := thaw(t, 1).With("MUSE_MCP_TOKEN=frozen-bridge-token")
	daemon := h.Start("serve", "--http", "--public", "--enrich", "--bridge")
	routes, err := os.ReadFile("testdata/routes.txt")
	check(t, err)
	for line := range strings.Lines(string(routes)) {
		listener, rest, _ := strings.Cut(strings.TrimSpace(line), ": ")
		status, rest, _ := strings.Cut(rest, " ")
		method, rest, _ := strings.Cut(rest, " ")
		path, body, _ := strings.Cut(rest, " ")
		path = os.Expand(path, func(name string) string { return frozenValue(t, 1, name) })
		request, err := http.NewRequestWithContext(t.Context(), method, daemon.URL(listener)+path,
			strings.NewReader(body))
		check(t, err)
		request.Header = http.Header{
			"Authorization": {"Bearer " + frozenValue(t, 1, "token")},
			"Content-Type":  {"application/json"}, "Accept": {"application/json, text/event-stream"},
		}
		response, err := http.DefaultTransport.RoundTrip(request)
		check(t, err)
		check(t, response.Body.Close())
		if strconv.Itoa(response.StatusCode) != status {
			t.Errorf("got %d for %s", response.StatusCode, line)
		}
	}
}
