package keys

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"mycelium/internal/memory"
)

func write(t *testing.T, path, text string, mode fs.FileMode) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), mode))
	must(t, os.Chmod(path, mode))
}

func content(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func needUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes and links")
	}
}

func TestProvisionWithoutKeychainUsesFile(t *testing.T) {
	o := scratch(t, headless())
	_, err := Load(t.Context(), o)
	wantNoKey(t, err)
	_, err = os.Stat(o.KeyDir)
	equal(t, os.IsNotExist(err), true)

	r, err := Provision(t.Context(), o)
	must(t, err)
	equal(t, r.New, true)
	equal(t, len(r.Warnings), 1)
	equal(t, content(t, o.file().path), r.Key.Hex()+"\n")

	o.Keychain = holding() // one that appears later changes nothing
	again, err := Provision(t.Context(), o)
	must(t, err)
	equal(t, again.New, false)
	wantLoads(t, o, r.Key, SourceFile)
}

func TestRacingProcessesShareOneFile(t *testing.T) {
	root := t.TempDir()
	key := raceProcesses(t, root, "headless")
	equal(t, content(t, optionsIn(root).file().path), key+"\n")
}

func TestCreateYieldsToExistingFile(t *testing.T) {
	f := scratch(t, headless()).file()
	write(t, f.path, masterHex, 0o600)
	r, err := f.create(Generate())
	must(t, err)
	equal(t, r.Key, master)
	equal(t, r.New, false)
}

func TestProvisionKeepsDamagedFile(t *testing.T) {
	for _, text := range []string{"", masterHex[:63], strings.Repeat(masterHex, 100)} {
		o := scratch(t, holding())
		write(t, o.file().path, text, 0o600)
		_, err := Provision(t.Context(), o)
		wantFailure(t, err, memory.BadKey, o.file().path)
		equal(t, content(t, o.file().path), text)
	}
}

func TestKeyFileFromPowerShell(t *testing.T) {
	o := scratch(t, headless())
	write(t, o.file().path, "\xff\xfe"+strings.Join(strings.Split(masterHex+"\r\n", ""), "\x00")+"\x00", 0o600)
	wantLoads(t, o, master, SourceFile)
}

func TestBrokenLinkIsNotAMissingKey(t *testing.T) {
	needUnix(t)
	o := scratch(t, holding())
	must(t, os.Symlink(filepath.Join(t.TempDir(), "unmounted"), o.KeyDir))
	_, err := Provision(t.Context(), o)
	wantFailure(t, err, memory.Unavailable, "mounted")
}

func TestExposedFileIsRefusedUntilRestored(t *testing.T) {
	needUnix(t)
	for _, mode := range []fs.FileMode{0o640, 0o604, 0o620} {
		o := scratch(t, headless())
		write(t, o.file().path, masterHex, mode)
		_, err := Provision(t.Context(), o)
		wantFailure(t, err, memory.BadKey, "chmod 600")
		r, err := Restore(t.Context(), o, master)
		must(t, err)
		equal(t, len(r.Warnings), 0)
		wantLoads(t, o, master, SourceFile)
	}
}

func TestFileInsideDataFolderIsRefused(t *testing.T) {
	o := scratch(t, headless())
	o.KeyFile = filepath.Join(o.DataDir, "sub", "key")
	_, err := Provision(t.Context(), o)
	wantFailure(t, err, memory.BadKey, "inside the data folder")
	write(t, o.KeyFile, masterHex, 0o600)
	_, err = Load(t.Context(), o)
	wantFailure(t, err, memory.BadKey, "inside the data folder")
}

func TestSystemdCredential(t *testing.T) {
	needUnix(t)
	o := scratch(t, headless())
	o.CredentialsDir = t.TempDir()
	path := filepath.Join(o.CredentialsDir, credentialName)
	write(t, path, masterHex, 0o440)
	wantLoads(t, o, master, SourceFile)
	_, err := Restore(t.Context(), o, Generate())
	wantFailure(t, err, memory.Invalid, "LoadCredential")

	must(t, os.Chmod(path, 0o444))
	_, err = Load(t.Context(), o)
	wantFailure(t, err, memory.BadKey, "other users")
}

func TestRestoreSetsOtherFilesAside(t *testing.T) {
	o := scratch(t, headless())
	earlier := []Key{Generate(), Generate()}
	for _, k := range append(earlier, master, master) {
		r, err := Restore(t.Context(), o, k)
		must(t, err)
		equal(t, r.New, false)
		wantLoads(t, o, k, SourceFile)
	}
	aside, err := filepath.Glob(o.file().path + ".replaced-*")
	must(t, err)
	equal(t, len(aside), len(earlier))
	var kept string
	for _, path := range aside {
		kept += content(t, path)
	}
	for _, k := range earlier {
		equal(t, strings.Contains(kept, k.Hex()), true)
	}
}
