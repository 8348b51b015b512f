package v1

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"mycelium/internal/store/keys"
)

// The tests of sealedfs.PlainCopy look inside the files that have no name.
func TestNoCopyOfTheDatabaseLiesInTheTemporaryFolder(t *testing.T) {
	dir, temp := t.TempDir(), t.TempDir()
	db, err := sqlite3.Open(filepath.Join(dir, Database))
	if err == nil {
		err = errors.Join(db.Exec("CREATE TABLE messages AS SELECT 'quince' AS content"), db.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", temp)
	stop := errors.New("stop")
	err = Read(t.Context(), dir, nil, Options{Key: func(func(keys.Key) bool) (keys.Key, error) {
		if named, _ := os.ReadDir(temp); len(named) > 0 {
			t.Errorf("while the database is open, the folder holds %v", named)
		}
		return keys.Key{}, stop
	}})
	if !errors.Is(err, stop) {
		t.Errorf("the database was not opened: %v", err)
	}
}
