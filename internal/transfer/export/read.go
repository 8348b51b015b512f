package export

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

const (
	// maxLine has room for a message's three texts, each escaped sixfold.
	maxLine     = 20 * memory.MaxText
	maxManifest = 1 << 20
	// maxTombstoneKeys bounds the hashing that each later import must do.
	maxTombstoneKeys = 256
)

type reader struct {
	ctx      context.Context
	files    fs.FS
	sink     memory.RecordSink
	manifest manifest
	keys     int
	owner    map[string]bool // the owner's names, set only for version 1
	met      int64
	progress func(met int64)
}

// Read hands sink the records of the export in files, which must not lead out of
// its folder: see [os.Root.FS]. What is damaged is reported, and the rest read.
// progress is told how many records have been met.
func Read(ctx context.Context, files fs.FS, sink memory.RecordSink, progress func(done, total int64)) error {
	r := &reader{ctx: ctx, files: files, sink: sink}
	if err := r.readManifest(); err != nil {
		return err
	}
	if !r.manifest.Complete {
		sink.Lose(Manifest, "says that the export was never finished")
	}
	if r.manifest.Version == 1 {
		if err := r.findOwner(); err != nil {
			return err
		}
	}
	total := -int64(r.manifest.Records[accessFile])
	for _, n := range r.manifest.Records {
		total += int64(n)
	}
	r.progress = func(met int64) { progress(met, max(met, total)) }
	for _, section := range vault.Sections() {
		read := r.lines(section)
		if fileOf(section) == healthFile {
			read = r.health
		}
		if err := r.readFile(fileOf(section), read); err != nil {
			return err
		}
	}
	return nil
}

// withoutMark undoes what an editor may have done: a byte order mark, or UTF-16.
func withoutMark(in io.Reader) io.Reader {
	return transform.NewReader(in, unicode.BOMOverride(transform.Nop))
}

func (r *reader) readManifest() error {
	file, _, err := r.open(Manifest)
	if err == nil {
		defer func() { _ = file.Close() }()
		err = json.UnmarshalRead(io.LimitReader(withoutMark(file), maxManifest), &r.manifest, jsonOptions)
	}
	switch {
	case r.manifest.Version > version:
		return memory.Errorf(memory.Unsupported, "the export has format %d, from a newer Mycelium; "+
			"this one reads up to format %d. Upgrade Mycelium and import it again", r.manifest.Version, version)
	case err != nil || r.manifest.Version < 1:
		return memory.Errorf(memory.Damaged,
			`the export's %s cannot be read: copy it again, or replace its content with {"myceliumExport":%d,"complete":true}`, Manifest, version)
	}
	return nil
}

// open opens a plain file: anything else might never end.
func (r *reader) open(name string) (fs.File, int64, error) {
	info, err := fs.Stat(r.files, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, 0, errMissing
	case err != nil:
		return nil, 0, errors.New("is outside the export, or cannot be reached")
	case !info.Mode().IsRegular():
		return nil, 0, errors.New("is not a plain file")
	}
	file, err := r.files.Open(name)
	if err != nil {
		return nil, 0, unreadable(err)
	}
	return file, info.Size(), nil
}

var errMissing = errors.New("is missing")

// unreadable leaves out the path, which may be a document's.
func unreadable(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("cannot be read: %w", err)
}

func (r *reader) readFile(name string, read func(io.Reader) (int, error)) error {
	want := r.manifest.Records[name]
	file, _, err := r.open(name)
	if err != nil {
		if want > 0 || !errors.Is(err, errMissing) {
			r.sink.Lose(name, err.Error())
		}
		return nil
	}
	defer func() { _ = file.Close() }()
	met, err := read(withoutMark(file))
	if err == nil && met < want {
		r.sink.Lose(name, fmt.Sprintf("holds %d of the %d records that were exported", met, want))
	}
	return err
}

func placeOf(file string, number int) string { return fmt.Sprintf("%s line %d", file, number) }

