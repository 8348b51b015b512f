package portability_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mycelium/test/harness"
)

// keyStored returns a home whose key Mycelium makes, and keeps in the default file.
func keyStored(t testing.TB) *harness.Home {
	return harness.NewHome(t, "USER_MASTER_KEY=", "MYCELIUM_KEY_SOURCE=file")
}

// asReleased removes what the first release did not write: the list of vaults.
func asReleased(h *harness.Home) {
	h.T.Helper()
	for name := range tree(h.T, h.Dir) {
		if dir := filepath.Dir(name); filepath.Base(dir) == "vaults" {
			check(h.T, os.RemoveAll(filepath.Join(h.Dir, dir)))
		}
	}
}

func TestAMissingVaultIsNeverReplacedByAnEmptyOne(t *testing.T) {
	t.Parallel()
	keyGiven := func(t testing.TB) *harness.Home { return harness.NewHome(t) }
	unmount := func(h *harness.Home) { check(h.T, os.Rename(h.Data, h.Data+"-away")) }
	for name, c := range map[string]struct {
		home func(testing.TB) *harness.Home
		lose func(*harness.Home)
		sign string
	}{
		"a stored key":        {keyStored, unmount, "set up there before"},
		"a key in a variable": {keyGiven, unmount, "set up there before"},
		"made by the first release": {keyStored, func(h *harness.Home) {
			asReleased(h)
			unmount(h)
		}, "a key has been stored"},
		"the file alone": {keyGiven, func(h *harness.Home) {
			h.Must("token", "create", "cron-job")
			asReleased(h)
			check(h.T, os.Remove(database(h)))
		}, "left auth.db"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := c.home(t)
			h.Must("init")
			c.lose(h)
			for _, command := range []string{"status", "stdio --init", "init"} {
				fails(t, h.Run("", strings.Fields(command)...), "is missing", c.sign, "init --new")
			}
			if _, err := os.Stat(database(h)); err == nil {
				t.Fatal("a vault was made")
			}
			has(t, h.Must("init", "--new"), "Created a vault")
			h.Must("call", "captureMessage", `{"content":"quince"}`)
			has(t, h.Must("init", "--new"), "nothing was changed")
			has(t, h.Must("search", "quince"), "quince")
		})
	}
}

func TestALinkToAMissingDiskGetsNoVault(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	if err := os.Symlink(filepath.Join(h.Dir, "disk", "mycelium"), h.Data); err != nil {
		t.Skip("this account cannot make links")
	}
	fails(t, h.Run("", "status"), "is a link to")
}

func TestASecondVaultIsMadeOnlyByInit(t *testing.T) {
	t.Parallel()
	h := keyStored(t)
	h.Must("init")
	client := h.With("MYCELIUM_DATA_DIR=") // it did not get the shell's setting
	fails(t, client.Run("", "stdio", "--init"), "belongs to the one at "+database(h))
	has(t, client.Must("init"), "Created a vault")
	client.Must("status")
}

func TestAFirstRunSaysThatItMadeTheVault(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	has(t, h.Run("", "status").Stderr, "created an empty vault at "+database(h))
	lacks(t, h.Run("", "status").Stderr, "created")
}

func TestRestoreNeverSealsUnderAnUnprovenKey(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.Must("call", "captureMessage", `{"content":"quince"}`)
	h.Must("backup", "old.backup")
	succeeds(t, h.Run(otherKey, "key", "rotate"))
	check(t, os.RemoveAll(h.Data))

	mistyped := h.With("USER_MASTER_KEY=d" + otherKey[1:])
	fails(t, mistyped.Run(harness.Key, "restore", "old.backup"), "may be mistyped")
	current := h.With("USER_MASTER_KEY=" + otherKey)
	succeeds(t, current.Run(harness.Key, "restore", "old.backup"))
	has(t, current.Must("search", "quince"), "quince")
}

func TestAKeyThatAnotherVaultNeedsIsNotReplaced(t *testing.T) {
	t.Parallel()
	h := keyStored(t)
	h.Must("init")
	h.Must("backup", "vault.backup")
	key, scratch := h.Must("key", "show"), filepath.Join(h.Dir, "scratch")
	asReleased(h)
	fails(t, h.Run(otherKey, "key", "restore", "--data-dir", scratch), database(h))
	h.Must("restore", "vault.backup", "--data-dir", scratch)
	fails(t, h.Run("", "key", "rotate", "--data-dir", scratch), database(h), "nothing was changed")
	fails(t, h.Run("", "key", "rotate"), scratch)

	check(t, os.Rename(h.Data, h.Data+"-away"))
	fails(t, h.Run("", "key", "rotate", "--data-dir", scratch), "is missing now")
	check(t, os.Rename(h.Data+"-away", h.Data))

	own := h.With("MYCELIUM_KEY_FILE="+filepath.Join(h.Dir, "own.key"), "MYCELIUM_DATA_DIR="+scratch)
	succeeds(t, own.Run(key, "key", "restore"))
	own.Must("key", "rotate")
	if h.Must("key", "show") != key {
		t.Error("the main vault's key changed")
	}
	check(t, os.RemoveAll(scratch))
	h.Must("check", "--db", "vault.backup") // a backup is no vault in use
	h.Must("key", "rotate")
}

func TestRotationSeesAServerWhoseLockFileWasDeleted(t *testing.T) {
	t.Parallel()
	h := keyInFile(t)
	client := h.Stdio()
	client.Call("captureMessage", args{"content": "quince"})
	if err := os.Remove(database(h) + "-lock"); err != nil {
		t.Skip("this system does not delete a file that is in use")
	}
	fails(t, h.Run("", "key", "rotate"), "another process has")
	client.Call("captureMessage", args{"content": "medlar"})
	has(t, h.Must("search", "medlar"), "medlar")
}
