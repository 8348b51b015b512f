package memory

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Grant narrows what a viewer may do and see. The zero value narrows nothing.
type Grant struct {
	ReadOnly bool `json:"readOnly,omitzero"`
	// NoSensitive keeps sensitive items and credentials back even when they are asked for.
	NoSensitive bool `json:"noSensitive,omitzero"`
	// Only, unless it is empty, hides every item that it does not hold.
	Only Scope `json:"only,omitzero"`
	// AlsoOnly holds the Only of further grants, none empty. Just [Grant.And] sets it.
	AlsoOnly []Scope `json:"-"`
	// Except hides every item that it holds.
	Except Scope `json:"except,omitzero"`
}

// Scoped reports whether the grant hides any part of the vault.
func (g Grant) Scoped() bool { return !g.Only.Empty() || len(g.AlsoOnly) > 0 || !g.Except.Empty() }

// Limited reports whether the grant narrows anything.
func (g Grant) Limited() bool { return g.ReadOnly || g.NoSensitive || g.Scoped() }

// Reaches reports whether a place lies in the part of the vault that the grant shows.
func (g Grant) Reaches(p Place) bool {
	return g.Only.Admits(p) && !g.Except.Holds(p) &&
		!slices.ContainsFunc(g.AlsoOnly, func(s Scope) bool { return !s.Holds(p) })
}

// And returns the grant that allows only what both do.
func (g Grant) And(other Grant) Grant {
	a, b := g.Except, other.Except
	return Grant{
		ReadOnly: g.ReadOnly || other.ReadOnly, NoSensitive: g.NoSensitive || other.NoSensitive,
		Only: g.Only, AlsoOnly: slices.DeleteFunc(slices.Concat(g.AlsoOnly, []Scope{other.Only}, other.AlsoOnly),
			Scope.Empty),
		Except: Scope{
			slices.Concat(a.Kinds, b.Kinds), slices.Concat(a.Sources, b.Sources),
			slices.Concat(a.Projects, b.Projects), slices.Concat(a.Folders, b.Folders),
		},
	}
}

// Sees says in a few words what the grant shows.
func (g Grant) Sees() string {
	text := "everything"
	if !g.Only.Empty() {
		text = "only " + g.Only.String()
	}
	if !g.Except.Empty() {
		text += " except " + g.Except.String()
	}
	if g.NoSensitive {
		return text + "; nothing sensitive"
	}
	return text + "; sensitive items when it asks"
}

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

// Holds reports whether a place is in the scope. Letter case is ignored, a project
// or folder includes all that is under it, and conversations go with their messages.
func (s Scope) Holds(p Place) bool {
	spoken := func(kind Kind) bool { return kind == KindMessage || kind == KindConversation }
	return slices.Contains(s.Kinds, p.Kind) || spoken(p.Kind) && slices.ContainsFunc(s.Kinds, spoken) ||
		slices.ContainsFunc(s.Sources, func(source string) bool { return strings.EqualFold(source, p.Source) }) ||
		slices.ContainsFunc(s.Projects, func(project string) bool { return inProject(p.Project, project) }) ||
		slices.ContainsFunc(s.Folders, func(folder string) bool { return IsUnder(p.Path, folder) })
}

// Admits is [Scope.Holds] for a grant's Only, which admits everything while it is empty.
func (s Scope) Admits(p Place) bool { return s.Empty() || s.Holds(p) }

// IsUnder reports whether a path is folder or lies in it, ignoring letter case.
func IsUnder(path, folder string) bool {
	return path != "" && strings.HasPrefix(plainPath(path), plainPath(folder))
}

func plainPath(path string) string {
	return strings.ToLower(strings.Trim(strings.ReplaceAll(path, `\`, "/"), "/")) + "/"
}

// inProject matches the two ways of naming a project. A task has a short name
// such as work/launch, and a coding agent's conversation a whole path, in which
// a short name may stand anywhere below the home folder.
func inProject(project, wanted string) bool {
	if !isWholePath(project) || isWholePath(wanted) {
		return isWholePath(project) == isWholePath(wanted) && IsUnder(project, wanted)
	}
	return strings.Contains("/"+homeFolder().ReplaceAllString(plainPath(project), ""), "/"+plainPath(wanted))
}

var homeFolder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([a-z]:/|mnt/[a-z]/|var/|usr/)?(root|(home|users)/[^/]+)/`)
})

func isWholePath(path string) bool {
	return strings.IndexAny(path, `/\`) == 0 || len(path) > 2 && (path[1:3] == `:\` || path[1:3] == ":/")
}
