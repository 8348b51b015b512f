package remote_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"mycelium/test/harness"
)

func TestItRefusesToStartWithoutASignIn(t *testing.T) {
	t.Parallel()
	for setting, needs := range map[string]string{
		"MYCELIUM_AUTH_SECRET=" + authSecret[:31]:       "MYCELIUM_AUTH_SECRET to 32",
		"MYCELIUM_USER_PASSWORD=" + owner.Password[:11]: "MYCELIUM_USER_PASSWORD to",
		"MYCELIUM_BASE_URL=https://example.org/vault":   "leave out the path",
	} {
		result := newHome(t, "MYCELIUM_HTTP=1", setting).Run("")
		if mustHold(t, result.Stderr, needs); result.Status == 0 || strings.Contains(result.Stderr,
			owner.Password[:11]) {
			t.Errorf("%s: %+v", setting, result)
		}
	}
}

func TestSessions(t *testing.T) {
	t.Parallel()
	s := serve(newHome(t))
	token, other := s.connect("Assistant").AccessToken, s.token("write")
	for _, version := range []string{"2025-03-26", "2025-06-18", "2025-11-25"} {
		id := s.rpc(token, "initialize", initialize(version)).is(200,
			`"protocolVersion":"`+version).header.Get("Mcp-Session-Id")
		session := []string{"Mcp-Session-Id", id, "Mcp-Protocol-Version", version}
		s.do("GET", "/mcp", token, "", session...).is(405)
		s.do("DELETE", "/mcp", other, "", session...).is(204) // which ends nothing of this client's
		s.rpc(token, "tools/call", listTasks, session...).is(200, `"content"`)
		s.do("DELETE", "/mcp", token, "", session...).is(204)
		s.rpc(token, "tools/call", listTasks, session...).is(404)
		s.do("DELETE", "/mcp", token, "", session...).is(404)
		s.rpc(token, "initialize", initialize(version), session...).is(200)
	}
	const newer = `{"name":"listTasks","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}`
	disagreeing := s.rpc(token, "tools/call", newer, "Mcp-Protocol-Version", "2025-11-25", "Accept",
		"application/json").is(200, `"resultType":"complete"`)
	if id := disagreeing.header.Get("Mcp-Session-Id"); id != "" {
		t.Errorf("a client of 2026-07-28 got the session %s", id)
	}
}

func TestARestartIsHarmlessUnlessTheSecretChanges(t *testing.T) {
	t.Parallel()
	s := serve(newHome(t))
	tokens, script := s.connect("Assistant"), s.token("read")
	session := s.rpc(tokens.AccessToken, "initialize", initialize("2025-11-25")).header.Get("Mcp-Session-Id")
	must(t, s.daemon.Cmd.Process.Kill())
	s.daemon.Stop()

	s = serve(s.Home)
	s.rpc(tokens.AccessToken, "tools/call", listTasks, "Mcp-Session-Id", session).is(200, `"content"`)
	s.rpc(script, "tools/call", listTasks).is(200, `"content"`)
	if status := s.daemon.Stop(); status != 0 {
		t.Errorf("exit %d: %s", status, s.daemon.Log())
	}

	s = serve(s.With("MYCELIUM_AUTH_SECRET=another " + authSecret))
	s.rpc(tokens.AccessToken, "tools/call", listTasks).is(401)
	s.rpc(script, "tools/call", listTasks).is(401)
	s.do("POST", "/token", "", "grant_type=refresh_token&refresh_token="+tokens.RefreshToken, "Content-Type",
		"application/x-www-form-urlencoded").is(400, "invalid_grant")
}

