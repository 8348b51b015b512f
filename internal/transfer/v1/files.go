package v1

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"mycelium/internal/memory"
)

const (
	mindMark      = "MIND"
	uploadMark    = "MYCB"
	uploadsFolder = "uploads"
	// growth bounds how much larger a file is than its content, after three rounds of base64.
	growth = 3
)

// readFile reads a plain file of at most limit bytes. Its errors leave out the name.
func readFile(files fs.FS, name string, limit int) ([]byte, error) {
	info, err := fs.Stat(files, name)
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		return nil, errors.New("is not a plain file")
	case info.Size() > int64(limit):
		return nil, errors.New("is too large")
	default:
		var data []byte
		if data, err = fs.ReadFile(files, name); err == nil {
			return data, nil
		}
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return nil, fmt.Errorf("cannot be read: %w", err)
}

// openFile returns the content of a file that may be a mark and an envelope.
func (k *keyring) openFile(data []byte, mark string) (plain []byte, sealed bool, err error) {
	rest, marked := bytes.CutPrefix(data, []byte(mark))
	if !marked || !bytes.HasPrefix(rest, envelopeStart) {
		return data, false, nil
	}
	plain, err = k.open(rest)
	return plain, true, err
}

// mindFolder returns the first folder that is where V1 keeps its mind files.
func (r *reader) mindFolder() *os.Root {
	places := []string{filepath.Join(r.dir, "mind", "mind"), filepath.Join(r.dir, "mind")}
	if r.AgentRoot != "" {
		places = slices.Insert(places, 1, filepath.Join(r.AgentRoot, "mind"))
	}
	for _, place := range places {
		if root, err := os.OpenRoot(place); err == nil {
			return root
		}
	}
	return nil
}

func (r *reader) mindFiles() error {
	root := r.mindFolder()
	if root == nil {
		r.sink.Note("no mind files were found; if V1 kept them elsewhere, set MYCELIUM_AGENT_ROOT as it was set for " +
			"V1 and import again")
		return nil
	}
	defer func() { _ = root.Close() }()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			r.sink.Lose("mind/"+asName(name), "cannot be listed")
		case name != "." && strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir
		case !entry.IsDir() && !strings.HasPrefix(entry.Name(), "."):
			return cmp.Or(r.mindFile(root.FS(), name), r.ctx.Err())
		}
		return nil
	})
}

func (r *reader) mindFile(files fs.FS, name string) error {
	place := "mind/" + asName(name)
	data, err := readFile(files, name, growth*memory.MaxText)
	if err == nil {
		data, _, err = r.ring.openFile(data, mindMark)
	}
	if err != nil {
		r.sink.Lose(place, err.Error())
		return nil
	}
	if !utf8.Valid(data) {
		r.sink.Skip(place, "is not UTF-8 text")
		return nil
	}
	m := &memory.MindFile{Name: asPath(name), Content: string(data), Updated: r.modified}
	if info, err := fs.Stat(files, name); err == nil {
		m.Updated = info.ModTime().Truncate(time.Millisecond)
	}
	if rest, isSnapshot := strings.CutPrefix(m.Name, memory.SnapshotFolder); isSnapshot {
		m.SnapshotOf = path.Dir(rest)
		// Copying a folder loses its files' times, but not their names.
		if day, err := time.ParseInLocation(time.DateOnly+".md", path.Base(rest), r.Zone); err == nil {
			m.Updated = day
		}
	}
	return r.sink.Put(place, m)
}

// upload is a row of the table of attachments.
type upload struct {
	memory.Attachment
	place, path, description string
	// What its message said of it.
	message   string
	marks     memory.Marks
	forgotten bool
}

func (r *reader) listUploads() error {
	return r.each("attachments", func(row *row) error {
		u := &upload{Attachment: memory.Attachment{ID: row.name("id")}, place: row.place()}
		if row.flag("forgotten_at") {
			return r.forget(u.Ref(), row)
		}
		u.Filename, u.Type, u.Created, u.path = row.name("file_name"), row.name("file_type"), row.time("created_at"),
			row.text("local_path")
		u.description = strings.TrimSpace(row.text("description") + "\n\n" + row.text("transcript"))
		row.sound() // the file itself may be whole
		r.uploads = append(r.uploads, u)
		r.uploadsOf["id:"+u.ID] = []*upload{u}
		if message := row.name("message_id"); message != "" {
			r.uploadsOf["message:"+message] = append(r.uploadsOf["message:"+message], u)
		}
		return nil
	})
}

// uploadsIn returns the uploads that a message names, or that name it.
func (r *reader) uploadsIn(message, attachment string) []*upload {
	return slices.Concat(r.uploadsOf["id:"+attachment], r.uploadsOf["message:"+message])
}

func (u *upload) announcement() string {
	return strings.TrimSpace(fmt.Sprintf("Uploaded %s (%s)\n\n%s", cmp.Or(u.Filename, "a file"),
		cmp.Or(u.Type, "unknown type"), u.description))
}

// attachments gives a message to each upload that has none, so that search finds it.
func (r *reader) attachments() error {
	for _, u := range r.uploads {
		var err error
		if u.forgotten {
			r.forgotten = append(r.forgotten, &memory.Tombstone{
				Kind: memory.KindAttachment, ID: u.ID, Time: r.modified,
			})
			continue
		}
		if u.message == "" {
			u.message = asName("upload-" + u.ID)
			err = r.sink.Put(u.place, &memory.Message{
				ID: u.message, Role: memory.RoleUser, Source: "upload", Time: u.Created, Content: u.announcement(),
				Marks: memory.Marks{Sensitive: u.marks.Sensitive},
			})
		}
		if err = cmp.Or(err, r.ctx.Err()); err == nil {
			err = r.attachment(u)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) attachment(u *upload) error {
	data, err := r.uploadedBytes(u.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		r.sink.Skip(u.place, "has no file in the folder "+uploadsFolder)
		return nil
	case err != nil:
		r.sink.Lose(u.place, "has a file that "+err.Error())
		return nil
	}
	u.Size = int64(len(data))
	a := u.Attachment
	a.Message, a.Copy = u.message, func(out io.Writer) error {
		_, err := out.Write(data)
		return err
	}
	return r.sink.Put(u.place, &a)
}

// uploadedBytes reads only within the folder of uploads, wherever stored points:
// it may be a path on the machine that the vault came from.
func (r *reader) uploadedBytes(stored string) ([]byte, error) {
	name := path.Clean("/" + strings.ReplaceAll(stored, `\`, "/"))
	if i := strings.LastIndex(name, "/"+uploadsFolder+"/"); i >= 0 {
		name = name[i+1+len(uploadsFolder):]
	}
	root, err := os.OpenRoot(filepath.Join(r.dir, uploadsFolder))
	if err != nil {
		return nil, fs.ErrNotExist
	}
	defer func() { _ = root.Close() }()
	if name == "/" {
		return nil, fs.ErrNotExist
	}
	data, err := readFile(root.FS(), name[1:], growth*memory.MaxAttachment)
	if err != nil {
		return nil, err
	}
	data, sealed, err := r.ring.openFile(data, uploadMark)
	if !sealed || err != nil {
		return data, err
	}
	if data, err = base64.StdEncoding.AppendDecode(nil, data); err != nil {
		return nil, errBroken
	}
	return data, nil
}
