package vault

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"mycelium/internal/memory"
	"mycelium/internal/store/sealedfs"
)

var testOptions = Options{Keys: sealedfs.Keys{Master: [32]byte{1}, System: [32]byte{2}}}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "vault", "mycelium.db") }

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *Vault {
	t.Helper()
	v, err := Open(t.Context(), path, testOptions)
	ok(t, err)
	t.Cleanup(func() { ok(t, v.Close()) })
	return v
}

func write(t *testing.T, v *Vault, fn func(*Writer)) {
	t.Helper()
	ok(t, v.Write(t.Context(), memory.Owner, func(w *Writer) error { fn(w); return nil }))
}

func count(t *testing.T, v *Vault, kind memory.Kind) (n int) {
	t.Helper()
	ok(t, v.Read(t.Context(), memory.Owner, func(r *Reader) error { n = r.Count(kind); return nil }))
	return n
}

func addMessage(t *testing.T, w *Writer, m memory.Message) {
	t.Helper()
	m.Role, m.Time = memory.RoleUser, w.Now
	_, err := w.AddMessages([]memory.Message{m})
	ok(t, err)
}

// addFiller adds enough different words to merge the index's tail.
func addFiller(t *testing.T, w *Writer, seed uint64) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	messages := make([]memory.Message, 150)
	for i := range messages {
		messages[i] = memory.Message{
			ID: fmt.Sprint(random.Uint64()), Role: memory.RoleUser, Time: w.Now, Content: randomWords(random, 20),
		}
	}
	_, err := w.AddMessages(messages)
	ok(t, err)
}

func randomWords(random *rand.Rand, n int) string {
	var b strings.Builder
	for range n {
		fmt.Fprintf(&b, "%c%d ", 'a'+random.IntN(26), random.IntN(1e6))
	}
	return b.String()
}

func problems(t *testing.T, path string) []string {
	t.Helper()
	found, err := Check(t.Context(), path, testOptions, func(string, int, int) {})
	ok(t, err)
	return found.Problems
}

func TestFailedWriteChangesNothing(t *testing.T) {
	path := newPath(t)
	v := open(t, path)
	cancelled, cancel := context.WithCancel(t.Context())
	defer cancel()
	for name, failure := range map[string]func(*Writer) error{
		"an error":          func(*Writer) error { return errors.New("no") },
		"a storage failure": func(w *Writer) error { w.exec("INSERT INTO nowhere VALUES (1)"); return nil },
		"a panic":           func(*Writer) error { panic("no") },
		"a cancellation": func(w *Writer) error {
			cancel()
			_, _, _ = w.SaveFact("a", "b", "c", "stated")
			return nil
		},
	} {
		ctx := t.Context()
		if name == "a cancellation" {
			ctx = cancelled
		}
		func() {
			defer func() { _ = recover() }()
			err := v.Write(ctx, memory.Owner, func(w *Writer) error {
				addMessage(t, w, memory.Message{ID: "lost", Content: "never stored"})
				return failure(w)
			})
			if err == nil {
				t.Errorf("%s was acknowledged", name)
			}
		}()
		if n := count(t, v, memory.KindMessage); n != 0 {
			t.Errorf("after %s there are %d messages", name, n)
		}
	}
	write(t, v, func(w *Writer) { addMessage(t, w, memory.Message{ID: "kept", Content: "stored"}) })
	if found := problems(t, path); found != nil {
		t.Error(found)
	}
}

func TestFormatCountsTheMigrations(t *testing.T) {
	if n := len(migrations()); n != Format {
		t.Errorf("there are %d migrations, but Format is %d", n, Format)
	}
}

func TestMigrationCommitsWholeOrNotAtAll(t *testing.T) {
	v := open(t, newPath(t))
	write(t, v, func(w *Writer) { addMessage(t, w, memory.Message{ID: "m", Content: "from before"}) })
	state := func() (text string) {
		ok(t, v.readers.transact(t.Context(), "BEGIN", func(tx *tx) error {
			text = fmt.Sprint(storedFormat(tx)-Format, tx.int("SELECT count(*) FROM sqlite_schema "+
				"WHERE name LIKE 'added_'"), tx.int("SELECT count(*) FROM messages"))
			return nil
		}))
		return text
	}
	steps := append(migrations(), "CREATE TABLE added1 (a)",
		"CREATE TABLE added2 (a); DELETE FROM messages; SELECT nothing")
	if err := v.migrate(t.Context(), steps); err == nil || state() != "0 0 1" {
		t.Fatalf("a broken second step gave %v and left %s", err, state())
	}
	steps[len(steps)-1] = "CREATE TABLE added2 (a)"
	if ok(t, v.migrate(t.Context(), steps)); state() != "2 2 1" {
		t.Fatalf("the mended step left %s", state())
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	path := newPath(t)
	running := open(t, path)
	write(t, running, func(w *Writer) { w.exec("UPDATE vault SET format = format + 1") })
	err := running.Write(t.Context(), memory.Owner, func(*Writer) error {
		t.Error("a running process wrote to it")
		return nil
	})
	if memory.CodeOf(err) != memory.Unsupported {
		t.Errorf("a running process got %v", err)
	}
	ok(t, running.Close())

	before, err := os.ReadFile(path)
	ok(t, err)
	if _, err := Open(t.Context(), path, testOptions); memory.CodeOf(err) != memory.Unsupported ||
		!strings.Contains(err.Error(), "Upgrade") {
		t.Errorf("opening it gave %v", err)
	}
	if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
		t.Error("the file changed")
	}
}

