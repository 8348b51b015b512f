package vault

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"mycelium/test/harness"
)

func TestFourServersShareANewVault(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	each := 200
	if testing.Short() {
		each = 25
	}
	clients := make([]client, 4)
	var group sync.WaitGroup
	for i := range clients {
		group.Go(func() {
			clients[i] = client{home.Stdio()}
			for n := range each {
				clients[i].capture(fmt.Sprint(i, "-", n), fmt.Sprintf("from server%dturn%d", i, n))
			}
		})
	}
	group.Wait()
	for _, c := range clients {
		for other := range clients {
			c.search(fmt.Sprintf("server%dturn%d", other, each-1)).has(fmt.Sprintf("[message:%d-%d]", other, each-1))
		}
	}
	text{t, home.Must("status", "--json")}.has(fmt.Sprintf(`"messages": %d,`, 4*each))
	home.Must("check")
}

const initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

func request(id int, name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\n", id,
		name, arguments)
}

// replies fails unless stdout is nothing but JSON-RPC, and returns its lines.
func replies(t *testing.T, stdout string) (lines []string) {
	t.Helper()
	for line := range strings.Lines(stdout) {
		var message struct{ JSONRPC string }
		if err := json.Unmarshal([]byte(line), &message); err != nil || message.JSONRPC != "2.0" {
			t.Errorf("stdout holds %q", line)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestPipelinedWritesAndForgetsAllTakeEffect(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	input := initialize
	for i := range 50 {
		input += request(2*i+1, "captureMessage", fmt.Sprintf(`{"id":"m%d","content":"kestrel"}`, i))
		if i%2 == 1 {
			input += request(2*i+2, "forget", fmt.Sprintf(`{"type":"message","id":"m%d"}`, i))
		}
	}
	stdout := home.Run(input, "stdio").Stdout
	if n := len(replies(t, stdout)); n != 76 {
		t.Errorf("got %d replies, want 76", n)
	}
	text{t, stdout}.lacks(`"isError":true`, `"error"`)
	text{t, home.Must("search", "--limit", "50", "kestrel")}.times("[message:", 25).has("m48]").lacks("m49]")
}

func TestParallelAppendsAllTakeEffect(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	clients := []client{{home.Stdio()}, {home.Stdio()}}
	var group sync.WaitGroup
	for i := range 20 {
		c, entry := clients[i%2], fmt.Sprint("entry<", i, ">")
		group.Go(func() {
			c.call("updateDocument", args{"path": "log", "entry": entry, "entryType": "note", "confidence": "low"})
		})
		group.Go(func() { c.call("updateInternalModel", args{"section": "notes", "content": entry}) })
	}
	group.Wait()
	document, model := clients[0].call("getDocument", args{"path": "log"}),
		clients[1].call("readMindFile", args{"filename": "model.md"})
	for i := range 20 {
		document.times(fmt.Sprint("entry<", i, ">"), 1)
		model.times(fmt.Sprint("entry<", i, ">"), 1)
	}
}

// files returns the content of every file under dir.
func files(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(path)
			found[path] = string(content)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestStdoutHoldsOnlyJSONRPC(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t, "MYCELIUM_DEBUG=1")
	input := initialize + "{not json\n" + request(1, "captureMessage", `{"content":"confidence"}`) +
		request(2, "getContext", "null") + request(3, "nothing", "{}")
	first := home.Run(input) // creates and migrates the vault
	if n := len(replies(t, first.Stdout)); n != 5 || first.Status != 0 {
		t.Errorf("got %d replies and status %d:\n%s", n, first.Status, first.Stdout)
	}
	text{t, first.Stdout}.has("-32700", "Captured", "Current time", `Unknown tool \"nothing\"`)
	text{t, first.Stderr}.has("vault open").lacks("confidence", harness.Key)

	before := files(t, home.Dir)
	wrong := home.With("USER_MASTER_KEY="+strings.Repeat("7", 64)).Run(input, "stdio")
	if wrong.Status != 1 || wrong.Stdout != "" {
		t.Errorf("a wrong key gave status %d and %q", wrong.Status, wrong.Stdout)
	}
	text{t, wrong.Stderr}.has("key").lacks("7777")
	if fmt.Sprint(files(t, home.Dir)) != fmt.Sprint(before) {
		t.Error("a wrong key changed the files")
	}
}

func TestAnotherFolderAndABareEnvironmentReachTheSameVault(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t, "MYCELIUM_DATA_DIR=", "USER_MASTER_KEY=", "MYCELIUM_KEY_SOURCE=file")
	home.Must("init")
	home.Must("call", "captureMessage", `{"content":"left by the shell"}`)

	bare := *home
	bare.Dir = t.TempDir()
	bare.Env = []string{
		"HOME=" + home.Dir, "USERPROFILE=" + home.Dir, "APPDATA=" + home.Dir, "LOCALAPPDATA=" + home.Dir,
		"MYCELIUM_DISABLE_EMBED=1",
	}
	client{bare.Stdio()}.search("shell").has("left by the shell")
	if left := files(t, bare.Dir); len(left) > 0 {
		t.Errorf("it left %d files in the working folder", len(left))
	}
}

func post(t *testing.T, url, body string) json.RawMessage {
	t.Helper()
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	content, _ := io.ReadAll(response.Body)
	var envelope struct{ Result json.RawMessage }
	if err := json.Unmarshal(content, &envelope); err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s %s", url, response.Status, content)
	}
	return envelope.Result
}

func TestStdioRESTAndTheCommandLineGiveTheSameText(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	daemon := home.Start("serve")
	api := daemon.URL("REST API") + "/api/v1/"
	post(t, api+"captureMessage", `{"content":"a <b>café</b> & \"quotes\""}`)
	want := client{home.Stdio()}.search("cafe").has(`a <b>café</b> & "quotes"`).s

	var overREST string
	if err := json.Unmarshal(post(t, api+"searchMindscape", `{"query":"cafe"}`), &overREST); err != nil {
		t.Fatal(err)
	}
	text{t, overREST}.is(want)
	text{t, home.Must("search", "cafe")}.is(want + "\n")
	if status := daemon.Stop(); status != 0 {
		t.Errorf("serve ended with status %d:\n%s", status, daemon.Log())
	}
}

func TestNoPlaintextReachesTheDisk(t *testing.T) {
	t.Parallel()
	const secret = "xylocarp"
	home := harness.NewHome(t, "MYCELIUM_DEBUG=1")
	daemon := home.Start("serve")
	post(t, daemon.URL("REST API")+"/api/v1/upload?asMessage=1&filename="+secret, strings.Repeat(secret, 300_000))
	c := client{home.Stdio()}
	everywhere := args{"content": secret, "id": secret, "author": secret, "source": secret, "conversationId": secret,
		"path": secret, "category": secret, "key": secret, "value": secret, "filename": secret, "query": secret}
	for _, name := range []string{"captureMessage", "saveDocument", "remember", "createTask", "writeMindFileWhole",
		"searchMindscape"} {
		c.call(name, everywhere)
		delete(everywhere, "source") // remember would take it for a misspelling of sources
	}
	var wide bytes.Buffer
	for _, unit := range utf16.Encode([]rune(secret)) {
		wide.Write([]byte{byte(unit), 0})
	}
	// The home is also the temporary folder of these processes.
	scan := func(wantLog bool) {
		found := files(t, home.Dir)
		if log := found[filepath.Join(home.Data, "mycelium.db-wal")]; (log != "") != wantLog {
			t.Errorf("the write-ahead log has %d bytes", len(log))
		}
		for path, content := range found {
			for _, plain := range []string{secret, wide.String(), "CREATE TABLE", harness.Key} {
				if strings.Contains(path+content, plain) {
					t.Errorf("%s holds %q", path, plain)
				}
			}
		}
	}
	scan(true)
	_ = c.Session.Close()
	daemon.Stop()
	scan(false)
	text{t, daemon.Log()}.lacks(secret)
}
