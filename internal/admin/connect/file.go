package connect

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

type object = map[string]any

// syntax is a config language.
type syntax interface {
	decode(text []byte) (object, error)
	// rewrite edits text, which decodes to have, as little as it can so that it decodes to want.
	rewrite(text []byte, have, want object) ([]byte, error)
}

const (
	byteOrderMark = "\uFEFF"
	editByHand    = "Edit it by hand; --print shows what to add"
)

// file is a config file as it was read.
type file struct {
	syntax
	stored []byte // nil if there is no file
	value  object
}

func (c Client) syntaxOf(path string) syntax {
	if filepath.Ext(path) == ".toml" {
		return tomlSyntax{[]string{c.servers, serverName}}
	}
	return jsonSyntax{}
}

func (c Client) open(path string) (f file, err error) {
	f.syntax = c.syntaxOf(path)
	if f.stored, err = os.ReadFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return f, memory.Errorf(memory.Unavailable, "cannot read the config of %s: %v", c.Title, err)
	}
	if f.value, err = f.decode(f.text()); err != nil {
		return f, memory.Errorf(memory.Invalid,
			"%s cannot be understood, and was left as it is: %v. Fix it, and try again", path, err)
	}
	return f, nil
}

func (f file) text() []byte { return bytes.TrimPrefix(f.stored, []byte(byteOrderMark)) }

// changed applies change to the file's settings, and returns the new content. It fails unless that content reads
// back as exactly the changed settings.
func (f file) changed(change func(object) error) ([]byte, error) {
	want, _ := f.decode(f.text()) // a copy of f.value
	if err := change(want); err != nil || reflect.DeepEqual(want, f.value) {
		return f.stored, err
	}
	text, err := f.rewrite(f.text(), f.value, want)
	if err != nil {
		return nil, err
	}
	if n := bytes.Count(f.stored, []byte("\r\n")); n > 0 && n == bytes.Count(f.stored, []byte("\n")) {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\n"), []byte("\r\n"))
	}
	if got, err := f.decode(text); err != nil || !sameSettings(got, want) {
		return nil, errors.New("its layout cannot be edited safely")
	}
	if bytes.HasPrefix(f.stored, []byte(byteOrderMark)) {
		text = append([]byte(byteOrderMark), text...)
	}
	return text, nil
}

// sameSettings treats an empty section as a missing one, because TOML may keep the heading of an emptied table.
func sameSettings(got, want object) bool {
	for key := range got {
		if want[key] == nil {
			dropIfEmpty(got, key)
		}
	}
	return reflect.DeepEqual(got, want)
}

// Change reports an edit.
type Change struct {
	Changed bool
	Backup  string // a copy of the file as it was; "" if it is new or unchanged
}

func (c Client) edit(path string, change func(object) error) (Change, error) {
	f, err := c.open(path)
	if err != nil {
		return Change{}, err
	}
	text, err := f.changed(change)
	if err != nil {
		return Change{}, memory.Errorf(memory.Invalid, "%s was left as it is: %v. %s", path, err, editByHand)
	}
	if bytes.Equal(text, f.stored) {
		return Change{}, nil
	}
	done := Change{Changed: true}
	if f.stored != nil {
		done.Backup, err = backUp(path, f.stored)
	} else {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = fsutil.WriteFile(path, text)
	}
	if err != nil {
		return Change{}, memory.Errorf(memory.Unavailable, "cannot update %s: %v. %s", path, err, editByHand)
	}
	return done, nil
}

func (c Client) snippet(path string, change func(object) error) (string, error) {
	text, err := file{syntax: c.syntaxOf(path), value: object{}}.changed(change)
	return string(text), err
}

// backUp copies a file's content beside it, and never replaces an earlier copy.
func backUp(path string, content []byte) (string, error) {
	base := path + time.Now().Format(".backup-20060102-150405")
	for name, n := base, 2; ; name, n = fmt.Sprint(base, "-", n), n+1 {
		if err := fsutil.WriteNew(name, content); !errors.Is(err, fs.ErrExist) {
			return name, err
		}
	}
}

// objectAt returns the object under keys, making any that are missing.
func objectAt(parent object, keys ...string) (object, error) {
	for i, key := range keys {
		if parent[key] == nil {
			parent[key] = object{}
		}
		child, ok := parent[key].(object)
		if !ok {
			return nil, fmt.Errorf("%s is not an object", strings.Join(keys[:i+1], "."))
		}
		parent = child
	}
	return parent, nil
}

func dropIfEmpty(parent object, key string) {
	if child, ok := parent[key].(object); ok && len(child) == 0 {
		delete(parent, key)
	}
}