func TestCheckFindsDamage(t *testing.T) {
	for damage, want := range map[string]string{
		"UPDATE messages SET content = 'other words' WHERE num = 1": "terms differ",
		"DELETE FROM search_index WHERE rowid = 5":                  "message index",
		"UPDATE messages SET sensitive = 1 WHERE num = 2":           "wrongly described",
		"UPDATE speakers SET messages = 3":                          "wrong count",
		"INSERT INTO links VALUES (NULL, 9, 'message', 1, 0)":       "links belong to no entity",
	} {
		path := newPath(t)
		write(t, open(t, path), func(w *Writer) {
			addFiller(t, w, 1)
			w.exec(damage)
		})
		if found := strings.Join(problems(t, path), "; "); !strings.Contains(found, want) {
			t.Errorf("after %s, check found %q", damage, found)
		}
	}
}

func TestCheckNamesADamagedPage(t *testing.T) {
	path := newPath(t)
	v := open(t, path)
	write(t, v, func(w *Writer) { addFiller(t, w, 1) })
	ok(t, v.Close())
	sound, err := os.ReadFile(path)
	ok(t, err)
	for _, page := range []int{1, 2, len(sound)/4096 - 2} {
		damaged := slices.Clone(sound)
		damaged[(page+1)*4096+2000] ^= 1
		ok(t, os.WriteFile(path, damaged, 0o600))
		if found := problems(t, path); len(found) != 1 ||
			!strings.HasPrefix(found[0], fmt.Sprintf("page %d of", page)) {
			t.Errorf("with page %d damaged, check found %q", page, found)
		}
	}
}

func TestRevisionsReadBackExactly(t *testing.T) {
	v := open(t, newPath(t))
	contents := []string{"", "ö", "öne", "öne two", "other", "other and\x00more", "oth", "oth again"}
	write(t, v, func(w *Writer) {
		var h Handle
		for _, content := range slices.Concat(contents, contents[len(contents)-1:]) {
			var err error
			h, err = w.SaveDocument(memory.Document{Path: "p", Content: content})
			ok(t, err)
		}
		for i, want := range contents {
			if d, err := w.DocumentRevision(h, i+1); err != nil || d.Content != want {
				t.Errorf("revision %d is %q (%v), want %q", i+1, d.Content, err, want)
			}
		}
		if _, err := w.DocumentRevision(h, len(contents)+1); memory.CodeOf(err) != memory.NotFound {
			t.Error("saving the same content again made a revision")
		}
	})
}

func TestUploadsComeBackWholeOrLeaveNothing(t *testing.T) {
	v := open(t, newPath(t))
	file := make([]byte, 2*partSize+5)
	_, err := rand.NewChaCha8([32]byte{}).Read(file)
	ok(t, err)
	for _, size := range []int{1, partSize, len(file)} {
		a, _, err := v.Upload(t.Context(), memory.Owner, "f", "", bytes.NewReader(file[:size]), false)
		ok(t, err)
		var got bytes.Buffer
		ok(t, v.Download(t.Context(), memory.Owner, a.ID, func(memory.Attachment) io.Writer { return &got }))
		if !bytes.Equal(got.Bytes(), file[:size]) || a.Size != int64(size) {
			t.Errorf("%d bytes came back as %d", size, got.Len())
		}
	}
	cutOff := io.MultiReader(bytes.NewReader(file), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, _, err := v.Upload(t.Context(), memory.Owner, "f", "", cutOff, true); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a cut-off upload gave %v", err)
	}
	write(t, v, func(w *Writer) {
		if rows := w.int("SELECT (SELECT count(*) FROM attachments) + (SELECT count(*) " +
			"FROM attachment_parts) + (SELECT count(*) FROM messages)"); rows != 3+5 {
			t.Errorf("the cut-off upload left rows: %d in all", rows)
		}
	})
}
