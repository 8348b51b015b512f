package keys

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

// DefaultFile is the name of the key file in [Options.KeyDir].
const DefaultFile = "recovery.key"

const (
	credentialName = "mycelium-key"
	maxFileSize    = 4096
	asideMark      = ".replaced-"
)

// keyFile is the file source.
type keyFile struct {
	path       string // "" if there is no home folder
	dataDir    string
	credential bool // systemd supplies it
}

func (o Options) file() keyFile {
	f := keyFile{path: o.KeyFile, dataDir: o.DataDir}
	if f.path == "" && o.CredentialsDir != "" {
		if c := (keyFile{path: filepath.Join(o.CredentialsDir, credentialName)}); c.exists() {
			f.path = c.path
		}
	}
	if f.path == "" && o.KeyDir != "" {
		f.path = filepath.Join(o.KeyDir, DefaultFile)
	}
	f.credential = o.CredentialsDir != "" && fsutil.Within(o.CredentialsDir, f.path)
	return f
}

func (f keyFile) where() string {
	if f.path == "" {
		return "a key file"
	}
	return "the file " + f.path
}

// exists is false only when there is certainly nothing there. A broken link,
// to the file or to its folder, may lead to a key on a disk that is not mounted.
func (f keyFile) exists() bool {
	if f.path == "" {
		return false
	}
	if _, err := os.Lstat(f.path); !errors.Is(err, fs.ErrNotExist) {
		return true
	}
	_, linkErr := os.Lstat(filepath.Dir(f.path))
	_, targetErr := os.Stat(filepath.Dir(f.path))
	return linkErr == nil && targetErr != nil
}

func (f keyFile) load() (Result, error) {
	if !f.exists() {
		return Result{}, noKey(f.where())
	}
	if err := f.checkPlace(); err != nil {
		return Result{}, err
	}
	text, mode, err := f.read()
	if err != nil {
		return Result{}, err
	}
	if f.exposed(mode) {
		return Result{}, memory.Errorf(memory.BadKey,
			"other users have access to the key file %s (mode %04o): run `chmod 600` on it", f.path, mode)
	}
	k, err := parse(text, "the key in "+f.path)
	return Result{Key: k, Source: SourceFile, Where: f.where()}, err
}

func (f keyFile) read() (text string, mode fs.FileMode, err error) {
	// Look before opening, since a pipe would block.
	info, err := os.Stat(f.path)
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileSize) {
		return "", 0, memory.Errorf(memory.BadKey,
			"%s is not a key file: set MYCELIUM_KEY_FILE to a plain file that holds only the key", f.path)
	}
	var data []byte
	if err == nil {
		data, err = os.ReadFile(f.path)
	}
	if err != nil {
		return "", 0, memory.Errorf(memory.Unavailable,
			"cannot read the key file (%v): check its owner, and that its disk is mounted", err)
	}
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // PowerShell's > writes UTF-16
	return string(data), info.Mode().Perm(), nil
}

func (f keyFile) exposed(mode fs.FileMode) bool {
	if f.credential {
		// systemd grants the service's user access by an ACL, whose mask shows
		// as the group's read bit.
		mode &^= 0o040
	}
	return runtime.GOOS != "windows" && mode&0o077 != 0
}

func (f keyFile) checkPlace() error {
	if f.dataDir != "" && fsutil.Within(f.dataDir, f.path) {
		return memory.Errorf(memory.BadKey,
			"the key file %s is inside the data folder %s, so a copy of the vault would carry its key: "+
				"keep it elsewhere, and set MYCELIUM_KEY_FILE to that path", f.path, f.dataDir)
	}
	return nil
}

func (f keyFile) checkWritable() error {
	switch {
	case f.path == "":
		return memory.Errorf(memory.Invalid,
			"this account has no home folder to keep a key in: set MYCELIUM_KEY_FILE or HOME")
	case f.credential:
		return memory.Errorf(memory.Invalid,
			"%s is a systemd credential, which Mycelium cannot write: "+
				"put the key in the file that the unit's LoadCredential names", f.path)
	}
	return f.checkPlace()
}

// create stores k unless the file exists, and returns the key the file holds.
func (f keyFile) create(k Key) (Result, error) {
	if err := f.checkWritable(); err != nil {
		return Result{}, err
	}
	err := fsutil.PrivateDir(filepath.Dir(f.path))
	if err == nil {
		err = fsutil.WriteNew(f.path, []byte(k.Hex()+"\n"))
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return Result{}, f.writeFailed(err)
	}
	r, err := f.load()
	r.New = err == nil && r.Key == k
	return r, err
}

func (f keyFile) restore(k Key) (Result, error) {
	if r, err := f.load(); err == nil && r.Key == k {
		return r, nil
	}
	if err := f.checkWritable(); err != nil {
		return Result{}, err
	}
	var aside string
	if f.exists() {
		text, _, err := f.read()
		if err != nil {
			return Result{}, err
		}
		if k.matches(text) { // so only its mode is wrong
			err = os.Chmod(f.path, 0o600)
		} else {
			// A rename cannot lose a key, even one written since the read.
			aside = f.path + asideSuffix()
			err = os.Rename(f.path, aside)
		}
		if err != nil {
			return Result{}, f.writeFailed(err)
		}
	}
	r, err := f.create(k)
	if err == nil && r.Key != k {
		err = memory.Errorf(memory.Busy,
			"another process has just stored a different key in %s: run this again", f.path)
	}
	if err != nil && aside != "" {
		err = memory.Errorf(memory.CodeOf(err), "%v; the earlier key file is now %s", err, aside)
	}
	if err != nil {
		return Result{}, err
	}
	r.New = false
	if aside != "" {
		r.Warnings = append(r.Warnings, asideWarning(f.where(), aside))
	}
	return r, nil
}

func (f keyFile) writeFailed(err error) error {
	return memory.Errorf(memory.Unavailable,
		"cannot write the key file %s (%v): make its folder writable, or set MYCELIUM_KEY_FILE to another path",
		f.path, err)
}

// asideSuffix returns a name ending that no other displaced key has.
func asideSuffix() string {
	return asideMark + time.Now().UTC().Format("20060102") + "-" + strings.ToLower(rand.Text()[:10])
}

func asideWarning(where, aside string) string {
	return fmt.Sprintf("%s held something else, now kept as %s: keep it while any vault or backup may need it",
		where, aside)
}
