package portability_test

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
)

// envelope seals text as V1 did, under otherKey.
func envelope(t testing.TB, text, scope, user string) string {
	derive := func(secret []byte, info string) []byte {
		key, err := hkdf.Key(sha256.New, secret, nil, info, 32)
		check(t, err)
		return key
	}
	base, _ := hex.DecodeString(otherKey)
	if user != "" {
		base = derive(base, "mycelium:user:"+user+":v1")
	}
	dataKey, nonce := make([]byte, 32), make([]byte, 12)
	rand.Read(dataKey)
	rand.Read(nonce)
	block, _ := aes.NewCipher(dataKey)
	aead, _ := cipher.NewGCM(block)
	wrapper, _ := aes.NewCipher(derive(base, "mycelium:scope:"+scope+":v1"))
	wrapped := slices.Concat(slices.Repeat([]byte{0xa6}, 8), dataKey)
	for step := range 24 { // RFC 3394
		part := wrapped[8+step%4*8:][:8]
		pair := slices.Concat(wrapped[:8], part)
		wrapper.Encrypt(pair, pair)
		pair[7] ^= byte(step + 1)
		copy(wrapped, pair[:8])
		copy(part, pair[8:])
	}
	encoded, err := json.Marshal(struct {
		V  int    `json:"v"`
		S  string `json:"s"`
		U  string `json:"u,omitempty"`
		IV []byte `json:"iv"`
		CT []byte `json:"ct"`
		DK []byte `json:"dk"`
	}{1, scope, user, nonce, aead.Seal(nil, nonce, []byte(text), nil), wrapped})
	check(t, err)
	return base64.StdEncoding.EncodeToString(encoded)
}

// v1Rows is a fictional vault. sealed(x) encrypts, and some columns are missing,
// as they are in older vaults.
const v1Rows = `
CREATE TABLE messages (id, role, content, metadata, source, agent_id, conversation_id, attachment_id, created_at, pinned, sensitive, forgotten_at);
INSERT INTO messages (id, role, content, metadata, source, created_at) VALUES
  ('iso', 'user', sealed('Привет 🍄'), sealed('{"sender":"Ada","original_timestamp":"2020-05-06T09:08:07.123+02:00"}'), 'telegram', '2025-01-01T00:00:00.000Z'),
  ('seconds', 'assistant', sealed('by user key', 'org', 'local-user'), sealed('{"original_timestamp":1600000000.5}'), 'import', '2025-01-01T00:00:00.000Z'),
  ('plain', 'system', 'never encrypted', 'not json', NULL, '2025-01-02 03:04:05'),
  ('empty', 'user', NULL, NULL, 'mcp', '2025-01-01T00:00:00.000Z');
INSERT INTO messages (id, role, content, source, attachment_id, created_at, pinned, sensitive, forgotten_at) VALUES
  ('photo', 'user', sealed(''), 'upload', 'a1', '2025-01-03T00:00:00Z', 1, 1, NULL),
  ('gone', 'user', sealed('dodo message'), 'upload', 'a2', '2025-01-03T00:00:00Z', 0, 0, '2025-02-01T00:00:00Z');
CREATE TABLE attachments (id, file_name, file_type, description, local_path);
INSERT INTO attachments VALUES
  ('a1', sealed('kite.png'), 'image/png', sealed('a red kite'), 'local-user/a1.enc'),
  ('a2', sealed('dodo.png'), 'image/png', sealed('dodo picture'), 'local-user/a2.enc'),
  ('a3', sealed('list.txt'), 'text/plain', NULL, 'C:\Users\ada\data\uploads\a3.txt'),
  ('a4', sealed('key.txt'), 'text/plain', NULL, '../secret');
CREATE TABLE documents (id, path, title, content, summary, is_pinned, published, public_slug, created_at, updated_at, forgotten_at);
INSERT INTO documents VALUES
  ('d1', 'notes/jam', sealed('Jam'), sealed('quince document'), sealed('on jam'), 1, 1, 'jam', '2024-01-01T00:00:00Z', '2024-06-01T00:00:00Z', NULL),
  ('d2', '/notes/../jam', NULL, sealed('oddly placed'), NULL, 0, 0, NULL, '2024-01-01T00:00:00Z', NULL, NULL),
  ('d3', 'lost', NULL, sealed('dodo document'), NULL, 0, 0, NULL, NULL, NULL, '2025-02-01T00:00:00Z');
CREATE TABLE facts (id, category, key, value, confidence, superseded_by, created_at, forgotten_at);
INSERT INTO facts VALUES
  ('f2', 'home', 'city', sealed('Lisbon'), 'stated', NULL, '2024-02-01T00:00:00Z', NULL),
  ('f1', 'home', 'city', sealed('Berlin'), 'stated', 'f2', '2024-01-01T00:00:00Z', NULL),
  ('f3', 'pet', 'bird', sealed('dodo fact'), 'stated', NULL, NULL, '2025-02-01T00:00:00Z');
CREATE TABLE entities (id, type, name, aliases, summary, forgotten_at);
INSERT INTO entities VALUES ('e1', 'person', sealed('Ada'), sealed('["Addie"]'), sealed('a friend'), NULL), ('e2', 'person', sealed('dodo keeper'), NULL, NULL, '2025-02-01');
CREATE TABLE entity_links (entity_id, ref_type, ref_id);
INSERT INTO entity_links VALUES ('e1', 'fact', 'f2'), ('e1', 'document', 'd1'), ('e1', 'message', 'iso'), ('e1', 'message', 'gone'), ('e2', 'message', 'iso'), ('e1', 'message', 'absent');
CREATE TABLE tasks (id, title, description, status, priority, due_date, metadata, created_at, completed_at);
INSERT INTO tasks VALUES
  ('t1', sealed('mend…'), sealed('mend the kite'), 'completed', 'high', '2030-01-31', sealed('{"project_path":"kites"}'), '2024-01-01T00:00:00Z', '2024-01-02T00:00:00Z'),
  ('t2', sealed('water'), NULL, 'pending', 'low', 'tomorrow', NULL, '2024-01-01T00:00:00Z', NULL);
CREATE TABLE health_daily (date, sleep_duration_min, sleep_start, sleep_end, hrv_avg, resting_hr, steps, workout_types);
INSERT INTO health_daily VALUES ('2024-03-01', '431.5', sealed('2024-02-29T23:10:00+01:00'), sealed('2024-02-29T21:40:00.000Z'), NULL, sealed('52'), '0',
  sealed('["yoga","strengthTraining","yoga"]'));
`

