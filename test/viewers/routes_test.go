package viewers

import (
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
	"mycelium/test/harness"
)

func (w *world) checkREST(t *testing.T) {
	w.checkRoutes(t, w.copy(t), assistant)
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

// checkRoutes tries every route that the API's own description lists. The tools have
// been swept already, so each is called just enough to show who the route calls it as.
func (w *world) checkRoutes(t *testing.T, home *harness.Home, v viewer) {
	a, j := open(t, home), newJudge(t, v, w.items)
	base := listen(t, a.REST)
	description, _ := fetch(t, "GET", base+"/api/v1/openapi.json", "")
	_, description, _ = strings.Cut(description, "\n\n\n")
	for path, methods := range harness.Decode[struct{ Paths map[string]map[string]any }](t, description).Paths {
		if methods["get"] == nil {
			continue
		}
		for _, i := range w.items {
			id := i.refs[0].ID
			reply, _ := fetch(t, "GET", base+placeholder.ReplaceAllLiteralString(path, url.PathEscape(id)), "")
			// A file is given byte for byte.
			j.read("GET "+path, call{args: harness.Args{"id": id}, named: i},
				strings.ReplaceAll(reply, i.credential(), ""))
			if !placeholder.MatchString(path) {
				break
			}
		}
	}
	j.sawAll(ofKind(memory.KindAttachment))
	w.sample(j, reading(a.Registry), func(c call, arguments string) string {
		reply, _ := fetch(t, "POST", base+"/api/v1/"+c.tool.Name, arguments)
		return reply
	})
}

// sample calls each tool through a transport, plainly and asking, and reads every item by its ref.
func (w *world) sample(j *judge, tools []*tool.Tool, send func(c call, arguments string) string) {
	try := func(c call) {
		arguments, err := json.Marshal(c.args)
		check(j.T, err)
		j.read(c.tool.Name, c, send(c, string(arguments)))
	}
	for _, t := range tools {
		c := call{tool: t, args: requiredOf(t.Params)}
		if t.Name == "searchMindscape" {
			c = c.with("query", commonWord).with("limit", 50)
		}
		try(c)
		try(c.with(askArg, true))
		for _, i := range w.items {
			if c.named = i; t.Name == "getItem" {
				try(c.with("type", i.Kind).with("id", i.refs[0].ID).with(askArg, true))
			}
		}
	}
	j.sawAll(everyItem)
}

var linkPattern = regexp.MustCompile(`href="(/[^"#]*)`)

// checkPortal follows the portal's links. The owner sees everything there, labelled,
// and the listener that the public reaches has none of those pages.
func (w *world) checkPortal(t *testing.T) {
	a, j, outside := open(t, w.copy(t)), newJudge(t, owner, w.items), newJudge(t, visitor, w.items)
	base, public := listen(t, a.Portal), listen(t, a.Public)
	const visitsToAPage = 8
	queue, queued, visits := []string{"/", "/search?q=" + commonWord}, map[string]bool{}, map[string]int{}
	for ; len(queue) > 0; queue = queue[1:] {
		page, ok := fetch(t, "GET", base+queue[0], "")
		if j.read(queue[0], call{}, page); !ok {
			t.Errorf("%s fails:\n%.500s", queue[0], page)
		}
		for _, m := range markerPattern.FindAllStringSubmatch(page, -1) {
			if i := j.itemOf(m[1]); i.sensitive && !strings.Contains(strings.ToLower(page), "sensitive") &&
				!strings.Contains(queue[0], i.marker("")) {
				t.Errorf("%s shows %s of %v with no label", queue[0], m[0], i)
				break
			}
		}
		for _, m := range linkPattern.FindAllStringSubmatch(page, -1) {
			link := html.UnescapeString(m[1])
			if path, _, _ := strings.Cut(link, "?"); !queued[link] && visits[path] < visitsToAPage {
				queue, queued[link] = append(queue, link), true
				visits[path]++
			}
		}
		page, _ = fetch(t, "GET", public+queue[0], "")
		outside.read(queue[0], call{}, page)
	}
	j.sawAll(func(i *item) bool { return vault.KindOf(i.Kind).Searched() && i.Kind != memory.KindMessage })
}

// checkPublicPages tries each page and share link. Each document was published, and
// the sensitive ones were marked afterwards.
func (w *world) checkPublicPages(t *testing.T) {
	base, j := listen(t, open(t, w.copy(t)).Public), newJudge(t, visitor, w.items)
	for slug, token := range shareLinks {
		for _, path := range []string{"/p/" + slug, "/s/" + slug + "?t=" + token} {
			page, ok := fetch(t, "GET", base+path, "")
			if i := j.itemOf(slug); i.sensitive {
				j.read(path, call{}, page)
			} else if !ok || !strings.Contains(page, i.marker("later")) || strings.Contains(page, i.marker("content")) {
				t.Errorf("%s does not show just the published revision:\n%s", path, page)
			}
		}
	}
}

// checkBridge calls the bridge's own tools, which show only the open household tasks.
func (w *world) checkBridge(t *testing.T) {
	const token = "a-token-for-the-bridge"
	address := listen(t, open(t, w.copy(t, "MUSE_MCP_TOKEN="+token)).Bridge) + "/mcp-" + token + "/mcp"
	client := harness.Connect(t, &mcp.StreamableClientTransport{Endpoint: address})
	outsider := viewer{
		"an outsider", memory.Answerer, func(i *item) bool { return strings.HasPrefix(i.Project, "household") },
	}
	j := newJudge(t, outsider, w.items)
	for bridgeTool, err := range client.Session.Tools(t.Context(), nil) {
		check(t, err)
		reply, _ := client.Try(bridgeTool.Name, harness.Args{})
		j.read(bridgeTool.Name, call{}, reply)
	}
	j.sawAll(everyItem)
}
