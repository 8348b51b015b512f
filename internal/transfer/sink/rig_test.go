package sink

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mycelium/internal/memory"
	"mycelium/internal/store/sealedfs"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/importer"
)

// rig is a vault, and a folder of files to import into it.
type rig struct {
	*testing.T
	vault     *vault.Vault
	path, dir string
	saved     time.Time // of the latest file
}

var testOptions = vault.Options{Keys: sealedfs.Keys{Master: [32]byte{1}}}

func newRig(t *testing.T) *rig {
	return openRig(t, filepath.Join(t.TempDir(), "vault.db"), testOptions)
}

// openRig also checks the vault when the test ends.
func openRig(t *testing.T, path string, opts vault.Options) *rig {
	r := &rig{T: t, path: path, dir: t.TempDir(), saved: time.Now()}
	var err error
	r.vault, err = vault.Open(t.Context(), path, opts)
	r.ok(err)
	t.Cleanup(func() {
		r.ok(r.vault.Close())
		found, err := vault.Check(context.Background(), path, opts, func(string, int, int) {})
		if r.ok(err); len(found.Problems) > 0 {
			t.Errorf("check: %q", found.Problems)
		}
	})
	return r
}

func (r *rig) ok(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) at(name string) string { return filepath.Join(r.dir, filepath.FromSlash(name)) }

// write saves a file, later than any before it.
func (r *rig) write(name string, lines ...string) string {
	r.saved = r.saved.Add(time.Minute)
	r.ok(os.MkdirAll(filepath.Dir(r.at(name)), 0o700))
	r.ok(os.WriteFile(r.at(name), []byte(strings.Join(lines, "\n")), 0o600))
	r.ok(os.Chtimes(r.at(name), r.saved, r.saved))
	return name
}

func (r *rig) move(from, to string) {
	r.ok(os.MkdirAll(filepath.Dir(r.at(to)), 0o700))
	r.ok(os.Rename(r.at(from), r.at(to)))
}

// imports takes flags such as "tz=UTC", "me=Ana" and "order=dmy".
func (r *rig) imports(name string, flags ...string) Report {
	r.Helper()
	var opts Options
	for _, flag := range flags {
		switch flag, value, _ := strings.Cut(flag, "="); flag {
		case "tz":
			zone, err := time.LoadLocation(value)
			r.ok(err)
			opts.Zone = zone
		case "me":
			opts.Me = value
		case "order":
			opts.DateOrder = importer.DateOrder(value)
		}
	}
	report, err := Import(r.Context(), r.vault, []string{r.at(name)}, opts)
	if r.ok(err); report.Damaged() {
		r.Fatal(report.Total().Damage)
	}
	return report
}

// follows is one round of --watch.
func (r *rig) follows(name string) Report {
	paths := []string{r.at(name)}
	report, _, err := (&watcher{paths: paths, store: roundInto(r.Context(), r.vault, paths)}).round()
	r.ok(err)
	return report
}

func (r *rig) undo(report Report) vault.Undoing {
	r.Helper()
	done, err := r.vault.Undo(r.Context(), memory.Owner, report.Import)
	r.ok(err)
	return done
}

func (r *rig) read(fn func(*vault.Reader)) {
	r.ok(r.vault.Read(r.Context(), memory.Owner, func(reader *vault.Reader) error { fn(reader); return nil }))
}

func (r *rig) change(fn func(*vault.Writer) error) {
	r.Helper()
	r.ok(r.vault.Write(r.Context(), memory.Owner, fn))
}

func (r *rig) save(path, content string) {
	r.change(func(w *vault.Writer) error {
		_, err := w.SaveDocument(memory.Document{Path: path, Content: content})
		return err
	})
}

func (r *rig) forgetAll(s vault.Selection) {
	r.Helper()
	done, err := r.vault.Forget(r.Context(), memory.Owner,
		func(w *vault.Writer) ([]vault.Handle, error) { return w.Select(s), nil })
	if r.ok(err); len(done.Gone) == 0 {
		r.Fatalf("nothing matches %+v", s)
	}
}

func (r *rig) forget(words string) { r.Helper(); r.forgetAll(vault.Selection{Matching: words}) }

func (r *rig) mark(words string) {
	r.change(func(w *vault.Writer) error {
		w.Mark(vault.MarkChange{Sensitive: new(true)}, w.Select(vault.Selection{Matching: words})...)
		return nil
	})
}

func (r *rig) records() (records []memory.Record) {
	r.read(func(reader *vault.Reader) {
		r.ok(reader.Dump(func(record memory.Record) error {
			if d, ok := record.(*memory.Document); ok {
				for i := range d.Past {
					d.Past[i].Text = nil // it cannot be called later
				}
			}
			records = append(records, record)
			return nil
		}))
	})
	return records
}

// snapshot returns all that an export would hold, but for the records of imports.
func (r *rig) snapshot() (lines []string) {
	for _, record := range r.records() {
		text, err := json.Marshal(record)
		r.ok(err)
		switch record := record.(type) {
		case *memory.Import, *memory.ImportedItems:
			continue
		case *memory.Message:
			text = fmt.Append(text, record.Metadata)
		case *memory.Document:
			text = fmt.Append(text, record.Content, record.Past)
		case *memory.MindFile:
			text = fmt.Append(text, record.Content)
		}
		lines = append(lines, string(text))
	}
	slices.Sort(lines)
	return lines
}

func (r *rig) same(what string, got, want any) {
	if r.Helper(); !cmp.Equal(got, want) {
		r.Fatalf("%s (-want +got):\n%s", what, cmp.Diff(want, got))
	}
}

// holds checks the messages, in order of time, and then the documents. A star marks what is sensitive.
func (r *rig) holds(want ...string) {
	r.Helper()
	var messages, documents []string
	star := map[bool]string{true: "*"}
	for _, record := range r.records() {
		switch v := record.(type) {
		case *memory.Message:
			messages = append(messages, v.Time.UTC().Format("01-02 15:04 ")+v.Role+": "+v.Content+star[v.Sensitive])
		case *memory.Document:
			if !v.Origin.Deleted {
				documents = append(documents, strings.TrimPrefix(v.Path, "notes/")+": "+v.Content+star[v.Sensitive])
			}
		}
	}
	slices.Sort(messages)
	slices.Sort(documents)
	r.same("the vault", append(messages, documents...), want)
}

func (r *rig) conversations() (all []*memory.Conversation) {
	for _, record := range r.records() {
		if c, ok := record.(*memory.Conversation); ok {
			all = append(all, c)
		}
	}
	return all
}
