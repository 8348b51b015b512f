package memory

import (
	"context"
	"slices"
	"strings"
)

// Audience is the sort of party that reads the vault. The zero value sees least.
type Audience int

// The audiences.
const (
	AudiencePublic    Audience = iota // visitors to published pages
	AudienceAnswerer                  // whoever answers outsiders through the bridge
	AudienceAssistant                 // the owner's assistants and programs
	AudienceOwner                     // the owner in person, and the vault's own jobs
)

// Viewer is who is asking. No read or write of a vault opens without one.
type Viewer struct {
	Audience Audience
	Grant    Grant
	// Client is the lasting id of a client that can be revoked, or empty.
	Client string
	// Connection is a comparable value shared by the calls of one connection, or nil.
	Connection any
}

// The viewers that no grant narrows.
var (
	Owner     = Viewer{Audience: AudienceOwner}
	Assistant = Viewer{Audience: AudienceAssistant}
	Answerer  = Viewer{Audience: AudienceAnswerer}
	Visitor   = Viewer{Audience: AudiencePublic}
)

// Grant narrows what a viewer may do and see. The zero value narrows nothing.
type Grant struct {
	ReadOnly bool `json:"readOnly,omitzero"`
	// NoSensitive keeps sensitive items and credentials back even when they are asked for.
	NoSensitive bool `json:"noSensitive,omitzero"`
	// Only, unless it is empty, hides every item that it does not hold.
	Only Scope `json:"only,omitzero"`
	// Except hides every item that it holds.
	Except Scope `json:"except,omitzero"`
}

// Scoped reports whether the grant hides any part of the vault.
func (g Grant) Scoped() bool { return !g.Only.Empty() || !g.Except.Empty() }

// Scope is a part of the vault. It holds an item that matches any of its entries.
type Scope struct {
	Kinds    []Kind   `json:"kinds,omitzero"`
	Sources  []string `json:"sources,omitzero"`
	Projects []string `json:"projects,omitzero"`
	Folders  []string `json:"folders,omitzero"`
}

// Empty reports whether the scope has no entry.
func (s Scope) Empty() bool { return len(s.Kinds)+len(s.Sources)+len(s.Projects)+len(s.Folders) == 0 }

// Place is where an item lies. A field that does not apply to it is empty.
type Place struct {
	Kind                  Kind
	Source, Project, Path string
}

// Holds reports whether a place is in the scope. Letter case is ignored, and a
// project or folder includes all that is under it.
func (s Scope) Holds(p Place) bool {
	return slices.Contains(s.Kinds, p.Kind) ||
		slices.ContainsFunc(s.Sources, func(source string) bool { return strings.EqualFold(source, p.Source) }) ||
		slices.ContainsFunc(s.Projects, func(project string) bool { return IsUnder(p.Project, project) }) ||
		slices.ContainsFunc(s.Folders, func(folder string) bool { return IsUnder(p.Path, folder) })
}

// IsUnder reports whether a path is folder or lies in it, ignoring letter case.
func IsUnder(path, folder string) bool {
	plain := func(s string) string {
		return strings.ToLower(strings.Trim(strings.ReplaceAll(s, `\`, "/"), "/")) + "/"
	}
	return path != "" && strings.HasPrefix(plain(path), plain(folder))
}

type viewerKey struct{}

// WithViewer says who the calls that run under ctx come from.
func WithViewer(ctx context.Context, v Viewer) context.Context {
	return context.WithValue(ctx, viewerKey{}, v)
}

// ViewerOf returns the viewer given to [WithViewer], or else [Assistant].
func ViewerOf(ctx context.Context) Viewer {
	if v, ok := ctx.Value(viewerKey{}).(Viewer); ok {
		return v
	}
	return Assistant
}

// OnConnection says which connection the calls that run under ctx arrive on.
func OnConnection(ctx context.Context, connection any) context.Context {
	v := ViewerOf(ctx)
	v.Connection = connection
	return WithViewer(ctx, v)
}
