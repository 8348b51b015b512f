package memory

import (
	"strings"
	"testing"
)

func TestScopesAreReadAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"source:chatgpt":                          "source:chatgpt",
		" Kinds = Facts, entities ,mind files,":   "kind:fact, kind:entity, kind:mindfile",
		"folder:/notes/work/, folders=notes/work": "folder:notes/work",
		"folder:'my notes/*'\r\nkind:health":      "kind:health, folder:my notes",
		`project:C:\code\app,D:\other`:            `project:C:\code\app, project:D:\other`,
		"":                                        "",
	} {
		scope, err := ParseScope(typed)
		again, _ := ParseScope(scope.String())
		if err != nil || scope.String() != want || again.String() != want {
			t.Errorf("%q gives %q and %v, and then %q", typed, scope, err, again)
		}
	}
	for typed, problem := range map[string]string{
		"work": "does not say", "source:a,tag:b": "does not say", "kind:emails": "not a kind", "folder:/": "names no",
		"source:a source:b": "two entries", "source:chat*": "wildcard", "project:~/code": "whole path",
	} {
		if _, err := ParseScope(typed); CodeOf(err) != Invalid || !strings.Contains(err.Error(), problem) {
			t.Errorf("%q gives %v", typed, err)
		}
	}
}

func TestAProjectIsKnownByItsNameOrItsPath(t *testing.T) {
	for _, c := range []struct {
		wanted, project string
		holds           bool
	}{
		{"work", "Work/launch", true}, {"work", "workshop", false}, {"work", "home/work", false}, {"work", "", false},
		{"app", "/home/ann/code/app/cmd", true}, {"code/app", `C:\Users\Ann\Code\App`, true},
		{"home", "/home/ann/code/app", false}, {"ann", "/Users/ann/code", false},
		{"/home/ann/code", "/home/ann/code/app", true}, {"/work", "work", false},
	} {
		if (Scope{Projects: []string{c.wanted}}).Holds(Place{Project: c.project}) != c.holds {
			t.Errorf("%+v", c)
		}
	}
}

func TestCombinedGrantsKeepEveryLimit(t *testing.T) {
	only := func(kinds ...Kind) Grant { return Grant{Only: Scope{Kinds: kinds}} }
	all := only(KindFact, KindTask,
		KindEntity).And(only(KindFact, KindTask)).And(only(KindFact, KindEntity)).And(Grant{})
	for _, kind := range Kinds {
		if all.Reaches(Place{Kind: kind}) != (kind == KindFact) {
			t.Errorf("the grants together are wrong about %s", kind)
		}
	}
}