// newV1 writes the fictional vault as a V1 that was killed leaves it: with its
// rows, and those of more, still in the write-ahead log.
func newV1(t testing.TB, more string) string {
	live, dir := filepath.Join(t.TempDir(), "live.db"), t.TempDir()
	c, err := sqlite3.Open(live)
	check(t, err)
	check(t, c.CreateFunction("sealed", -1, 0, func(ctx sqlite3.Context, arg ...sqlite3.Value) {
		parts := []string{"", "personal", ""}
		for i := range arg {
			parts[i] = arg[i].Text()
		}
		ctx.ResultText(envelope(t, parts[0], parts[1], parts[2]))
	}))
	check(t, c.Exec("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0;"+v1Rows+more))
	sealed := func(text string) string { return envelope(t, text, "personal", "") }
	for name, content := range map[string]string{
		"mycelium.db": read(t, live), "mycelium.db-wal": read(t, live+"-wal"),
		"kcv.json":                  fmt.Sprintf(`{"v":1,"user":%q}`, sealed("mycelium-kcv-v1")),
		"uploads/local-user/a1.enc": "MYCB" + sealed(base64.StdEncoding.EncodeToString([]byte("\x89PNG\x00\xff"))),
		"uploads/local-user/a2.enc": "MYCB" + sealed(base64.StdEncoding.EncodeToString([]byte("dodo bytes"))),
		"uploads/a3.txt":            "a plain upload",
		"secret":                    "dodo outside the uploads",
		"mind/mind/model.md":        "MIND" + sealed("quince mind"),
		"mind/mind/plain.md":        "MINDFUL and plain",
		"mind/mind/.DS_Store":       "dodo litter",

		"mind/mind/snapshots/model.md/2024-01-01.md": "MIND" + sealed("earlier mind"),
	} {
		write(t, filepath.Join(dir, name), content)
	}
	check(t, c.Close())
	return dir
}

func remove(t testing.TB, dir, names string) {
	for name := range strings.FieldsSeq(names) {
		check(t, os.RemoveAll(filepath.Join(dir, name)))
	}
}
