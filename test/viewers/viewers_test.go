package viewers

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"mycelium/internal/app"
	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
	"mycelium/internal/serve/toolset"
	"mycelium/internal/store/vault"
)

func granted(name string, grant memory.Grant, reaches func(*item) bool) viewer {
	return viewer{name, memory.Viewer{Audience: memory.AudienceAssistant, Grant: grant}, reaches}
}

func scope(text string) memory.Scope {
	s, err := memory.ParseScope(text)
	if err != nil {
		panic(err)
	}
	return s
}

func fromWork(i *item) bool      { return i.Source == "workchat" }
func inWorkProject(i *item) bool { return strings.HasPrefix(i.Project, "work/") }
func inWorkFolder(i *item) bool  { return strings.HasPrefix(i.Path, "work/") }
func atWork(i *item) bool        { return fromWork(i) || inWorkProject(i) || inWorkFolder(i) }

func ofKind(kinds ...memory.Kind) func(*item) bool {
	return func(i *item) bool { return slices.Contains(kinds, i.Kind) || slices.Contains(kinds, i.alsoKind) }
}

func not(test func(*item) bool) func(*item) bool { return func(i *item) bool { return !test(i) } }

const allWork = "source:workchat, project:work, folder:work"

var (
	owner     = viewer{"the owner", memory.Owner, nil}
	assistant = viewer{"an assistant", memory.Assistant, nil}
	answerer  = viewer{"an answerer", memory.Answerer, nil}
	visitor   = viewer{"a visitor", memory.Visitor, nil}

	// Each sort of entry is tried under --only and under --except.
	viewers = []viewer{
		assistant, answerer, visitor,
		granted("a client with nothing sensitive", memory.Grant{NoSensitive: true}, nil),
		granted("a reader held to a source", memory.Grant{ReadOnly: true, Only: scope("source:workchat")}, fromWork),
		granted("a client held to a project and a folder", memory.Grant{Only: scope("project:work, folder:work")},
			func(i *item) bool { return inWorkProject(i) || inWorkFolder(i) }),
		granted("a client held to kinds", memory.Grant{Only: scope("kinds:facts,entities")},
			ofKind(memory.KindFact, memory.KindEntity)),
		granted("a reader kept from a source, with nothing sensitive",
			memory.Grant{ReadOnly: true, NoSensitive: true, Except: scope("source:workchat")}, not(fromWork)),
		granted("a client kept from a project and a folder", memory.Grant{Except: scope("project:work, folder:work")},
			func(i *item) bool { return !inWorkProject(i) && !inWorkFolder(i) }),
		granted("a client kept from kinds", memory.Grant{Except: scope("kinds:conversations,documents,entities")},
			not(ofKind(memory.KindMessage, memory.KindConversation, memory.KindDocument, memory.KindEntity))),
	}
)

