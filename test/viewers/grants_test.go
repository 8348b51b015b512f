package viewers

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"mycelium/test/harness"
)

var expect = harness.Expect

type args = harness.Args

func refused(t *testing.T, client *harness.Client, name string, arguments args, parts ...string) {
	t.Helper()
	reply, isError := client.Try(name, arguments)
	if expect(t, reply, parts...); !isError {
		t.Errorf("%s %v was not refused: %s", name, arguments, reply)
	}
}

func TestWritesKeepToTheGrant(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	home.Must("init")
	own := home.Stdio()
	own.Call("captureMessage", args{"content": "my diagnosis", "conversationId": "private"})
	set := home.Run("", "clients", "set", "zed", "--only", "Folders = notes/work/, project:app", "--only", "kind:tasks")
	expect(t, set.Stdout+set.Stderr, "Sees: only kind:task, project:app, folder:notes/work",
		"nothing yet in project:app")
	client := home.With("MYCELIUM_CLIENT=zed").Stdio()

	client.Call("saveDocument", args{"path": "notes/work/plan", "content": "inside"})
	client.Call("createTask", args{"content": "inside"})
	client.Call("captureMessage", args{"content": "still captured"})
	refused(t, client, "saveDocument", args{"path": "notes/workshop", "content": "outside"}, "may not see")
	refused(t, client, "remember", args{"category": "a", "key": "b", "value": "outside"}, "may not see")
	refused(t, client, "flagForDiscussion", args{"topic": "outside", "context": "outside"}, "may not see")
	expect(t, own.Call("searchMindscape", args{"query": "inside outside captured"}), "inside", "still captured",
		"!: outside")

	// Adding to a hidden conversation must not move it into the client's project.
	client.Call("importMessages", args{"messages": []args{
		{"content": "hello", "conversationId": "private", "metadata": args{"folder": "/srv/app"}},
		{"content": "new work", "conversationId": "new", "metadata": args{"folder": "/srv/app"}},
	}})
	expect(t, client.Call("getDailyMessages", nil), "new work", "!diagnosis", "!hello")
	expect(t, client.Call("mindscape", nil), "only a part of the vault", "!stored message")

	home.Must("clients", "set", "zed", "--read-only")
	refused(t, client, "createTask", args{"content": "inside"}, "only read")
	check(t, client.Session.Close())
	expect(t, home.Must("audit", "--failed"), "createTask", "stdio: harness (zed)")
	expect(t, home.Must("clients", "list"), "zed", "local", "read ", "only kind:task")
	expect(t, home.Must("clients", "list", "--json"), `"tool": "saveDocument"`)
}

func TestAGrantThatCannotBeReadShowsNothing(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	home.Must("init")
	for _, bad := range [][]string{
		{"zed"}, {"zed", "--only", ""}, {"zed", "--except", "work"}, {"nobody", "--read-only"},
		{"answerer", "--sensitive"}, {"two words", "--new"},
	} {
		if result := home.Run("", append([]string{"clients", "set"}, bad...)...); result.Status == 0 {
			t.Errorf("%q was accepted: %s", bad, result.Stdout)
		}
	}
	expect(t, home.With("MYCELIUM_CLIENT=zedd").Run("", "call", "getContext").Stderr, "no client has that name")
	harness.WriteFile(t, filepath.Join(home.Data, "grants.json"), `{"zed": {"exept": {}}}`)
	expect(t, home.With("MYCELIUM_CLIENT=zed").Run("", "call", "getContext").Stderr, "cannot be read")
	expect(t, home.With("MYCELIUM_ANSWERER=1").Run("", "key", "show").Stderr, "this command is the owner's")
}

func TestAReadOnlyClientsHookStoresNothing(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	home.Must("init")
	// This is how the first release connected it.
	file := harness.WriteFile(t, filepath.Join(home.Dir, ".cursor", "mcp.json"),
		`{"mcpServers": {"mycelium": {"command": "mycelium", "args": ["stdio"]}}}`)
	say := func(words string) {
		event := `{"hook_event_name":"beforeSubmitPrompt","conversation_id":"c","cursor_version":"2",` +
			`"generation_id":"` + words + `","prompt":"` + words + `"}`
		if result := home.Run(event, "hook", "cursor"); result.Status != 0 {
			t.Error(result.Stderr)
		}
	}
	say("before")
	expect(t, home.Must("clients", "set", "cursor", "--read-only"), "Restart it once")
	say("afterwards")
	expect(t, home.Must("call", "getDailyMessages"), "before", "!afterwards")
	expect(t, harness.ReadFile(t, file), "MYCELIUM_CLIENT", "!MYCELIUM_TOOLS")
}

func TestCoreToolsAreFewAndSayWhatTheyLack(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t, "MYCELIUM_TOOLS=core")
	home.Must("init")
	client := home.Stdio()
	list, err := client.Session.ListTools(t.Context(), nil)
	check(t, err)
	encoded, err := json.Marshal(list)
	check(t, err)
	if t.Logf("%d tools in %d bytes", len(list.Tools), len(encoded)); len(encoded) >= 8000 || len(list.Tools) < 5 {
		t.Error("that is not a small set of tools")
	}
	for _, other := range open(t, home).Registry.Tools() {
		if name := other.Name; name != strings.ToLower(name) &&
			!strings.Contains(string(encoded), `"name":"`+name+`"`) {
			harness.Lacks(t, string(encoded)+client.Session.InitializeResult().Instructions, name)
		}
	}
	expect(t, client.Session.InitializeResult().Instructions, "only the core tools")

	client.Call("captureMessage", args{"content": "unlisted arguments work", "author": "Wren"})
	expect(t, client.Call("searchMindscape", args{"query": "unlisted", "agent": "wren"}), "arguments work", "!lacks")
	refused(t, client, "getItem", args{"type": "document", "id": "none"}, "This connection lacks listDocuments")
	refused(t, client, "listDocuments", nil, "MYCELIUM_TOOLS=all")
	check(t, client.Session.Close())
	expect(t, home.Must("audit", "--failed"), "listDocuments")
}
