package frame

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"mycelium/internal/store/vault"
	"mycelium/test/harness"
	"mycelium/test/samples"
)

func TestMain(m *testing.M) { harness.Main(m) }

// lastReleased is the latest format that can no longer change. Raising it to
// [vault.Format] and running with -update freezes that one.
const lastReleased = 2

// frozenDir holds a data folder as a release left it, that release's export of
// it, and values that it gave out. Never change one.
func frozenDir(format int) string { return fmt.Sprint("testdata/format", format) }

func frozenValue(t *testing.T, format int, name string) string {
	value, err := os.ReadFile(filepath.Join(frozenDir(format), name+".txt"))
	check(t, err)
	return string(value)
}

func frozenHome(t *testing.T) *harness.Home {
	return harness.NewHome(t, harness.NoiseEmbedder(t)...).With("MYCELIUM_AUTH_SECRET="+strings.Repeat("f", 32),
		"MYCELIUM_USER_PASSWORD=a frozen password")
}

func thaw(t *testing.T, format int) *harness.Home {
	h := frozenHome(t)
	check(t, os.CopyFS(h.Data, os.DirFS(filepath.Join(frozenDir(format), "data"))))
	return h
}

func TestEveryFormatOpensWhole(t *testing.T) {
	if _, err := os.Stat(frozenDir(lastReleased)); err != nil && *update {
		freeze(t, frozenDir(lastReleased))
	}
	if vault.Format > lastReleased+1 {
		t.Fatalf("format %d is being written, but the one before is not frozen", vault.Format)
	}
	for format := 1; format <= lastReleased; format++ {
		h := thaw(t, format)
		h.Must("check")
		frozen := filepath.Join(frozenDir(format), "export")
		h.Must("export", "export")
		holdsAll(t, filepath.Join(h.Dir, "export"), frozen)

		for _, probe := range [][3]string{
			{"searchMindscape", `{"query":"quinces 東京","mode":"keyword"}`, "[message:pinned]"},
			{"searchMindscape", `{"query":"lighthouse 17","mode":"keyword"}`, "[message:m17]"},
			{"getDocument", `{"path":"recipes/bread","revision":1}`, "Rye."},
			{"mindscape", `{"view":"territories"}`, "ighthouse"},
			{"importMessages", `{"messages":[{"id":"gone","content":"Back again"}]}`, "0 new"},
		} {
			if reply := h.Must("call", probe[0], probe[1]); !strings.Contains(reply, probe[2]) {
				t.Errorf("format %d: %s lacks %q:\n%s", format, probe[0], probe[2], reply)
			}
		}

		// The old release's export must still come in, too.
		fresh := frozenHome(t)
		abs, err := filepath.Abs(frozen)
		check(t, err)
		fresh.Must("import", abs)
		fresh.Must("export", "export")
		// Each vault has a log and a key of its own, and this one has recorded one more import.
		holdsAll(t, filepath.Join(fresh.Dir, "export"), frozen,
			"access-log.jsonl", "tombstones.jsonl", "imports.jsonl", "import-items.jsonl")
	}
}

// An export does not hold the index or what undo has saved, so they are tried here.
func TestWhatFormat2AddedStillWorks(t *testing.T) {
	t.Parallel()
	for format := 2; format <= lastReleased; format++ {
		h := thaw(t, format)
		shows := func(want string, args ...string) {
			if reply := h.Must(args...); !strings.Contains(reply, want) {
				t.Errorf("format %d: %s lacks %q:\n%s", format, args, want, reply)
			}
		}
		shows("[message:long]", "search", `"a furlong is longer"`)
		shows("Always give me metric units.", "call", "getContext")
		shows("[message:wish]", "call", "getItem", `{"type":"fact","id":"style/units"}`)
		shows("garden/fig.md", "call", "getItem", `{"type":"document","id":"notes/garden/shed.md"}`)
		shows("Seabirds", "call", "mindscape")
		shows("notes", "clients", "list")
		shows("2025-01-13 01:00", "search", "sloes")
		h.Must("imports", "undo", latestImport(t, h), "--yes")
		shows("2025-01-13 10:00", "search", "sloes")
		shows("0 new", "call", "importMessages", `{"messages":[{"conversationId":"c5","content":"Back again"}]}`)
	}
}

// These commands copy a vault as it is, before anything has migrated it.
func TestEveryFormatIsRestoredRotatedAndRepaired(t *testing.T) {
	t.Parallel()
	for format := 1; format <= lastReleased; format++ {
		restored := frozenHome(t)
		restored.Must("restore", filepath.Join(thaw(t, format).Data, "mycelium.db"))

		rotated, newKey := thaw(t, format), strings.Repeat("7", 64)
		if result := rotated.Run(newKey, "key", "rotate"); result.Status != 0 {
			t.Fatalf("format %d: key rotate failed: %s", format, result.Stderr)
		}

		repaired := thaw(t, format)
		repaired.Must("check", "--repair")

		for _, h := range []*harness.Home{restored, rotated.With("USER_MASTER_KEY=" + newKey), repaired} {
			h.Must("check")
			h.Must("export", "export")
			holdsAll(t, filepath.Join(h.Dir, "export"), filepath.Join(frozenDir(format), "export"), "access-log.jsonl")
		}
	}
}

func TestAMigrationSurvivesAKillAtAnyMoment(t *testing.T) {
	t.Parallel()
	began := time.Now()
	thaw(t, 1).Must("status")
	rounds := samples.Size(3, 10, 200)
	step := time.Since(began) / time.Duration(rounds)
	for round := range rounds {
		h := thaw(t, 1)
		migrating := h.Command("status")
		check(t, migrating.Start())
		time.Sleep(time.Duration(round) * step)
		_ = migrating.Process.Kill() // it may have finished
		_ = migrating.Wait()
		h.Must("check")
		h.Must("export", "export")
		holdsAll(t, filepath.Join(h.Dir, "export"), filepath.Join(frozenDir(1), "export"))
	}
}

// holdsAll compares two exports. The later one may have more files and fields.
func holdsAll(t *testing.T, dir, frozen string, except ...string) {
	except = append(except, "mycelium-export.json") // it holds the time of the export
	check(t, fs.WalkDir(os.DirFS(frozen), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || slices.Contains(except, name) {
			return err
		}
		want, err := os.ReadFile(filepath.Join(frozen, name))
		check(t, err)
		got, err := os.ReadFile(filepath.Join(dir, name))
		check(t, err)
		if !strings.HasSuffix(name, ".jsonl") && string(got) != string(want) || strings.HasSuffix(name, ".jsonl") &&
			!holdsRecords(t, string(got), string(want)) {
			t.Errorf("%s was\n%.2000s\nand is\n%.2000s", name, want, got)
		}
		return nil
	}))
}

func holdsRecords(t *testing.T, got, want string) bool {
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) - 1 {
		var gotRecord, wantRecord map[string]any
		check(t, json.Unmarshal([]byte(gotLines[i]), &gotRecord))
		check(t, json.Unmarshal([]byte(wantLines[i]), &wantRecord))
		for field, value := range wantRecord {
			if !reflect.DeepEqual(gotRecord[field], value) {
				return false
			}
		}
	}
	return len(gotLines) == len(wantLines)
}
