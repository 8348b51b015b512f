package memory

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

const scopeExamples = "source:chatgpt, project:work, folder:notes/work or kind:fact"

// ParseScope reads entries as a person types them, such as "source:chatgpt" or
// "Kinds = facts, tasks". An entry after a comma may leave out its label.
func ParseScope(texts ...string) (scope Scope, err error) {
	for _, text := range texts {
		label := ""
		for _, entry := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",;\r\n", r) }) {
			if entry = strings.TrimSpace(entry); entry == "" {
				continue
			}
			value := entry
			if i := strings.IndexAny(entry, ":="); i >= 0 && !isWholePath(entry) {
				label, value = labelOf(entry[:i]), entry[i+1:]
			}
			if err := scope.add(label, strings.Trim(value, "\"' \t"), entry); err != nil {
				return Scope{}, err
			}
		}
	}
	return scope, nil
}

func labelOf(word string) string {
	return strings.TrimSuffix(strings.ToLower(strings.TrimSpace(word)), "s")
}

var labels = []string{"kind", "source", "project", "folder"}

// add refuses a value that could match nothing, since an exception that matches
// nothing hides nothing.
func (s *Scope) add(label, value, entry string) error {
	refuse := func(problem string) error { return Errorf(Invalid, "%.80q %s", entry, problem) }
	twoEntries := slices.ContainsFunc(strings.Fields(value), func(word string) bool {
		i := strings.IndexAny(word, ":=")
		return i > 0 && slices.Contains(labels, labelOf(word[:i]))
	})
	name := strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(value, "/**"), "/*"), `/\`)
	switch first, _, _ := strings.Cut(plainPath(name), "/"); {
	case !slices.Contains(labels, label):
		return refuse("does not say whether it is a source, project, folder or kind; write it like " + scopeExamples)
	case twoEntries:
		return refuse("holds two entries; put a comma between them")
	case name == "":
		return refuse("names no " + label + "; write it like " + scopeExamples)
	case strings.Contains(name, "*"):
		return refuse("has a wildcard; give a whole name. A project or folder includes all that is under it")
	case first == "~" || first == "." || first == "..":
		return refuse("depends on where it is typed; give a name, or a project's whole path")
	case CheckName(label, name) != nil:
		return CheckName(label, name)
	}
	switch label {
	case "source":
		s.Sources = withEntry(s.Sources, name)
	case "project":
		s.Projects = withEntry(s.Projects, name)
	case "folder":
		s.Folders = withEntry(s.Folders, strings.TrimLeft(name, `/\`))
	default:
		var names []string
		word := strings.NewReplacer(" ", "", "-", "", "_", "").Replace(strings.ToLower(name))
		for _, kind := range append(slices.Clone(Kinds), KindHealth) {
			if names = append(names, string(kind)); word == string(kind) ||
				word == english.PluralWord(2, string(kind), "") {
				s.Kinds = withEntry(s.Kinds, kind)
				return nil
			}
		}
		return refuse("is not a kind; choose from " + strings.Join(names, ", "))
	}
	return nil
}

func withEntry[T comparable](entries []T, entry T) []T {
	if slices.Contains(entries, entry) {
		return entries
	}
	return append(entries, entry)
}

// String writes the scope as [ParseScope] reads it.
func (s Scope) String() string {
	var entries []string
	for _, kind := range s.Kinds {
		entries = append(entries, "kind:"+string(kind))
	}
	for i, names := range [][]string{s.Sources, s.Projects, s.Folders} {
		for _, name := range names {
			entries = append(entries, labels[i+1]+":"+name)
		}
	}
	return strings.Join(entries, ", ")
}
