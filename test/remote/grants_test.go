package remote_test

import (
	"regexp"
	"testing"

	"mycelium/test/harness"
)

func (s server) callTool(token, name, arguments string) string {
	s.T.Helper()
	return s.rpc(token, "tools/call", `{"name":"`+name+`","arguments":`+arguments+`}`).is(200).body
}

func TestNewClientsReadNothingSensitiveUntilAllowed(t *testing.T) {
	t.Parallel()
	s := serve(newHome(t))
	s.Must("call", "remember", `{"category":"health","key":"blood","value":"type zebra","sensitive":true}`)
	const read = `{"type":"fact","id":"health/blood","includeSensitive":true}`
	for name, token := range map[string]string{"write script": s.token("write"),
		"Hosted": s.connect("Hosted").AccessToken} {
		harness.Expect(t, s.callTool(token, "getItem", read), "not found", "!zebra")
		s.Must("clients", "set", name, "--sensitive")
		mustHold(t, s.callTool(token, "getItem", read), "zebra")
		s.Must("clients", "set", name, "--read-only")
		mustHold(t, s.callTool(token, "createTask", `{"content":"x"}`), "may only read")
		s.do("POST", "/ingest/message", token, `{"content":"x"}`).is(403)
		s.do("POST", "/ingest/health", token, `{"data":{"metrics":[]}}`).is(403)
	}
	s.rpc(s.token("ingest"), "tools/list", "{}").is(403)
	s.daemon.Stop()
	mustHold(t, s.Must("audit", "--failed"), "createTask", "http: Hosted (", "(needs the scope read)")
}

func TestShareLinksEndWithTheirClientAndAreHiddenFromReaders(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	daemon := home.Start("--http", "--public")
	s, public := server{home, daemon, daemon.URL("MCP over HTTP")}, server{home, daemon, daemon.URL("Public pages")}
	s.Must("call", "saveDocument", `{"path":"plan","content":"the plan"}`)
	const plan = `{"path":"plan"}`
	writer, link := s.token("write"), regexp.MustCompile(`/s/plan\?t=([a-z0-9]+)`)
	theirs := link.FindStringSubmatch(s.callTool(writer, "publishDocument", plan))
	own := link.FindStringSubmatch(s.Must("call", "publishDocument", plan))
	public.do("GET", theirs[0], "", "").is(200, "the plan")
	mustHold(t, s.callTool(writer, "getDocumentShareStatus", plan), theirs[1])
	harness.Expect(t, s.callTool(s.token("read"), "getDocumentShareStatus", plan), "link", "!"+theirs[1], "!"+own[1])

	s.Must("clients", "revoke", "write script")
	public.do("GET", theirs[0], "", "").is(404)
	public.do("GET", own[0], "", "").is(200, "the plan")
}
