package v1

import (
	"bytes"
	"crypto/aes"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"mycelium/internal/memory"
	"mycelium/internal/store/keys"
)

// quince is that word, sealed under the key of all zeros with Node's crypto module.
const quince = "eyJ2IjoxLCJzIjoicGVyc29uYWwiLCJpdiI6InZlbzFTSjdyNC93UFQrVDciLCJjdCI6Imw1UEFWeDE1QytqUS9SQnExck9Pa29VaTlLL1k4Zz09IiwiZGsiOiI3bUhHakZpSW9HNk1wVm5ITWdJK0hxQWFCUG0wZkNkMHZOOW1vOXpCc0ZTaVBocGthT3BaRHc9PSJ9"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The vector is that of RFC 3394, section 4.6.
func TestUnwrap(t *testing.T) {
	unhex := func(text string) []byte {
		raw, err := hex.DecodeString(text)
		must(t, err)
		return raw
	}
	wrapper, err := aes.NewCipher(unhex("000102030405060708090A0B0C0D0E0F101112131415161718191A1B1C1D1E1F"))
	must(t, err)
	wrapped := unhex("28C9F404C4B810F4CBCCB35CFB87F8263F5786E2D80ED326CBC7F0E71A99F43BFB988B9B7A02DD21")
	if got := unwrap(wrapper, wrapped); !bytes.Equal(got,
		unhex("00112233445566778899AABBCCDDEEFF000102030405060708090A0B0C0D0E0F")) {
		t.Errorf("got %x", got)
	}
	if wrapped[20]++; unwrap(wrapper, wrapped) != nil {
		t.Error("a changed key was unwrapped")
	}
}

func TestOnlyWholeEnvelopesOpenAndOtherValuesPass(t *testing.T) {
	ring := newKeyring(keys.Key{})
	for value, want := range map[string]string{quince: "quince", "text": "text", "eyJ2IjoxfQ==": "eyJ2IjoxfQ==",
		"eyJ2Ijo is how they begin": "eyJ2Ijo is how they begin"} {
		if got, err := ring.open([]byte(value)); string(got) != want || err != nil {
			t.Errorf("%s gives %q, %v", value, got, err)
		}
	}
	for n := len(envelopeStart); n < len(quince); n++ {
		if got, err := ring.open([]byte(quince[:n])); err == nil {
			t.Errorf("the first %d bytes of an envelope pass as %q", n, got)
		}
	}
	if _, err := newKeyring(keys.Key{1}).open([]byte(quince)); err == nil {
		t.Error("another key opens it")
	}
}

func FuzzEnvelope(f *testing.F) {
	f.Add([]byte(quince))
	f.Add([]byte("eyJ2IjoxLCJjdCI6IiIsImRrIjoiIn0="))
	f.Fuzz(func(t *testing.T, value []byte) {
		got, err := newKeyring(keys.Key{}).open(bytes.Clone(value))
		if err == nil && string(got) != "quince" && !bytes.Equal(got, value) {
			t.Fatalf("%q opens as %q", value, got)
		}
	})
}

func FuzzPaths(f *testing.F) {
	for _, seed := range []string{"a/b", "/a//../b\n", "..", strings.Repeat("長/", 200)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path := asPath(text)
		if err := memory.CheckPath("path", path); err != nil && text != "" || asPath(path) != path {
			t.Fatalf("%q becomes %q: %v", text, path, err)
		}
	})
}

type found struct{ records, losses int }

func (f *found) Put(_ string, record memory.Record) error {
	if record.Check() == nil {
		f.records++
	}
	return nil
}
func (f *found) Note(string)         {}
func (f *found) Skip(string, string) {}
func (f *found) Lose(string, string) { f.losses++ }

// database returns a file with a row in every table, and then a long run of messages.
func database(t testing.TB, messages int) []byte {
	path := filepath.Join(t.TempDir(), Database)
	c, err := sqlite3.Open(path)
	must(t, err)
	must(t, c.Exec(fmt.Sprintf(`PRAGMA page_size = 512; PRAGMA synchronous = OFF;
		CREATE TABLE documents AS SELECT 'p' path, '%[1]s' content;
		CREATE TABLE facts AS SELECT 'f' id, 'c' category, 'k' key, 'v' value, NULL superseded_by;
		CREATE TABLE entities AS SELECT 'e' id, 'n' name, '["a"]' aliases;
		CREATE TABLE entity_links AS SELECT 'e' entity_id, 'fact' ref_type, 'f' ref_id;
		CREATE TABLE tasks AS SELECT 't' id, 'c' title, '2030-01-31' due_date;
		CREATE TABLE attachments AS SELECT 'a' id, 'x' local_path;
		CREATE TABLE health_daily AS SELECT '2024-01-01' date, '12' steps;
		CREATE TABLE messages AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n LIMIT %d)
			SELECT id, '%[1]s' content, '{"original_timestamp":1600000000}' metadata FROM n`, quince, messages)))
	must(t, c.Close())
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func readDatabase(t testing.TB, data []byte) (f found, err error) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, Database), data, 0o600))
	err = Read(t.Context(), dir, &f, Options{Zone: time.UTC, Progress: func(int64, int64) {},
		Key: func(fits func(keys.Key) bool) (keys.Key, error) {
			fits(keys.Key{})
			return keys.Key{}, nil
		}})
	return f, err
}

func TestADatabaseCutShortGivesWhatItHas(t *testing.T) {
	data := database(t, 50)
	sound, err := readDatabase(t, data)
	must(t, err)
	cut, err := readDatabase(t, data[:len(data)-10*512])
	must(t, err)
	if sound != (found{57, 0}) || cut.losses != 1 || cut.records < 30 || cut.records >= 57 {
		t.Errorf("the whole file gives %+v, and the cut one %+v", sound, cut)
	}
}

func FuzzDatabase(f *testing.F) {
	f.Add(database(f, 2))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := readDatabase(t, data); memory.CodeOf(err) == memory.Internal {
			t.Fatal(err)
		}
	})
}
