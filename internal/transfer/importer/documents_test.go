package importer

import (
	"archive/zip"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mycelium/internal/memory"
)

// wantDocuments checks each document's title and content, joined by ": ".
func (c *collector) wantDocuments(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, d := range c.documents {
		got = append(got, d.Title+": "+d.Content)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got documents %q, want %q; report %s", got, want, encode(t, c.report))
	}
}

const kilnNote = "---\ncreated: 2023-09-12\ndescription: Firing log\ntags: [clay]\n---\nSee [[Glazes#Blue|blue]].\n\n---\nlater: a rule\n---\n"

func TestNotes(t *testing.T) {
	vault := filepath.Join(t.TempDir(), "Studio")
	write(t, vault, ".obsidian/app.json", "{}")
	write(t, vault, ".trash/old.md", "deleted")
	write(t, vault, "main.go", "package main")
	write(t, vault, "a/Empty.md", "")
	kiln := write(t, vault, "a/Kiln.md", "\ufeff"+strings.ReplaceAll(kilnNote, "\n", "\r\n"))
	write(t, vault, "b/Kiln.TXT", "[[link]] first")
	write(t, vault, "diary.md", "15/01/25, 22:41 - Lunch: soup")
	write(t, vault, "template.md", "---\ndate: {{date}}\nx: [\n---\n")
	got := mustRead(t, vault)
	got.wantDocuments(t, "Empty: ", "Kiln: "+kilnNote, "Kiln: [[link]] first", "diary: 15/01/25, 22:41 - Lunch: soup", "template: ---\ndate: {{date}}\nx: [\n---\n")
	if d := got.documents[1]; d.Path != "notes/Studio/a/Kiln.md" || d.Summary != "Firing log" || d.Created.Format(time.DateOnly) != "2023-09-12" {
		t.Errorf("got %+v", d)
	}
	if notes := got.report.Total().Notes; len(notes) != 1 || !strings.Contains(notes[0].String(), "template.md has front matter that is not valid YAML") {
		t.Errorf("got %q", notes)
	}
	if path := mustRead(t, filepath.Dir(vault)).documents[1].Path; path != "notes/Studio/a/Kiln.md" {
		t.Errorf("from the folder above the vault, got %q", path)
	}
	zipped := readText(t, zipOf(t, zip.Deflate, "Studio/.trash/old.md", "deleted", "Studio/a/Kiln.md", kilnNote, "../../up.md", "x"))
	if paths := []string{mustRead(t, kiln).documents[0].Path, zipped.documents[0].Path, zipped.documents[1].Path}; !slices.Equal(paths, []string{"notes/Studio/a/Kiln.md", "notes/Studio/a/Kiln.md", "notes/up.md"}) {
		t.Errorf("got %q", paths)
	}
}

func TestFoldersOfOneNameStayApart(t *testing.T) {
	dir := t.TempDir()
	long := "b/notes/" + strings.Repeat(strings.Repeat("x", 100)+"/", 3)
	got := mustRead(t, write(t, dir, "a/notes/todo.md", "one"), write(t, dir, "b/notes/todo.md", "two"), write(t, dir, long+strings.Repeat("y", 200)+".md", "three"))
	if d := got.documents; len(d) != 3 || d[0].Path == d[1].Path {
		t.Errorf("got %+v", d)
	}
}

var artifactChat = claudeChat("c",
	claudeSays("1", "assistant", 1, `"content":[{"type":"text","text":"here"},{"type":"tool_use","name":"artifacts","input":{"id":"poem","command":"create","title":"Kiln song","content":"red red clay"}}]`),
	claudeSays("2", "assistant", 2, `"content":[{"type":"tool_use","name":"artifacts","input":{"id":"poem","command":"update","old_str":"red","new_str":"wet"}},`+
		`{"type":"tool_use","name":"create_file","input":{"path":"/out/a.py","file_text":"print(1)"}},{"type":"tool_use","name":"str_replace","input":{"path":"/out/a.py","old_str":"2","new_str":"3"}},`+
		`{"type":"tool_use","name":"web_search","input":{"content":"no"}}]`))

func TestArtifacts(t *testing.T) {
	got := readText(t, artifactChat)
	got.wantTexts(t, "here")
	got.wantDocuments(t, "Kiln song: wet red clay", "a.py: print(1)")
	got.wantNotes(t, "conversation 1, artifact 2 has an edit that does not match its text, and is kept without it")
}

const (
	projectsFile = `[{"uuid":"p","name":"Kiln","description":"Pots","prompt_template":"Be brief","docs":[{"filename":"a.md","content":"one"},{"filename":"a.md","content":"two"},{"filename":"b"}]}]`
	memoriesFile = `[{"conversations_memory":"Likes clay","project_memories":{"p":"Cone 6"},"memory_files":[{"path":"/people/bo.md","content":"A potter"}]}]`
)

func TestProjectsAndMemories(t *testing.T) {
	projects, memories := readText(t, projectsFile), readText(t, memoriesFile)
	projects.wantDocuments(t, "Kiln: # Kiln\n\nPots\n\n## Instructions\n\nBe brief", "a.md: one", "a.md (2): two")
	memories.wantDocuments(t, "Claude's memory: Likes clay", "Claude's memory of a project: Cone 6", "Claude's memory: people_bo.md: A potter")
	if a, b := projects.documents[0].Path, memories.documents[1].Path; filepath.Dir(a) != filepath.Dir(b) {
		t.Errorf("%s is not beside %s", b, a)
	}
}

const graphFile = `{"type":"marker"}
{"type":"relation","from":"Ana_Reis","to":"Kiln Co","relationType":"works_at"}{"type":"entity","name":"Ana_Reis","entityType":"Person","observations":["Throws pots"]}
{"type":"entity","name":"","entityType":"x"}
{"type":"entity","name":"Kiln Co","entityType":"organization","observations":[]}`

func TestGraph(t *testing.T) {
	got := readText(t, graphFile)
	got.wantNotes(t, "line 3 is an entity without a name")
	if diff := cmp.Diff([]memory.Entity{
		{Type: "person", Name: "Ana_Reis", Aliases: []string{"Ana Reis"}, Summary: "Ana_Reis works_at Kiln Co\nThrows pots"}, {Type: "org", Name: "Kiln Co"},
	}, got.entities); diff != "" {
		t.Error(diff)
	}
	if got := readText(t, "{\n"+`"entities":[{"name":"Bo","entityType":"Cat","observations":["Naps"]}],"relations":[]}`).entities; len(got) != 1 || got[0].Type != "cat" {
		t.Errorf("got %+v", got)
	}
}
