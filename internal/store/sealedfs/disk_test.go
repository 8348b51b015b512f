package sealedfs

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/ncruces/go-sqlite3/util/vfsutil"
	"github.com/ncruces/go-sqlite3/vfs"
)

// disk lies beneath the seal, over real files. It remembers which changes a
// power cut could undo, and lets a test watch or fail each call. It serves one
// goroutine.
type disk struct {
	vfs.VFS
	images map[string]*image
	// before runs ahead of each call, which fails if it returns an error.
	before func(call diskCall) error
}

type diskCall struct {
	op    string // read, write, truncate or sync
	flags vfs.OpenFlag
	off   int64
	data  []byte
}

// image is a named file's synced content and the changes since.
type image struct {
	synced   []byte
	unsynced []diskCall
}

// onDisk opens the vault at path over a new disk.
func onDisk(t testing.TB, path string) (*File, *disk) {
	t.Helper()
	d := &disk{VFS: vfs.Find("os"), images: map[string]*image{}, before: func(diskCall) error { return nil }}
	f, err := openOver(d, path, testKeys, true)
	check(t, err)
	t.Cleanup(func() { check(t, f.Close()) })
	return f, d
}

func (d *disk) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	f, flags, err := vfsutil.WrapOpenFilename(d.VFS, name, flags)
	if err != nil {
		return nil, flags, err
	}
	if name != nil && d.images[name.String()] == nil {
		content, err := os.ReadFile(name.String())
		if err != nil {
			return nil, flags, err
		}
		d.images[name.String()] = &image{synced: content}
	}
	return &diskFile{File: f, disk: d, flags: flags, image: d.images[name.String()]}, flags, nil
}

func (d *disk) Delete(name string, syncDir bool) error {
	delete(d.images, name)
	return d.VFS.Delete(name, syncDir)
}

// cutPower writes what might survive of the vault at from to the path to. Each
// unsynced change is dropped, kept, or torn: kept in part, with noise in place
// of some of its sectors.
func (d *disk) cutPower(t testing.TB, rng *rand.Rand, from, to string) {
	t.Helper()
	for _, suffix := range []string{"", "-wal", "-journal"} {
		im := d.images[from+suffix]
		if im == nil {
			continue
		}
		content, losing := slices.Clone(im.synced), rng.Float64()
		for _, call := range im.unsynced {
			switch {
			case rng.Float64() > losing:
				content = apply(content, call)
			case call.op == "write" && rng.IntN(2) == 0:
				call.data = slices.Clone(call.data[:1+rng.IntN(len(call.data))])
				noise := call.data[rng.IntN(len(call.data)):]
				for i := range min(len(noise), 512) {
					noise[i] = byte(rng.Uint32())
				}
				content = apply(content, call)
			}
		}
		write(t, to+suffix, content)
	}
}

func apply(content []byte, call diskCall) []byte {
	end := int(call.off) + len(call.data)
	content = append(content, make([]byte, max(end-len(content), 0))...)
	if call.op == "truncate" {
		return content[:end]
	}
	copy(content[call.off:], call.data)
	return content
}

type diskFile struct {
	vfs.File
	disk  *disk
	flags vfs.OpenFlag
	image *image // nil for a temp file
}

func (f *diskFile) change(call diskCall) error {
	err := f.disk.before(call)
	if err == nil && f.image != nil {
		f.image.unsynced = append(f.image.unsynced, call)
	}
	return err
}

func (f *diskFile) ReadAt(p []byte, off int64) (int, error) {
	if err := f.disk.before(diskCall{op: "read", flags: f.flags, off: off}); err != nil {
		return 0, err
	}
	return f.File.ReadAt(p, off)
}

func (f *diskFile) WriteAt(p []byte, off int64) (int, error) {
	if err := f.change(diskCall{"write", f.flags, off, slices.Clone(p)}); err != nil {
		return 0, err
	}
	return f.File.WriteAt(p, off)
}

func (f *diskFile) Truncate(size int64) error {
	if err := f.change(diskCall{op: "truncate", flags: f.flags, off: size}); err != nil {
		return err
	}
	return f.File.Truncate(size)
}

func (f *diskFile) Sync(vfs.SyncFlag) error {
	if err := f.disk.before(diskCall{op: "sync", flags: f.flags}); err != nil || f.image == nil {
		return err
	}
	for _, call := range f.image.unsynced {
		f.image.synced = apply(f.image.synced, call)
	}
	f.image.unsynced = nil
	return nil
}

// DeviceCharacteristics claims what the seal must hide, and not what it must add.
func (f *diskFile) DeviceCharacteristics() vfs.DeviceCharacteristic {
	return vfs.IOCAP_BATCH_ATOMIC | vfs.IOCAP_SUBPAGE_READ
}

func (f *diskFile) SharedMemory() vfs.SharedMemory { return vfsutil.WrapSharedMemory(f.File) }