func (r *reader) loseUnlessEOF(place string, err error) {
	if err != nil && !errors.Is(err, io.EOF) {
		r.sink.Lose(place, unreadable(err).Error())
	}
}

// put hands on a record unless it has a fault. Since an export holds only sound
// records, every fault is damage.
func (r *reader) put(place string, record memory.Record, fault error) error {
	r.met++
	r.progress(r.met)
	if fault == nil {
		fault = record.Check()
	}
	if fault != nil {
		r.sink.Lose(place, "cannot be used: "+fault.Error())
		return nil
	}
	if m, ok := record.(*memory.Message); ok {
		r.upgrade(m)
	}
	return r.sink.Put(place, record)
}

// lines returns a reader of JSON Lines, which says how many records it met.
func (r *reader) lines(section vault.Section) func(io.Reader) (int, error) {
	name := fileOf(section)
	return func(in io.Reader) (met int, err error) {
		scanner := bufio.NewScanner(in)
		scanner.Buffer(make([]byte, 64<<10), maxLine)
		number := 1
		for ; r.ctx.Err() == nil && scanner.Scan(); number++ {
			text := bytes.TrimSpace(scanner.Bytes())
			if len(text) == 0 {
				continue
			}
			met++
			record := section.New()
			if err := r.put(placeOf(name, number), record, r.decode(text, record)); err != nil {
				return met, err
			}
		}
		if errors.Is(scanner.Err(), bufio.ErrTooLong) {
			r.sink.Lose(placeOf(name, number), "is over the limit of "+memory.Size(maxLine)+" for one line")
		} else {
			r.loseUnlessEOF(placeOf(name, number), scanner.Err())
		}
		return met, r.ctx.Err()
	}
}

// decode fills record from a line. Its errors hold none of the line's text.
func (r *reader) decode(text []byte, record memory.Record) error {
	if !utf8.Valid(text) {
		return errors.New("it is not UTF-8")
	}
	value := lineOf(record)
	err := json.Unmarshal(text, value, jsonOptions)
	if ours, ok := errors.AsType[*memory.Error](err); ok {
		return ours
	} else if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%s has the wrong type", cmp.Or(wrong.JSONPointer.LastToken(), "the line"))
	} else if err != nil {
		return errors.New("it is cut short, or is not one JSON object")
	}
	if t, ok := record.(*memory.Tombstone); ok && t.Key != nil {
		if r.keys++; r.keys > maxTombstoneKeys {
			return fmt.Errorf("an export holds at most %d keys", maxTombstoneKeys)
		}
	}
	if l, ok := value.(line); ok {
		return l.read(r)
	}
	return nil
}

// copy writes out a file of at most limit bytes, and checks it against its hash.
func (r *reader) copy(out io.Writer, c stored, limit int) (size int64, err error) {
	file, size, err := r.open(c.File)
	if err != nil {
		return 0, fmt.Errorf("its file %w", err)
	}
	defer func() { _ = file.Close() }()
	if size > int64(limit) {
		return 0, fmt.Errorf("its file is over the limit of %s", memory.Size(limit))
	}
	hash := sha256.New()
	if size, err = io.Copy(io.MultiWriter(out, hash), io.LimitReader(file, size)); err != nil {
		return 0, fmt.Errorf("its file %w", unreadable(err))
	}
	if c.SHA256 != "" && !strings.EqualFold(c.SHA256, hex.EncodeToString(hash.Sum(nil))) {
		return 0, errors.New("its file is cut short or changed; if you edited it, remove sha256 from this line")
	}
	return size, nil
}

func (r *reader) text(c stored) (string, error) {
	var text strings.Builder
	_, err := r.copy(&text, c, memory.MaxText)
	if err == nil && c.SHA256 == "" && !utf8.ValidString(text.String()) {
		err = errors.New("its file is not UTF-8")
	}
	return text.String(), err
}
