package public_test

import (
	"fmt"
	"strings"
	"testing"

	"mycelium/internal/store/vault"
	"mycelium/test/harness"
)

func TestAudit(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	audit := func(flags ...string) string {
		var lines []string
		for _, e := range harness.Decode[[]vault.Access](t,
			home.Must(append([]string{"audit", "--json", "--summary"}, flags...)...)) {
			lines = append(lines, fmt.Sprint(e.Client, " ", e.Tool, " ", e.Failed, " ", e.Calls))
		}
		return strings.Join(lines, "; ")
	}
	has(t, home.Run("", "audit").Stderr, "No calls have been logged")

	client := home.Stdio()
	client.Call("saveDocument", args{"path": "quince", "content": "marmalade"})
	eventually(t, "a running server's call to be logged", func() bool { return audit() != "" })
	for range 30 {
		client.Call("getDocument", args{"path": "quince"})
	}
	client.Try("getDocument", args{"path": "medlar"})
	if err := client.Session.Close(); err != nil {
		t.Fatal(err)
	}
	home.Must("call", "listDocuments")

	const saved, read, failed, listed = "stdio: harness saveDocument false 1", "stdio: harness getDocument false 30",
		"stdio: harness getDocument true 1", "command line listDocuments false 1"
	all := strings.Join([]string{saved, read, failed, listed}, "; ")
	for flags, want := range map[string]string{
		"": all, "--from 1h --to tomorrow": all, "--from tomorrow": "", "--to 2020-01-01": "",
		"--failed": failed, "--client COMMAND": listed, "--tool getdocument": read + "; " + failed, "--limit 1": listed,
	} {
		if got := audit(strings.Fields(flags)...); got != want {
			t.Errorf("audit %s gives %q, want %q", flags, got, want)
		}
	}
	table := home.Must("audit")
	has(t, table, "TIME (UTC)", "saveDocument", "failed", "stdio: harness")
	lacks(t, table+home.Must("audit", "--json"), "quince", "marmalade", "medlar")
	for flags, want := range map[string]string{"--from soon": "--from is not a valid date",
		"--from tomorrow --to yesterday": "swap them"} {
		if r := home.Run("", strings.Fields("audit "+flags)...); r.Status == 0 || !strings.Contains(r.Stderr, want) {
			t.Errorf("audit %s gives %+v", flags, r)
		}
	}
}
