package sealedfs

import (
	"crypto/cipher"
	"os"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/util/vfsutil"
	"github.com/ncruces/go-sqlite3/vfs"
)

// alias is the only database name that a sealedVFS accepts. It stands for the
// real path, which therefore never has to survive being part of a URI.
const alias = "sealed-database"

var vfsCount atomic.Int64

func newVFSName() string { return "sealed-" + strconv.FormatInt(vfsCount.Add(1), 10) }

// sealedVFS serves one database and its side files, over the VFS it embeds.
type sealedVFS struct {
	vfs.VFS
	name   string // in the driver's registry
	path   string // absolute, with no symbolic links
	header *header
	aead   cipher.AEAD

	mu    sync.Mutex
	users int // the owner and each open database; at 0 the VFS is unregistered
}

// register makes a VFS known to SQLite. The caller must release it.
func register(base vfs.VFS, path string, h *header, aead cipher.AEAD) *sealedVFS {
	name := newVFSName()
	v := &sealedVFS{VFS: base, name: name, path: path, header: h, aead: aead, users: 1}
	vfs.Register(name, v)
	return v
}

// retain adds a user, unless the last one has gone.
func (v *sealedVFS) retain() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.users == 0 {
		return false
	}
	v.users++
	return true
}

func (v *sealedVFS) release() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.users--; v.users == 0 {
		vfs.Unregister(v.name)
	}
}

// uri names the database to SQLite, which may not create it.
func (v *sealedVFS) uri() string { return "file:" + alias + "?mode=rw&vfs=" + v.name }

// FullPathname refuses other databases, as named by ATTACH or VACUUM INTO.
func (v *sealedVFS) FullPathname(name string) (string, error) {
	if name != alias {
		return "", sqlite3.CANTOPEN
	}
	return v.path, nil
}

// Open keeps the embedded VFS from opening anything unsealed. The driver calls
// OpenFilename instead.
func (v *sealedVFS) Open(string, vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	return nil, 0, sqlite3.CANTOPEN
}

func (v *sealedVFS) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	var wrap func(vfs.File) (vfs.File, error)
	switch {
	case name == nil:
		wrap = wrapTemp
	case flags&vfs.OPEN_MAIN_DB != 0:
		wrap = v.wrapDatabase
	case flags&vfs.OPEN_WAL != 0:
		// SQLite holds a shared lock here, so nobody deletes either file
		// before the driver opens it.
		createPrivate(name.String())
		createPrivate(v.path + "-shm")
		wrap = v.wrapWAL
	case flags&vfs.OPEN_MAIN_JOURNAL != 0:
		if flags&vfs.OPEN_CREATE != 0 {
			createPrivate(name.String())
		}
		wrap = v.wrapJournal
	default:
		return nil, flags, sqlite3.CANTOPEN
	}
	base, flags, err := vfsutil.WrapOpenFilename(v.VFS, name, flags)
	if err != nil {
		return nil, flags, err
	}
	file, err := wrap(base)
	if err != nil {
		_ = base.Close()
	}
	return file, flags, err
}

// wrapDatabase checks that the file is still the one that was unlocked. Under
// another file's key, SQLite would take its WAL for garbage and discard it.
func (v *sealedVFS) wrapDatabase(base vfs.File) (vfs.File, error) {
	b, err := readHead(base)
	if err != nil {
		return nil, err
	}
	switch h := b.intact(); {
	case h == nil:
		return nil, errSeal
	case *h != *v.header:
		return nil, sqlite3.IOERR_BADKEY
	case !v.retain():
		return nil, sqlite3.CANTOPEN
	}
	return &databaseFile{File: base, sealer: sealer{aead: v.aead}, release: v.release}, nil
}

func (v *sealedVFS) wrapWAL(base vfs.File) (vfs.File, error) {
	return &walFile{File: base, database: v.path, sealer: sealer{aead: v.aead}}, nil
}

func (v *sealedVFS) wrapJournal(base vfs.File) (vfs.File, error) {
	return journalFile{newBlockFile(base, v.aead, kindJournal, journalBlockSize)}, nil
}

func wrapTemp(base vfs.File) (vfs.File, error) {
	aead, err := newTempAEAD()
	if err != nil {
		return nil, err
	}
	return newBlockFile(base, aead, kindTemp, pageSize), nil
}

// createPrivate creates a missing file before the driver does, which would
// let everyone read it. Any failure that matters recurs when the driver opens
// the file.
func createPrivate(path string) {
	if f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode); err == nil {
		_ = f.Close()
	}
}

// characteristics returns what stays true of a device once records are sealed.
func characteristics(base vfs.File) vfs.DeviceCharacteristic {
	return vfs.IOCAP_POWERSAFE_OVERWRITE | base.DeviceCharacteristics()&vfs.IOCAP_UNDELETABLE_WHEN_OPEN
}
