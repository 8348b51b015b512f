package remote_test

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"mycelium/test/harness"
)

// scenarios are those of the official runner that need no fixture tools, by protocol version.
var scenarios = map[string][]string{
	"2025-11-25": {"server-initialize", "ping", "tools-list", "resources-list", "dns-rebinding-protection"},
	"2026-07-28": {
		"tools-list", "resources-list", "dns-rebinding-protection", "caching", "http-header-validation",
		"sep-2164-resource-not-found",
	},
}

var allPassed = regexp.MustCompile(`Passed: [1-9]\d*/\d+, 0 failed`)

func (s server) conform(args ...string) {
	s.T.Helper()
	output := s.run(append([]string{
		harness.Root(s.T, ".cache/node22/bin/node"), harness.Root(s.T, "node_modules/.bin/conformance"),
	}, args...)...)
	// Client ID Metadata Documents are left out on purpose: they need outbound fetches.
	if !allPassed.MatchString(output) || strings.Count(output, "WARNING") != strings.Count(output, "metadata-cimd]") {
		s.T.Error(output)
	}
}

func TestExternalConformance(t *testing.T) {
	harness.External(t, "the conformance runner")
	t.Parallel()
	const bridgeToken = "a-token-for-the-bridge"
	home := newHome(t, "MUSE_MCP_TOKEN="+bridgeToken, "NODE_COMPILE_CACHE="+t.TempDir())
	daemon := home.Start("serve", "--http", "--bridge")
	s := server{home, daemon, daemon.URL("MCP over HTTP")}

	// The runner cannot send a token. This adds one, and leaves Host and Origin alone.
	target, err := url.Parse(s.url)
	must(t, err)
	token := s.token("write")
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+token)
	}})
	t.Cleanup(proxy.Close)

	check := func(name string, args ...string) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			own := *home
			own.T = t
			server{&own, daemon, s.url}.conform(args...)
		})
	}
	check("authorization", "authorization", "--url", s.url, "--scenario", "authorization-server-metadata-endpoint")
	for surface, endpoint := range map[string]string{
		"vault": proxy.URL + "/mcp", "bridge": daemon.URL("Muse bridge") + "/mcp-" + bridgeToken + "/mcp",
	} {
		for version, names := range scenarios {
			for _, name := range names {
				check(strings.Join([]string{surface, version, name}, "/"), "server", "--url", endpoint, "--scenario",
					name, "--spec-version", version)
			}
		}
	}
}