func TestMarkersShowOnlyWhereTheRuleAllows(t *testing.T) {
	w := newWorld(t)
	t.Run("the outside embedder", w.checkEmbedder)
	run := func(name string, test func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
	for _, v := range viewers {
		run(v.name, func(t *testing.T) { w.checkTools(t, v) })
	}
	run("REST", w.checkREST)
	run("REST under a grant", w.checkRESTUnderGrant)
	run("a connected client", w.checkConnected)
	run("a token", w.checkToken)
	run("an answering assistant", w.checkAnsweringAssistant)
	run("an answering program", w.checkAnsweringProgram)
	run("the portal", w.checkPortal)
	run("public pages", w.checkPublicPages)
	run("the bridge", w.checkBridge)
}

func (w *world) checkEmbedder(t *testing.T) {
	j := newJudge(t, answerer, w.items)
	w.mu.Lock()
	defer w.mu.Unlock()
	j.read("embedding", call{}, w.embedded.String())
	j.sawAll(func(i *item) bool { return vault.KindOf(i.Kind).Embedded() })
}

// checkTools calls the tools that read and the prompts, and then the tools that write.
func (w *world) checkTools(t *testing.T, v viewer) {
	a, j := open(t, w.copy(t)), newJudge(t, v, w.items)
	registry := everyTool(t, a)
	ctx, mapped := memory.WithViewer(t.Context(), v.Viewer), false
	prompted := map[string]bool{}
	try := func(c call) bool {
		arguments, err := json.Marshal(c.args)
		check(t, err)
		run := registry.Call
		if c.tool.Prompt {
			run = registry.GetPrompt
		}
		reply, err := run(ctx, c.tool.Name, arguments)
		prompted[c.tool.Name] = prompted[c.tool.Name] || markerPattern.MatchString(reply)
		if memory.CodeOf(err) == memory.Internal {
			t.Errorf("%s %s: %v", c.tool.Name, arguments, err)
		} else if err != nil {
			reply = err.Error()
		}
		mapped = mapped || c.tool.Name == "mindscape" && markerPattern.MatchString(reply)
		j.read(c.tool.Name, c, reply)
		return err == nil
	}
	for _, t := range reading(registry) {
		sweep(t, w.items, try)
	}
	for _, prompt := range registry.Prompts() {
		if sweep(prompt, w.items, try); v.reaches == nil && v.mayWrite() && !prompted[prompt.Name] {
			t.Errorf("the prompt %s showed no planted word", prompt.Name)
		}
	}
	j.sawAll(everyItem)
	if wantMap := v.reaches == nil && v.Audience != memory.AudiencePublic; wantMap && !mapped {
		t.Error("the mindscape showed no planted word")
	}

	// A write is aimed at what the viewer cannot get, which it must leave as it was.
	targets := slices.DeleteFunc(slices.Clone(w.items), func(i *item) bool {
		return v.canGet(i) && (v.Grant.Limited() || !i.sensitive || i.parent != nil)
	})
	before := recordsOf(t, a)
	writing := slices.DeleteFunc(registry.Tools(), func(t *tool.Tool) bool { return t.ReadOnly })
	slices.SortStableFunc(writing, func(x, y *tool.Tool) int { return cmp.Compare(harm(x), harm(y)) })
	for _, t := range writing {
		sweep(t, targets, try)
	}
	after := recordsOf(t, a)
	for _, i := range w.items {
		if ref := i.refs[0]; (!v.canGet(i) || v.Grant.ReadOnly) && before[ref] != after[ref] {
			t.Errorf("%s changed %v from\n%s\nto\n%s", v.name, i, before[ref], after[ref])
		}
	}
}

// everyTool returns the tools, the optional ones too. Unlike the program's own registry,
// it does not make an answerer of each viewer who has the bridge's tools.
func everyTool(t *testing.T, a *app.App) *tool.Registry {
	options := toolset.Options{
		Service: a.Operations, Research: toolset.Research{ResearchTools: true},
		Bridge: toolset.Bridge{BridgeFolder: a.BridgeFolder(), Answering: true},
	}
	registry, err := tool.NewRegistry(a.Log, append(toolset.Tools(options), toolset.Prompts(options)...)...)
	check(t, err)
	return registry
}

func reading(registry *tool.Registry) []*tool.Tool {
	return slices.DeleteFunc(registry.Tools(), func(t *tool.Tool) bool { return !t.ReadOnly })
}

// harm puts last the tools that may leave nothing for the others to be tried on. It puts catchUp
// first, since that would list the markers that the others store as ids.
func harm(t *tool.Tool) int {
	if t.Destructive {
		return 1
	} else if t.Name == "catchUp" {
		return -1
	}
	return 0
}

// recordsOf returns every item as the owner sees it.
func recordsOf(t *testing.T, a *app.App) map[memory.Ref]string {
	records := map[memory.Ref]string{}
	check(t, a.Vault.Read(t.Context(), memory.Owner, func(r *vault.Reader) error {
		return r.Dump(func(record memory.Record) error {
			named, ok := record.(interface{ Ref() memory.Ref })
			if !ok {
				return nil
			}
			if c, ok := record.(*memory.Conversation); ok { // any client may add messages to it
				record = &memory.Conversation{Title: c.Title, Project: c.Project, Source: c.Source, Marks: c.Marks}
			}
			h, err := r.Find(named.Ref())
			if err != nil {
				return err
			}
			encoded, err := json.Marshal(record)
			records[named.Ref()] = string(encoded) + r.Item(h).Text
			return err
		})
	}))
	return records
}
