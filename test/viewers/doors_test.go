package viewers

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"mycelium/internal/admin/connect"
	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
	"mycelium/test/harness"
)

// These checks give a grant as the owner would, and come in as its client would.

var keptFromWork = granted("a client kept from work", memory.Grant{NoSensitive: true}, not(atWork))

func (w *world) checkRESTUnderGrant(t *testing.T) {
	home := w.copy(t)
	home.Must("clients", "set", "script", "--new", "--sensitive=false", "--except", allWork+",kind:attachment")
	reaches := func(i *item) bool { return !atWork(i) && i.Kind != memory.KindAttachment }
	w.checkRoutes(t, home.With("MYCELIUM_CLIENT=script"), granted("a script", memory.Grant{NoSensitive: true}, reaches))
}

// over samples the tools that read, and the prompts, through an MCP client.
func (w *world) over(t *testing.T, client *harness.Client, tools []*tool.Tool, v viewer) {
	w.sample(newJudge(t, v, w.items), tools, func(c call, _ string) string {
		reply, _ := client.Try(c.tool.Name, c.args)
		return reply
	})
	for prompt, err := range client.Session.Prompts(t.Context(), nil) {
		check(t, err)
		reply, err := client.Prompt(prompt.Name, map[string]string{"subject": commonWord})
		newJudge(t, v, w.items).read(prompt.Name, call{}, fmt.Sprint(reply, err))
	}
}

// connected returns the home in which a client's config file starts the program.
func connected(t *testing.T, home *harness.Home, name string) *harness.Home {
	client, err := connect.Find(hostOf(t, home).Clients(), name)
	check(t, err)
	entry, err := client.Entry()
	check(t, err)
	for setting, value := range entry.Env {
		home = home.With(setting + "=" + value)
	}
	return home
}

func (w *world) checkConnected(t *testing.T) {
	home := w.copy(t)
	// It ends by complaining that the key is only in the environment, which this test passes on.
	harness.Has(t, home.Run("", "connect", "cursor", "--hook", "--only", allWork).Stdout, "Added the hook")
	tools, client := reading(open(t, home).Registry), connected(t, home, "cursor").With("MYCELIUM_TOOLS=all").Stdio()
	briefed := func(v viewer, wanted string) {
		briefing := home.Run(`{"hook_event_name":"sessionStart","conversation_id":"c","cursor_version":"2"}`,
			"hook", "cursor")
		newJudge(t, v, w.items).read("the hook", call{}, briefing.Stdout)
		harness.Has(t, briefing.Stdout+briefing.Stderr, wanted)
	}
	heldToWork := granted("a client held to work", memory.Grant{}, atWork)
	w.over(t, client, tools, heldToWork)
	briefed(heldToWork, "workchat")

	home.Must("clients", "set", "Cursor", "--only", "everything", "--except", allWork, "--sensitive=false")
	w.over(t, client, tools, keptFromWork)
	briefed(keptFromWork, "homechat")
}

func (w *world) checkToken(t *testing.T) {
	home := w.copy(t, "MYCELIUM_AUTH_SECRET="+strings.Repeat("s", 32), "MYCELIUM_USER_PASSWORD=correct horse battery")
	token := strings.TrimSpace(home.Must("token", "create", "digest", "--except", allWork))
	a := open(t, home)
	address := listen(t, a.Remote) + "/mcp"
	w.sample(newJudge(t, keptFromWork, w.items), reading(a.Registry), func(c call, arguments string) string {
		body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`,
			c.tool.Name, arguments)
		reply, _ := fetch(t, "POST", address, body, "Authorization", "Bearer "+token)
		return reply
	})
	for _, prompt := range a.Registry.Prompts() {
		if !prompt.ReadOnly {
			continue // the token may only read
		}
		body := fmt.Sprintf(
			`{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":%q,"arguments":{"subject":%q}}}`,
			prompt.Name, commonWord)
		reply, _ := fetch(t, "POST", address, body, "Authorization", "Bearer "+token)
		newJudge(t, keptFromWork, w.items).read(prompt.Name, call{}, reply)
		harness.Has(t, reply, "homechat")
	}
}

// checkAnsweringAssistant holds an assistant to its own grant and to the answerers' together.
func (w *world) checkAnsweringAssistant(t *testing.T) {
	home := w.copy(t)
	home.Must("clients", "set", "zed", "--only", "kind:message,kind:task")
	home.Must("clients", "set", "answerer", "--only", allWork)
	reaches := func(i *item) bool {
		return atWork(i) && ofKind(memory.KindMessage, memory.KindConversation, memory.KindTask)(i)
	}
	w.direct(t, home.With("MYCELIUM_CLIENT=zed", "MYCELIUM_ANSWER_BRIDGE=1"), memory.Assistant,
		viewer{"an answering assistant", memory.Answerer, reaches})
}

// checkAnsweringProgram asks as the owner, as `mycelium search` does.
func (w *world) checkAnsweringProgram(t *testing.T) {
	w.direct(t, w.copy(t, "MYCELIUM_ANSWERER=1"), memory.Owner, answerer)
}

func (w *world) direct(t *testing.T, home *harness.Home, claimed memory.Viewer, v viewer) {
	a := open(t, home)
	w.sample(newJudge(t, v, w.items), reading(a.Registry), func(c call, arguments string) string {
		reply, err := a.Registry.Call(memory.WithViewer(t.Context(), claimed), c.tool.Name, json.RawMessage(arguments))
		return fmt.Sprint(reply, err)
	})
}
