package portal

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

// Access is who may use the vault, and how far.
type Access interface {
	ListClients(context.Context) ([]service.Client, error)
	SetGrant(context.Context, service.Client, memory.Grant) (service.GrantSet, error)
	RevokeGrant(id string) error
}

type clientRow struct {
	service.Client
	// Does and Shown say in words what it may do and see.
	Does, Shown string
	// Reads and Changes are its recent calls, by whether they only read.
	Reads, Changes []clientCall
}

type clientCall struct {
	vault.Access
	Title string
}

var doings = map[string]string{
	"nothing": "Can do nothing", "add": "Only adds", "read": "Reads",
	"read, write": "Reads and writes", "read, add": "Reads and adds",
}

func (p *Portal) clientRow(c service.Client) clientRow {
	row := clientRow{Client: c, Does: doings[c.May()], Shown: describeGrant(c.Grant)}
	if c.Scope == "ingest" {
		row.Shown = "Sees nothing."
	}
	for _, call := range c.Recent {
		switch t, err := p.Registry.Lookup(call.Tool); {
		case call.Tool == "download":
			row.Reads = append(row.Reads, clientCall{call, "Download an attached file"})
		case err != nil: // another route, such as an upload
			row.Changes = append(row.Changes, clientCall{call, capital(call.Tool)})
		case t.ReadOnly:
			row.Reads = append(row.Reads, clientCall{call, t.Title})
		default:
			row.Changes = append(row.Changes, clientCall{call, t.Title})
		}
	}
	return row
}

// grantKinds are the kinds that a grant can name. Conversations go with their messages.
var grantKinds = append(slices.DeleteFunc(slices.Clone(memory.Kinds),
	func(kind memory.Kind) bool { return kind == memory.KindConversation }), memory.KindHealth)

func grantKindName(kind memory.Kind) string {
	special := map[memory.Kind]string{
		memory.KindHealth: "health data", memory.KindEntity: "people and things",
		memory.KindMindFile: "assistants' notes",
	}
	return cmp.Or(special[kind], kindNames[kind][1])
}

func describeGrant(g memory.Grant) string {
	text := "Sees everything"
	if !g.Only.Empty() {
		text = "Sees only " + describeScope(g.Only)
	}
	if !g.Except.Empty() {
		text += ", except " + describeScope(g.Except)
	}
	if g.NoSensitive {
		return text + ". Never gets anything sensitive."
	}
	return text + ". Gets sensitive items when it asks for them."
}

func describeScope(s memory.Scope) string {
	var parts []string
	for _, kind := range s.Kinds {
		parts = append(parts, grantKindName(kind))
	}
	for i, names := range [][]string{s.Sources, s.Projects, s.Folders} {
		for _, name := range names {
			parts = append(parts, "the "+[]string{"source", "project", "folder"}[i]+" “"+name+"”")
		}
	}
	return series(parts)
}

type clientView struct {
	clientRow
	Version string
	// Reach says how much of the vault the client can read now.
	Reach        string
	Only, Except scopeForm
}

// scopeForm is one half of a grant, as fields whose names start with Name.
type scopeForm struct {
	Name              string
	Kinds, Sources    []choice
	Projects, Folders string
	Empty             bool
}

type choice struct {
	Value, Label string
	Chosen       bool
}

func (p *Portal) findClient(ctx context.Context, id string) (service.Client, error) {
	clients, err := p.Access.ListClients(ctx)
	if i := slices.IndexFunc(clients, func(c service.Client) bool { return c.ID == id }); i >= 0 {
		return clients[i], nil
	}
	return service.Client{}, cmp.Or(err,
		memory.Errorf(memory.NotFound, "there is no such client. It may have been revoked"))
}

func grantVersion(g memory.Grant) string {
	return fmt.Sprintf("%.12x",
		sha256.Sum256(fmt.Appendf(nil, "%v %v %q %q", g.ReadOnly, g.NoSensitive, g.Only, g.Except)))
}