func TestClientsOutliveAKeyRotation(t *testing.T) {
	t.Parallel()
	s := serve(newHome(t))
	access, script := s.connect("Assistant").AccessToken, s.token("read")
	must(t, s.daemon.Cmd.Process.Kill()) // which leaves the grants in the write-ahead log
	s.daemon.Stop()
	key := strings.Repeat("c3", 32)
	if result := s.Run(key, "key", "rotate"); result.Status != 0 {
		t.Fatal(result.Stderr)
	}
	s = serve(s.With("USER_MASTER_KEY=" + key))
	s.rpc(access, "tools/call", listTasks).is(200, `"content"`)
	s.rpc(script, "tools/call", listTasks).is(200, `"content"`)
}

func TestBehindATunnel(t *testing.T) {
	t.Parallel()
	s := serve(newHome(t, "MYCELIUM_BASE_URL=https://Vault.example.org/mcp"))
	token := s.token("read")
	s.rpc(token, "tools/call", listTasks, "Host", "vault.example.org", "X-Forwarded-For", "192.0.2.1").is(200,
		`"content"`)
	s.rpc(token, "tools/call", listTasks, "Host", "other.example.org").is(403, "MYCELIUM_BASE_URL")
	s.do("GET", "/.well-known/oauth-protected-resource/mcp", "", "", "X-Forwarded-Host", "other.example.org").is(200,
		`"https://vault.example.org/mcp"`)
	s.do("POST", "/api/v1/listTasks", token, "{}", "Host", "vault.example.org").is(404)
}

func TestTheReadScopeChangesNothing(t *testing.T) {
	t.Parallel()
	s := serve(newHome(t))
	read := s.token("read")
	list := func(token string) (readOnly, others []string) {
		var answer struct {
			Result struct {
				Tools []struct {
					Name        string
					Annotations struct{ ReadOnlyHint bool }
				}
			}
		}
		must(t, json.Unmarshal([]byte(s.rpc(token, "tools/list", "{}").is(200).body), &answer))
		for _, tool := range answer.Result.Tools {
			if tool.Annotations.ReadOnlyHint {
				readOnly = append(readOnly, tool.Name)
			} else {
				others = append(others, tool.Name)
			}
		}
		return readOnly, others
	}
	readers, writers := list(s.token("write"))
	if listed, extra := list(read); !slices.Equal(listed, readers) || extra != nil ||
		!slices.Contains(writers, "forget") {
		t.Fatalf("read lists %v and %v; write lists %v and %v", listed, extra, readers, writers)
	}
	for _, name := range writers {
		s.rpc(read, "tools/call", `{"name":"`+name+`","arguments":{"content":"Smuggled"}}`).is(200, `"isError":true`,
			"has the scope read")
	}
	s.do("POST", "/mcp", read,
		`[{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"createTask","arguments":{"content":"Smuggled"}}}]`).is(200, "has the scope read")
	if tasks := s.Must("call", "listTasks"); strings.Contains(tasks, "Smuggled") {
		t.Error(tasks)
	}
}

func TestIngest(t *testing.T) {
	t.Parallel()
	s := serve(newHome(t))
	ingest, read := s.token("ingest"), s.token("read")
	for path, body := range map[string]string{
		"/ingest/message": `{"content":"A heron by the mill"}`,
		"/ingest/import":  `{"messages":[{"content":"A heron on the weir"}]}`,
		"/ingest/upload?filename=heron.txt&asMessage=1": "grey",
		"/ingest/health": `{"data":{"metrics":[{"name":"step_count","units":"count","data":[{"date":"` +
			time.Now().UTC().Format(time.DateOnly) + ` 00:00:00 +0000","qty":731}]}]}}`,
	} {
		s.do("POST", path, "", body).is(401, `"ok":false`)
		s.do("POST", path, "made-up", body).is(401, `"ok":false`)
		s.do("POST", path, read, body).is(403, `"ok":false`)
		s.do("GET", path, ingest, "").is(405, `"ok":false`)
		s.do("POST", path, ingest, body).is(200, `"ok":true`)
	}
	s.do("POST", "/ingest/message", ingest, `{}`).is(400, `"ok":false`, "content")
	s.do("POST", "/ingest/health", ingest, `{"data":{"metrics":[`).is(400, `"ok":false`, "not read in full")
	s.rpc(read, "tools/call", `{"name":"getHealthData"}`).is(200, "731")
	s.do("POST", "/ingest/getContext", ingest, `{}`).is(404, "/ingest/message")
	s.rpc(ingest, "tools/list", "{}").is(403)
	found := s.rpc(read, "tools/call", `{"name":"searchMindscape","arguments":{"query":"heron"}}`).is(200,
		"by the mill", "on the weir", "heron.txt")
	if n := strings.Count(found.body, "- [message:"); n != 3 {
		t.Errorf("%d messages were stored: %s", n, found.body)
	}
	s.daemon.Stop()
	mustHold(t, s.Must("audit", "--client", "http: ingest script"), "captureMessage", "importMessages",
		"upload", "ingestHealth")
}

