package export

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"mycelium/internal/memory"
)

var at = time.Date(2025, 3, 1, 9, 0, 0, 5e6, time.UTC)

func sample() []memory.Record {
	return []memory.Record{
		&memory.Message{
			ID: "m", Role: "user", Content: "é\n", Time: at.AddDate(9000, 0, 0), Position: at, Metadata: `{"a":1}`,
		},
		&memory.Conversation{ID: "c", Title: "Kilns", Participants: []string{"user"}},
		&memory.Document{
			Path: "d", Content: "ab", Revision: 3, Created: at, Updated: at,
			Past: []memory.Revision{
				{Number: 1, Saved: at, Size: 1, Text: func() (string, error) { return "z", nil }},
				{Number: 2, Saved: at, Size: 1},
			},
			Publication: memory.Publication{
				Slug: "d", Visibility: memory.ByLink, Links: []memory.ShareLink{{Token: "t", Created: at}},
			},
		},
		&memory.Fact{
			Category: "c", Key: "k", Value: "v", Confidence: "stated", Since: at, Updated: at,
			Past: []memory.PastValue{{Value: "u", Since: at, Until: at}},
		},
		&memory.Entity{ID: "e", Type: "person", Name: "n", Aliases: []string{"a"}, Created: at, Touched: at},
		&memory.Task{
			ID: "t", Content: "c", Status: memory.Pending, Priority: 1, Created: at,
			Deadline: memory.Moment{Start: at, WholeDay: true},
		},
		&memory.MindFile{Name: "model.md", Content: "m", Updated: at},
		&memory.Attachment{ID: "a", Size: 1, Created: at, Copy: func(w io.Writer) error {
			_, err := w.Write([]byte{0xff})
			return err
		}},
		&memory.Link{Entity: "e", Kind: memory.KindMessage, ID: "m", Created: at},
		&memory.HealthDay{Date: "2025-03-01", Values: map[memory.Metric]float64{memory.Steps: 1234.5, memory.HRV: -1}},
		&memory.HealthSample{Metric: memory.Steps, Start: at, End: at, Value: 1},
		&memory.Tombstone{Key: make([]byte, 32)},
		&memory.Tombstone{Hash: make([]byte, 32), Kind: memory.KindFact, Time: at},
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// written returns the files of an export of records.
func written(t testing.TB, records []memory.Record) fstest.MapFS {
	dir := t.TempDir()
	w, err := Create(dir, at)
	must(t, err)
	for _, record := range records {
		must(t, w.Put(record))
	}
	must(t, w.Finish(true))
	files := fstest.MapFS{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = new(fstest.MapFile)
			files[name].Data, err = os.ReadFile(filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

type found struct {
	records []memory.Record
	faults  []string
}

func (f *found) Put(_ string, record memory.Record) error {
	f.records = append(f.records, record)
	return record.Check()
}
func (f *found) Note(string)               {}
func (f *found) Skip(place, reason string) { f.Lose(place, reason) }
func (f *found) Lose(place, reason string) { f.faults = append(f.faults, place+" "+reason) }

func readAll(t testing.TB, files fs.FS) (f found, err error) {
	err = Read(t.Context(), files, &f, func(int64, int64) {})
	return f, err
}

func TestFilesThatAnEditorSavedAgainReadTheSame(t *testing.T) {
	want := written(t, sample())
	for name, change := range map[string]func([]byte) []byte{
		"unchanged":   func(b []byte) []byte { return b },
		"BOM":         func(b []byte) []byte { return append([]byte("\ufeff"), b...) },
		"blank lines": func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\n"), []byte("\r\n \r\n")) },
		"UTF-16": func(b []byte) []byte {
			b, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(b)
			return b
		},
	} {
		files := fstest.MapFS{}
		for file, f := range want {
			if files[file] = f; !strings.Contains(file, "/") {
				files[file] = &fstest.MapFile{Data: change(f.Data)}
			}
		}
		f, err := readAll(t, files)
		if must(t, err); len(f.faults) > 0 {
			t.Errorf("%s: %v", name, f.faults)
		}
		for file, again := range written(t, f.records) {
			if !bytes.Equal(again.Data, want[file].Data) {
				t.Errorf("%s: %s became %s, from %s", name, file, again.Data, want[file].Data)
			}
		}
	}
}

func TestFaultsAreNamedAndCostOnlyThemselves(t *testing.T) {
	sound := written(t, sample())
	for _, c := range []struct{ file, old, new, want string }{
		{healthFile, ",", ";", "separated by commas"},
		{healthFile, "\n", "\r", "CR alone"},
		{healthFile, "2025-03-01", "3/1/2025", "line 2 cannot be used: the date must be YYYY-MM-DD"},
		{healthFile, "1234.5", `"1234,5"`, "column 3 is not a number"},
		{healthFile, "1234.5", "1234,5", "wrong number of fields"},
		{healthFile, "1234.5", "NaN", "not a number"},
		{"tasks.jsonl", `"2025-03-01"`, `"tomorrow"`, "deadline is not written like"},
		{"tasks.jsonl", `"priority":1`, `"priority":"1"`, "priority has the wrong type"},
		{"facts.jsonl", "2025-03-01T", "01/03/2025 ", "a time is not written like"},
		{"messages.jsonl", "é", "\xe9", "not UTF-8"},
		{"messages.jsonl", `{"a":1}`, strings.Repeat("[", 1e6), "not one JSON object"},
		{"documents.jsonl", `"bytes":1}`, `"bytes":3}`, "longer than the next"},
		{"documents.jsonl", "documents/d.md", "../d.md", "its file is"},
		{"documents/d.md", "ab", "edited", "remove sha256"},
	} {
		original := sound[c.file]
		sound[c.file] = &fstest.MapFile{Data: bytes.ReplaceAll(original.Data, []byte(c.old), []byte(c.new))}
		f, err := readAll(t, sound)
		if err != nil || len(f.records) != len(sample())-1 || len(f.faults) != 1 ||
			!strings.Contains(f.faults[0], c.want) {
			t.Errorf("%s with %.20q: %d records, %v, %v; want %q", c.file, c.new, len(f.records), f.faults, err, c.want)
		}
		sound[c.file] = original
	}
}

func TestTextInTheCSVStaysText(t *testing.T) {
	var out strings.Builder
	must(t, writeHealth(&out,
		[]memory.HealthDay{{Date: "@A1", Values: map[memory.Metric]float64{"=1+1": -2, " +cmd": 1e21, "steps": 3}}}))
	if want := "date,' +cmd,'=1+1,steps\n'@A1,1000000000000000000000,-2,3\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestDiscardLeavesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	w, err := Create(dir, at)
	must(t, err)
	for _, record := range sample() {
		must(t, w.Put(record))
	}
	w.Discard()
	if left, err := os.ReadDir(dir); err == nil {
		t.Errorf("the folder is still there, with %v", left)
	}
}

func TestNamesAreReadable(t *testing.T) {
	n := newNames()
	for _, c := range [][2]string{
		{"people/ada", "people/ada.md"}, {"people/Ada", "people/Ada (2).md"}, {"people/ada.md", "people/ada (3).md"},
		{"People/x.html", "People (2)/x.html"},
		{"people/ada.md/y", "people/ada (4).md/y.md"}, {"caf\u00e9", "caf\u00e9.md"},
		{"cafe\u0301", "cafe\u0301 (2).md"},
		{".git/config", "_.git/config.md"}, {"aux.tar.gz", "_aux.tar.gz"}, {`a\b:c?`, "a_b_c_.md"}, {"../x", "_/x.md"},
	} {
		if got := n.file("top", c[0], ".md"); got != "top/"+c[1] {
			t.Errorf("%s is named %s, want %s", c[0], got, c[1])
		}
	}
}

func FuzzNames(f *testing.F) {
	f.Add("a\nA\na/b\nA.md/b\n../../x\n/etc\nC:\\x\nCON\nx. \n\n\xff\n" + strings.Repeat("長", 255) + "\n" +
		strings.Repeat("a/", 200))
	f.Fuzz(func(t *testing.T, paths string) {
		n, isFile := newNames(), map[string]bool{}
		for wanted := range strings.SplitSeq(paths, "\n") {
			name := n.file("top", wanted, ".md")
			if !fs.ValidPath(name) || !strings.HasPrefix(name, "top/") || len(name) > 900 ||
				strings.ContainsAny(name, "\x00\\:") {
				t.Fatalf("%q is named %q", wanted, name)
			}
			segments := strings.Split(strings.ToUpper(name), "/")
			for i, segment := range segments {
				path, last := strings.Join(segments[:i+1], "/"), i == len(segments)-1
				if file, seen := isFile[path]; seen && (file || last) || strings.Trim(segment, ".") != segment ||
					strings.HasSuffix(segment, " ") {
					t.Fatalf("%q is named %q, which is taken or unsafe", wanted, name)
				}
				isFile[path] = last
			}
		}
	})
}

// Whatever a file holds, what is read from it passes its check and can be had in full.
func FuzzRead(f *testing.F) {
	files := written(f, sample())
	names := append([]string{Manifest, healthFile}, lineFiles()...)
	for i, name := range names {
		f.Add(uint8(i), files[name].Data)
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		name := names[int(which)%len(names)]
		defer func(original *fstest.MapFile) { files[name] = original }(files[name])
		files[name] = &fstest.MapFile{Data: data}
		got, err := readAll(t, files)
		if err != nil && (name != Manifest || memory.CodeOf(err) == memory.Internal) {
			t.Fatal(err)
		}
		for _, record := range got.records {
			if a, ok := record.(*memory.Attachment); ok {
				var out bytes.Buffer
				if err := a.Copy(&out); err != nil || int64(out.Len()) != a.Size {
					t.Fatalf("%d of %d bytes: %v", out.Len(), a.Size, err)
				}
			}
		}
	})
}
