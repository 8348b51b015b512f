package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"mycelium/internal/fsutil"
)

// spills are small sealed files beside the vault. Each holds the last calls of
// a process that ended while another was writing, until the next batch of any
// process moves them into the vault. An import holds the write lock for seconds,
// which a short command could neither wait out nor be left unlogged for.
type spills struct{ dir, prefix string }

var spillID = regexp.MustCompile(`^\d+-[A-Z2-7]{10}$`)

func spillsOf(vaultPath string) spills {
	if target, err := filepath.EvalSymlinks(vaultPath); err == nil {
		vaultPath = target
	}
	return spills{filepath.Dir(vaultPath), filepath.Base(vaultPath) + "-calls-"}
}

// spillCipher is AES-256-GCM under a key derived from the one kept inside the
// vault, so that a spill outlives a rotation of the recovery key.
func (r *Reader) spillCipher() cipher.AEAD {
	block, _ := aes.NewCipher(r.tombstoneHash("access-log")("spill")) // the hash has a key's length
	aead, _ := cipher.NewGCMWithRandomNonce(block)                    // fails only if block is not AES
	return aead
}

func (s spills) add(r *Reader, calls []counted[call]) error {
	aead := r.spillCipher()
	plain, err := json.Marshal(calls)
	if err = errors.Join(err, r.err); err != nil {
		return err
	}
	id := fmt.Sprintf("%d-%s", r.Now.UnixMilli(), rand.Text()[:10])
	return fsutil.WriteFile(filepath.Join(s.dir, s.prefix+id), aead.Seal(nil, nil, plain, []byte(id)))
}

// unwritten returns the spilled calls that are not in the vault yet, and the ids
// of all the files accounted for. A file that cannot be read now is left for
// later; one that fails its tag becomes an entry that says so.
func (s spills) unwritten(r *Reader) (calls []counted[call], ids []string) {
	files, _ := os.ReadDir(s.dir)
	for _, file := range files {
		id, ok := strings.CutPrefix(file.Name(), s.prefix)
		if !ok || !spillID.MatchString(id) {
			continue
		}
		if r.int("SELECT 1 FROM access_spills WHERE name = ?", id) == 0 {
			sealed, err := os.ReadFile(filepath.Join(s.dir, file.Name()))
			if err != nil {
				continue
			}
			var some []counted[call]
			if plain, err := r.spillCipher().Open(nil, nil, sealed, []byte(id)); err != nil ||
				json.Unmarshal(plain, &some) != nil {
				some = []counted[call]{{call{Second: r.Now.Unix(), Tool: lostCalls}, 1}}
			}
			calls = append(calls, some...)
		}
		ids = append(ids, id)
	}
	return calls, ids
}

// remove deletes spills that are in the vault. One that stays is not read twice.
func (s spills) remove(ids []string) {
	for _, id := range ids {
		_ = os.Remove(filepath.Join(s.dir, s.prefix+id))
	}
}
