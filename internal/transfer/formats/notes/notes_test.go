package notes_test

import (
	"archive/zip"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/internal/transfer/formats/notes"
)

const kilnNote = "---\ncreated: 2023-09-12\ndescription: Firing log\ntags: [clay]\n---\nSee [[Glazes#Blue|blue]].\n" +
	"\n---\nlater: a rule\n---\n"

func TestNotes(t *testing.T) {
	vault := filepath.Join(t.TempDir(), "Studio")
	Write(t, vault, ".obsidian/app.json", "{}")
	Write(t, vault, ".trash/old.md", "deleted")
	Write(t, vault, "main.go", "package main")
	Write(t, vault, "a/Empty.md", "")
	kiln := Write(t, vault, "a/Kiln.md", "\ufeff"+strings.ReplaceAll(kilnNote, "\n", "\r\n"))
	Write(t, vault, "b/Kiln.TXT", "[[link]] first")
	Write(t, vault, "diary.md", "15/01/25, 22:41 - Lunch: soup")
	Write(t, vault, "template.md", "---\ndate: {{date}}\nx: [\n---\n")
	got := MustRead(t, vault)
	got.WantDocuments(t, "Empty: ", "Kiln: "+kilnNote, "Kiln: [[link]] first", "diary: 15/01/25, 22:41 - Lunch: soup",
		"template: ---\ndate: {{date}}\nx: [\n---\n")
	if d := got.Documents[1]; d.Path != "notes/Studio/a/Kiln.md" || d.Summary != "Firing log" ||
		d.Created.Format(time.DateOnly) != "2023-09-12" {
		t.Errorf("got %+v", d)
	}
	if notes := got.Report.Total().Notes; len(notes) != 1 ||
		!strings.Contains(notes[0].String(), "template.md has front matter that is not valid YAML") {
		t.Errorf("got %q", notes)
	}
	if path := MustRead(t, filepath.Dir(vault)).Documents[1].Path; path != "notes/Studio/a/Kiln.md" {
		t.Errorf("from the folder above the vault, got %q", path)
	}
	zipped := ReadText(t, ZipOf(t, zip.Deflate, "Studio/.trash/old.md", "deleted", "Studio/a/Kiln.md", kilnNote,
		"../../up.md", "x"))
	if paths := []string{MustRead(t, kiln).Documents[0].Path, zipped.Documents[0].Path,
		zipped.Documents[1].Path}; !slices.Equal(paths,
		[]string{"notes/Studio/a/Kiln.md", "notes/Studio/a/Kiln.md", "notes/up.md"}) {
		t.Errorf("got %q", paths)
	}
}

func TestDailyNoteIsDatedByItsName(t *testing.T) {
	for _, tc := range []struct{ name, content, want string }{
		{"2024-03-05 Trip.md", "x", "2024-03-05"},
		{"2024_03_05.md", "x", "2024-03-05"},
		{"2024-03-05.md", kilnNote, "2023-09-12"},
		{"2024-13-45.md", "x", "0001-01-01"},
	} {
		d := MustRead(t, Write(t, t.TempDir(), tc.name, tc.content)).Documents[0]
		if got := d.Created.Format(time.DateOnly); got != tc.want {
			t.Errorf("%s: got %s, want %s", tc.name, got, tc.want)
		}
	}
}

func TestFoldersOfOneNameStayApart(t *testing.T) {
	dir := t.TempDir()
	long := "b/notes/" + strings.Repeat(strings.Repeat("x", 100)+"/", 3)
	got := MustRead(t, Write(t, dir, "a/notes/todo.md", "one"), Write(t, dir, "b/notes/todo.md", "two"),
		Write(t, dir, long+strings.Repeat("y", 200)+".md", "three"))
	if d := got.Documents; len(d) != 3 || d[0].Path == d[1].Path {
		t.Errorf("got %+v", d)
	}
}

func FuzzNote(f *testing.F) {
	Fuzz(f, notes.Formats[0], kilnNote)
}

func TestNoteWithNULs(t *testing.T) {
	const text = "The kiln was relined in May."
	MustRead(t, Write(t, t.TempDir(), "Kiln.md", text+"\x00\x00\x00It fires well.")).
		WantDocuments(t, "Kiln: "+text+" It fires well.")
	Refused(t, Write(t, t.TempDir(), "Kiln.md", PNG), "is an image or other binary file")
}
