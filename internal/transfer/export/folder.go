package export

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// syncsAtOnce is how many files may be on their way to the disk.
const syncsAtOnce = 32

var folders = []string{documentsFolder, revisionsFolder, mindFolder, attachmentsFolder}

// lineFiles returns the names of the JSON Lines files.
func lineFiles() []string {
	names := []string{accessFile}
	for _, s := range vault.Sections() {
		if name := fileOf(s); name != healthFile {
			names = append(names, name)
		}
	}
	return names
}

// Writer writes an export. Every file is made through an [os.Root], so none can
// land outside the folder. End with [Writer.Finish] or [Writer.Discard].
type Writer struct {
	root     *os.Root
	madeDir  bool
	manifest manifest
	names    *names
	lines    map[string]*lineFile
	days     []memory.HealthDay
	syncs    errgroup.Group
}

type lineFile struct {
	file    *os.File
	buffer  *bufio.Writer
	encoder *jsontext.Encoder
}

// Create begins an export in dir, which must be missing or empty.
func Create(dir string, now time.Time) (*Writer, error) {
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return nil, memory.Errorf(memory.Invalid, "%s is not empty, and an export never overwrites: "+
			"name a new folder, such as %s", dir, filepath.Join(dir, "mycelium-"+now.Format(time.DateOnly)))
	}
	w := &Writer{
		madeDir: errors.Is(err, fs.ErrNotExist), names: newNames(), lines: map[string]*lineFile{},
		manifest: manifest{Version: version, Created: now, Records: map[string]int{}},
	}
	w.syncs.SetLimit(syncsAtOnce)
	if err = fsutil.PrivateDir(dir); err == nil {
		w.root, err = os.OpenRoot(dir)
	}
	if err != nil {
		return nil, refused(err)
	}
	// The manifest comes first, so that what a kill leaves is known to be unfinished.
	if err := fsutil.WriteNew(filepath.Join(dir, Manifest), w.manifest.text()); err != nil {
		return nil, errors.Join(refused(err), w.root.Close())
	}
	for _, name := range folders {
		err = cmp.Or(err, w.root.Mkdir(name, 0o700))
	}
	for _, name := range lineFiles() {
		err = cmp.Or(err, w.openLines(name))
	}
	if err != nil {
		w.Discard()
		return nil, refused(err)
	}
	return w, nil
}

func (m manifest) text() []byte {
	text, _ := json.Marshal(m, jsonOptions, jsontext.WithIndent("  ")) // numbers and a time always encode
	return append(text, '\n')
}

// refused words a failure of the file system, without the path: that may be a document's.
func refused(err error) error {
	if _, ours := errors.AsType[*memory.Error](err); ours || err == nil {
		return err
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return memory.Errorf(memory.Unavailable,
		"cannot write the export (%v): check the folder's permissions and its disk's free space, or name another", err)
}

func (w *Writer) create(name string) (*os.File, error) {
	if err := w.root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return nil, err
	}
	return w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// finishFile syncs and closes a file, in the background.
func (w *Writer) finishFile(file *os.File) {
	w.syncs.Go(func() error { return errors.Join(file.Sync(), file.Close()) })
}

func (w *Writer) openLines(name string) error {
	file, err := w.create(name)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriterSize(file, 64<<10)
	encoder := jsontext.NewEncoder(buffer, jsonOptions)
	w.lines[name], w.manifest.Records[name] = &lineFile{file, buffer, encoder}, 0
	return nil
}

func (w *Writer) line(name string, value any) error {
	w.manifest.Records[name]++
	return refused(json.MarshalEncode(w.lines[name].encoder, value))
}

// Put writes one record.
func (w *Writer) Put(record memory.Record) error {
	if day, ok := record.(*memory.HealthDay); ok {
		w.days = append(w.days, *day)
		return nil
	}
	value := lineOf(record)
	if l, ok := value.(line); ok {
		if err := l.write(w); err != nil {
			return err
		}
	}
	return w.line(vault.SectionOf(record).Plural+".jsonl", value)
}

// Access writes an entry of the access log.
func (w *Writer) Access(entry any) error { return w.line(accessFile, entry) }

// store writes a file with what fill gives.
func (w *Writer) store(name string, fill func(io.Writer) error) (stored, error) {
	file, err := w.create(name)
	if err != nil {
		return stored{}, refused(err)
	}
	defer w.finishFile(file)
	hash := sha256.New()
	if err := fill(io.MultiWriter(file, hash)); err != nil {
		return stored{}, refused(err)
	}
	size, err := file.Seek(0, io.SeekCurrent)
	return stored{name, size, hex.EncodeToString(hash.Sum(nil))}, refused(err)
}

func (w *Writer) storeText(name, text string) (stored, error) {
	return w.store(name, func(out io.Writer) error {
		_, err := io.Copy(out, strings.NewReader(text))
		return err
	})
}

func (w *Writer) closeFiles() (err error) {
	for name, lines := range w.lines {
		err = cmp.Or(err, lines.buffer.Flush())
		w.finishFile(lines.file)
		delete(w.lines, name)
	}
	return cmp.Or(err, w.syncs.Wait())
}

// Finish makes the export durable, and marks it as complete or not. After a
// failure, call [Writer.Discard].
func (w *Writer) Finish(complete bool) error {
	w.manifest.Complete, w.manifest.Records[healthFile] = complete, len(w.days)
	_, err := w.store(healthFile, func(out io.Writer) error { return writeHealth(out, w.days) })
	if err = cmp.Or(err, w.closeFiles()); err != nil {
		return refused(err)
	}
	err = fs.WalkDir(w.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return fsutil.SyncDir(filepath.Join(w.root.Name(), name))
	})
	if err == nil {
		err = fsutil.WriteFile(filepath.Join(w.root.Name(), Manifest), w.manifest.text())
	}
	if err != nil {
		return refused(err)
	}
	return w.root.Close()
}

// Discard removes what was written, as far as it can. The manifest goes last.
func (w *Writer) Discard() {
	_ = w.closeFiles()
	for _, names := range [][]string{folders, lineFiles(), {healthFile, Manifest}} {
		for _, name := range names {
			_ = w.root.RemoveAll(name)
		}
	}
	_ = w.root.Close()
	if w.madeDir {
		_ = os.Remove(w.root.Name())
	}
}
