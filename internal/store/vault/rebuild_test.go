package vault

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"mycelium/internal/memory"
	"mycelium/internal/store/sealedfs"
	"mycelium/test/samples"
)

// richVault returns the bytes of a vault with rows in every table of content.
func richVault(t *testing.T) []byte {
	path := newPath(t)
	v, err := Open(t.Context(), path, testOptions)
	ok(t, err)
	random := rand.New(rand.NewPCG(7, 7))
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		secrets[name](t, v, randomWords(random, 900))
	}
	write(t, v, func(w *Writer) {
		addFiller(t, w, 1)
		addFiller(t, w, 2)
		w.UseSpace(spaceOf("a"))
		embedWaiting(t, w)
	})
	ok(t, v.Close())
	data, err := os.ReadFile(path)
	ok(t, err)
	return data
}

// rowsOf returns every row but the search index's, by table.
func rowsOf(t *testing.T, path string) map[string][]string {
	v, err := Open(t.Context(), path, testOptions)
	ok(t, err)
	all := map[string][]string{}
	ok(t, v.Read(t.Context(), memory.Owner, func(r *Reader) error {
		for table := range scanned(r.rows(listTables), (*row).text) {
			all[table] = slices.Sorted(scanned(r.rows("SELECT * FROM "+table), func(row *row) string {
				values := make([]any, row.stmt.ColumnCount())
				ok(t, row.stmt.Columns(values...))
				return fmt.Sprintf("%T %[1]q", values)
			}))
		}
		return nil
	}))
	ok(t, v.Close())
	return all
}

func placed(t *testing.T, data []byte) string {
	path := t.TempDir() + "/mycelium.db"
	ok(t, os.WriteFile(path, data, 0o600))
	return path
}

func rebuilt(t *testing.T, path string) (string, Rebuilt, error) {
	damaged, err := sealedfs.Open(path, testOptions.Keys, false)
	ok(t, err)
	defer func() { _ = damaged.Close() }()
	next := newPath(t)
	result, err := Rebuild(t.Context(), damaged, next, testOptions, func(string, int, int) {})
	return next, result, err
}

func TestRebuildLosesOnlyWhatItReports(t *testing.T) {
	t.Parallel()
	sound := richVault(t)
	before := rowsOf(t, placed(t, sound))
	outcomes := map[string]int{}
	for block := 2; block < len(sound)/4096; block += samples.Size(41, 11, 1) {
		data := slices.Clone(sound)
		data[block*4096+2000] ^= 4
		path, result, err := rebuilt(t, placed(t, data))
		if memory.CodeOf(err) == memory.Damaged {
			outcomes["refused"]++
			continue
		}
		ok(t, err)
		if found := problems(t, path); len(found) > 0 {
			t.Errorf("block %d: %v", block, found)
		}
		after := rowsOf(t, path)
		if len(result.Partial) > 0 {
			outcomes["partial"]++
			// One page holds a few dozen messages, unless it is the root of them all.
			if lost := len(before["messages"]) - len(after["messages"]); lost > 40 {
				outcomes["root"]++
			}
			for _, table := range []string{"messages", "documents", "revisions", "facts", "entities", "tasks",
				"mind_files", "attachment_parts"} {
				if slices.ContainsFunc(after[table], func(row string) bool {
					return !slices.Contains(before[table], row)
				}) {
					t.Errorf("block %d: a row of %s was altered", block, table)
				}
			}
			continue
		}
		outcomes["whole"]++
		for table, rows := range before {
			remade := result.Vectors && slices.Contains(vectorTables, table) || result.Map &&
				slices.Contains(mapTables, table)
			if !remade && !slices.Equal(rows, after[table]) {
				t.Errorf("block %d: %s changed, yet nothing was reported", block, table)
			}
		}
	}
	t.Log(outcomes)
	if outcomes["whole"] == 0 || outcomes["root"] > 1 || outcomes["refused"] > 5 || !testing.Short() &&
		outcomes["partial"] == 0 {
		t.Errorf("outcomes: %v", outcomes)
	}
}

func TestRebuildReadsAFileCutShort(t *testing.T) {
	sound := richVault(t)
	path, result, err := rebuilt(t, placed(t, sound[:len(sound)-20*4096-100]))
	ok(t, err)
	if found := problems(t, path); len(found) > 0 || result.Items < 100 {
		t.Errorf("%v, %+v", found, result)
	}
}

func TestRebuildMendsAnIndexAndKeepsTheVectors(t *testing.T) {
	path := placed(t, richVault(t))
	before := rowsOf(t, path)
	v, err := Open(t.Context(), path, testOptions)
	ok(t, err)
	write(t, v, func(w *Writer) { w.exec("DELETE FROM search_index WHERE rowid % 2") })
	ok(t, v.Close())
	if len(problems(t, path)) == 0 {
		t.Fatal("the index is still sound")
	}
	path, result, err := rebuilt(t, path)
	ok(t, err)
	if found := problems(t, path); len(found) > 0 || !maps.EqualFunc(before, rowsOf(t, path), slices.Equal) {
		t.Errorf("%v, %+v", found, result)
	}
}

// An index holds the keys of these rows, but not their titles, projects and outsideness.
func TestRebuildKeepsWhatItCanOfConversationsAndSpeakers(t *testing.T) {
	t.Parallel()
	const chats = 200
	path, damaged := newPath(t), []int{}
	v := open(t, path)
	write(t, v, func(w *Writer) {
		messages := make([]memory.Message, chats)
		for i := range messages {
			messages[i] = memory.Message{
				ID: fmt.Sprint(i), Conversation: fmt.Sprint("chat", i),
				Title: fmt.Sprint("A title, number ", i), Time: w.Now,
				Role: memory.RoleOther, Author: fmt.Sprint("A stranger, number ", i), Outside: true,
				Content: "Hello", Metadata: `{"folder":"/src/kiln"}`,
			}
		}
		_, err := w.AddMessages(messages)
		ok(t, err)
	})
	ok(t, v.Close())
	file, err := sealedfs.Open(path, testOptions.Keys, false)
	ok(t, err)
	const tableLeaf = 13
	ok(t, file.Pages(func(p sealedfs.Page) error {
		if len(p.Data) > 0 && p.Data[0] == tableLeaf && bytes.Contains(p.Data, []byte(", number 199")) {
			damaged = append(damaged, int(p.Number))
		}
		return p.Err
	}))
	ok(t, file.Close())
	data, err := os.ReadFile(path)
	ok(t, err)
	for _, page := range damaged {
		data[(page+1)*4096+2000] ^= 4
	}
	path, result, err := rebuilt(t, placed(t, data))
	if ok(t, err); !slices.Equal(result.Partial, []string{"conversations", "speakers"}) {
		t.Errorf("the losses are given as %v", result.Partial)
	}
	write(t, open(t, path), func(w *Writer) {
		titled := w.int("SELECT count(*) FROM conversations WHERE title != ''")
		placed := w.int("SELECT count(*) FROM conversations WHERE project = '/src/kiln'")
		outside := w.int("SELECT count(*) FROM speakers WHERE outside")
		if titled < chats/2 || placed != chats || outside != chats {
			t.Errorf("%d titles, %d projects and %d strangers are left", titled, placed, outside)
		}
	})
}