func (p *Portal) client(ctx context.Context, q url.Values) (any, error) {
	c, err := p.findClient(ctx, q.Get("id"))
	if err != nil {
		return nil, err
	}
	v := clientView{clientRow: p.clientRow(c), Version: grantVersion(c.Grant)}
	err = p.Read(ctx, func(r *vault.Reader) error {
		sources := slices.Sorted(maps.Keys(r.SourceCounts()))
		v.Only, v.Except = scopeFormOf("only", c.Grant.Only, sources), scopeFormOf("except", c.Grant.Except, sources)
		return nil
	})
	if err != nil || c.Scope == "ingest" {
		return v, err
	}
	viewer := memory.Viewer{Audience: memory.AudienceAssistant, Grant: c.Grant}
	err = p.Read(memory.WithViewer(ctx, viewer), func(r *vault.Reader) error {
		counts := map[memory.Kind]int{}
		for _, kind := range memory.Kinds {
			if kind != memory.KindMessage { // counting these through a grant would read every one
				counts[kind] = r.Count(kind)
			}
		}
		v.Reach = reach(service.Preview{Counts: counts})
		return nil
	})
	return v, err
}

// scopeFormOf offers the vault's sources, and any other that the scope names.
func scopeFormOf(name string, s memory.Scope, sources []string) scopeForm {
	f := scopeForm{
		Name: name, Projects: strings.Join(s.Projects, ", "), Folders: strings.Join(s.Folders, ", "), Empty: s.Empty(),
	}
	for _, kind := range grantKinds {
		chosen := memory.Scope{Kinds: s.Kinds}.Holds(memory.Place{Kind: kind})
		f.Kinds = append(f.Kinds, choice{string(kind), capital(grantKindName(kind)), chosen})
	}
	for i, source := range slices.Concat(s.Sources, sources) {
		offered := slices.ContainsFunc(f.Sources, func(c choice) bool { return strings.EqualFold(c.Value, source) })
		if source != "" && !offered {
			f.Sources = append(f.Sources, choice{source, source, i < len(s.Sources)})
		}
	}
	return f
}

type grantArgs struct {
	service.Opened
	Writes         bool     `arg:"writes"`
	Sensitive      bool     `arg:"sensitive"`
	OnlyKinds      []string `arg:"onlyKinds"`
	OnlySources    []string `arg:"onlySources"`
	OnlyProjects   string   `arg:"onlyProjects"`
	OnlyFolders    string   `arg:"onlyFolders"`
	ExceptKinds    []string `arg:"exceptKinds"`
	ExceptSources  []string `arg:"exceptSources"`
	ExceptProjects string   `arg:"exceptProjects"`
	ExceptFolders  string   `arg:"exceptFolders"`
}

// scopeOf reads a [scopeForm]. Sources are taken as they are, since one may hold a comma.
func scopeOf(kinds, sources []string, projects, folders string) (memory.Scope, error) {
	var texts []string
	for label, names := range map[string]string{"kind": strings.Join(kinds, ","), "project": projects,
		"folder": folders} {
		if strings.TrimSpace(names) != "" {
			texts = append(texts, label+":"+names)
		}
	}
	slices.Sort(texts)
	scope, err := memory.ParseScope(texts...)
	scope.Sources = append(scope.Sources, sources...)
	return scope, err
}

func (p *Portal) setGrant(ctx context.Context, args grantArgs) (result outcome, err error) {
	only, onlyErr := scopeOf(args.OnlyKinds, args.OnlySources, args.OnlyProjects, args.OnlyFolders)
	except, exceptErr := scopeOf(args.ExceptKinds, args.ExceptSources, args.ExceptProjects, args.ExceptFolders)
	p.granting.Lock()
	defer p.granting.Unlock()
	c, err := p.findClient(ctx, args.ID)
	if err = cmp.Or(err, onlyErr, exceptErr); err != nil {
		return result, err
	} else if grantVersion(c.Grant) != args.Version {
		return result, service.ErrChanged
	}
	grant := memory.Grant{ReadOnly: !args.Writes, NoSensitive: !args.Sensitive, Only: only, Except: except}
	set, err := p.Access.SetGrant(ctx, c, grant)
	if unmatched, _ := memory.ParseScope(set.Unmatched...); !unmatched.Empty() {
		result.Note = "The vault holds nothing yet in " + describeScope(unmatched) + "; check the spelling. "
	}
	if set.MustRestart {
		result.Note += "Restart the assistant once: an earlier release connected it, so this does not hold until then."
	}
	return result, err
}