func TestAStrangerIsRefusedBeforeTheBody(t *testing.T) {
	t.Parallel()
	s := serve(newHome(t))
	for _, path := range []string{"/mcp", "/ingest/upload"} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
		must(t, err)
		must(t, conn.SetDeadline(time.Now().Add(20*time.Second))) // less than the server would wait
		_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000\r\n\r\n", path)
		must(t, err)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		must(t, err)
		mustHold(t, response.Status+response.Header.Get("WWW-Authenticate"), "401", "resource_metadata")
		must(t, conn.Close())
	}
}

func TestListingAndRevoking(t *testing.T) {
	t.Parallel()
	home := newHome(t, "MYCELIUM_DEBUG=1")
	mustHold(t, home.Must("clients", "list"), "No clients")
	// Made before any server has run, in a shell that lacks the secret.
	early := strings.TrimSpace(home.With("MYCELIUM_AUTH_SECRET=").Must("token", "create", "phone"))
	s := serve(home)
	first, second := s.connect("Twin"), s.connect("Twin\x1b\n")
	s.rpc(early, "tools/call", listTasks).is(200)
	listing := s.Must("clients", "list")
	twin := regexp.MustCompile(`(?m)^(\w+) +Twin +assistant\.example +- +read, write `).FindAllStringSubmatch(listing,
		-1)
	if len(twin) != 2 || !regexp.MustCompile(`phone +token +\d.* read, write `).MatchString(listing) {
		t.Fatal(listing)
	}

	mustHold(t, s.Run("", "clients", "revoke", "twin").Stderr, "none was revoked")
	mustHold(t, s.Run("", "clients", "revoke", "nobody").Stderr, "clients list")
	mustHold(t, s.Run("", "token", "create", "x", "--scope", "all").Stderr, "read, write or ingest")
	s.Must("clients", "revoke", twin[0][1])
	s.Must("clients", "revoke", "phone")
	for token, status := range map[string]int{first.AccessToken: 401, early: 401, second.AccessToken: 200} {
		s.rpc(token, "tools/call", listTasks).is(status)
	}
	s.Must("clients", "revoke", "--all")
	s.rpc(second.AccessToken, "tools/call", listTasks).is(401)
	mustHold(t, s.Must("clients", "list", "--json"), "[]")

	for _, secret := range []string{"myc_", owner.Password, authSecret, harness.Key} {
		if strings.Contains(s.daemon.Log()+listing, secret) {
			t.Errorf("%q was shown:\n%s%s", secret, s.daemon.Log(), listing)
		}
	}
}

func TestVerifyOAuth(t *testing.T) {
	t.Parallel()
	s := serve(newHome(t))
	mustHold(t, s.Must("verify", "oauth"), "create a task", "DELETE", "VERDICT: GO")
	mustHold(t, s.Must("verify", "oauth", s.url+"/mcp"), "read-only tool", "VERDICT: GO")
	mustHold(t, s.Must("clients", "list"), "No clients")
	mustHold(t, s.With("MYCELIUM_USER_PASSWORD=wrong").Run("", "verify", "oauth", s.url).Stdout,
		"password is wrong", "VERDICT: NO-GO")
}
