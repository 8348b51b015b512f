package remote_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func capture(text string) string {
	return `{"name":"captureMessage","arguments":{"content":"` + text + `"}}`
}

func TestEachTokenHasAQuota(t *testing.T) {
	t.Parallel()
	s := serve(newHome(t, "MYCELIUM_REMOTE_QUOTA=64KiB"))
	phone, writer, large := s.token("ingest"), s.token("write"), strings.Repeat("word ", 8000)
	s.do("POST", "/ingest/upload", phone, large).is(200)
	for _, route := range []string{"upload", "message", "import", "health"} {
		s.do("POST", "/ingest/"+route, phone, large).is(413, "MYCELIUM_REMOTE_QUOTA")
	}
	// A body of undeclared length is counted as it arrives.
	request, err := http.NewRequestWithContext(t.Context(), "POST", s.url+"/ingest/upload",
		io.MultiReader(strings.NewReader(large)))
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+phone)
	response, err := http.DefaultTransport.RoundTrip(request)
	must(t, err)
	if must(t, response.Body.Close()); response.StatusCode != 413 {
		t.Errorf("a chunked upload got %d", response.StatusCode)
	}

	s.rpc(writer, "tools/call", capture(large)).is(200, "Captured")
	s.rpc(writer, "tools/call", capture(large)).is(200, "MYCELIUM_REMOTE_QUOTA")
	s.rpc(writer, "tools/call", listTasks).is(200, "tasks")
}

func TestRemoteWritesLeaveTheDiskReserve(t *testing.T) {
	t.Parallel()
	s := serve(newHome(t, "MYCELIUM_DISK_RESERVE=1EiB"))
	writer := s.token("write")
	s.do("POST", "/ingest/message", writer, `{"content":"x"}`).is(500, "nearly full")
	s.rpc(writer, "tools/call", capture("x")).is(200, "nearly full")
	s.rpc(writer, "tools/call", listTasks).is(200, "tasks")
	mustHold(t, s.Must("call", "captureMessage", `{"content":"the owner's"}`), "Captured")
	mustHold(t, s.Must("clients", "revoke", "--all"), "Revoked")
}
