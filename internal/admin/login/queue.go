package login

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/serve/machine"
)

const (
	entrySuffix = ".sealed"
	// refusalSuffix names a note beside an entry, which holds the server's reason. Reasons never quote content.
	refusalSuffix = ".refused"
	entryPurpose  = "waiting"
	// entrySize is how much text one entry gathers, so that each is sent quickly.
	entrySize = 512 << 10
	// blank stands in for the text of a message that was forgotten while it waited.
	blank = "(forgotten)"
)

// entry is one file of the queue. Every message has its id and time, so sending it twice stores it once.
type entry struct {
	machine.Delivery
	// Forget, if set, is forgotten once Messages are stored. Those are then blanks: they give the vault something
	// to forget, so that it keeps the real messages out if a transcript brings them later.
	Forget *memory.Ref `json:"forget,omitempty"`
	// Grant is that of the assistant that asked to forget.
	Grant memory.Grant `json:"grant,omitzero"`
}

// queued returns the paths of the entries, oldest first.
func (p Place) queued() (paths []string, err error) {
	files, err := os.ReadDir(p.path(queueFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		if strings.HasSuffix(file.Name(), entrySuffix) && !strings.HasPrefix(file.Name(), ".") {
			paths = append(paths, p.path(queueFolder, file.Name()))
		}
	}
	return paths, diskFailure(err)
}

func (r *Remote) readEntry(path string) (e entry, err error) {
	err = r.readSealed(path, entryPurpose, &e)
	return e, err
}

// addEntry writes an entry at the end of the queue, and returns its path.
func (r *Remote) addEntry(e entry) (string, error) {
	path := r.path(queueFolder, fmt.Sprintf("%019d-%s%s", time.Now().UnixNano(), rand.Text()[:8], entrySuffix))
	return path, r.writeSealed(path, entryPurpose, e)
}

func removeEntry(path string) error {
	for _, name := range []string{path + refusalSuffix, path} {
		if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// editQueue runs edit under the queue's lock, unless the machine has logged out.
func (r *Remote) editQueue(ctx context.Context, edit func() error) error {
	unlock, err := r.lock(ctx, queueLock)
	if err != nil {
		return diskFailure(err)
	}
	defer unlock()
	if _, err := r.credentials(); err != nil {
		return err
	}
	return diskFailure(edit())
}

// enqueue makes messages wait, durably. If it fails, it takes back those that it has written.
func (r *Remote) enqueue(ctx context.Context, via memory.Via, messages []memory.Message) error {
	if memory.ViewerOf(ctx).Grant.ReadOnly {
		return memory.Errorf(memory.Forbidden, "this connection may only read, so nothing was stored")
	}
	return r.editQueue(ctx, func() error {
		var written []string
		e, size := entry{Delivery: machine.Delivery{Via: via}}, 0
		for i, m := range messages {
			e.Messages, size = append(e.Messages, machine.Pack(m)), size+len(m.Content)+len(m.Metadata)
			if size < entrySize && i < len(messages)-1 {
				continue
			}
			path, err := r.addEntry(e)
			if written = append(written, path); err != nil {
				for _, path := range written {
					_ = removeEntry(path) // the first failure is the one to report
				}
				return err
			}
			e.Messages, size = nil, 0
		}
		return nil
	})
}

// withdraw takes the messages that ref names out of the queue, and returns how many there were. If there were any,
// a forget waits in their place, because an earlier try may have delivered them.
func (r *Remote) withdraw(ctx context.Context, ref memory.Ref) (int, error) {
	ids, grant := ref.Spellings(), memory.ViewerOf(ctx).Grant
	named := func(m machine.Message) bool {
		return (ref.Kind == memory.KindMessage && slices.Contains(ids, m.ID) ||
			ref.Kind == memory.KindConversation && slices.Contains(ids, m.Conversation)) && mayForget(grant, m)
	}
	forget := entry{Forget: &ref, Grant: grant}
	err := r.editQueue(ctx, func() error {
		paths, err := r.queued()
		if err != nil {
			return err
		}
		var holders []string
		for _, path := range paths {
			e, _ := r.readEntry(path) // one that was just sent, or is damaged, holds nothing to take out
			if e.Forget != nil || !slices.ContainsFunc(e.Messages, named) {
				continue
			}
			holders = append(holders, path)
			for _, m := range e.Messages {
				if named(m) {
					forget.Messages = append(forget.Messages, blanked(m))
				}
			}
		}
		if holders == nil {
			return nil
		}
		// The forget is written first, so that a crash cannot lose it.
		if _, err := r.addEntry(forget); err != nil {
			return err
		}
		for _, path := range holders {
			if err := r.dropFrom(path, named); err != nil {
				return err
			}
		}
		return nil
	})
	return len(forget.Messages), err
}

// dropFrom rewrites an entry without the messages that drop accepts.
func (r *Remote) dropFrom(path string, drop func(machine.Message) bool) error {
	e, err := r.readEntry(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if e.Messages = slices.DeleteFunc(e.Messages, drop); len(e.Messages) == 0 {
		return removeEntry(path)
	}
	return r.writeSealed(path, entryPurpose, e)
}

func mayForget(grant memory.Grant, m machine.Message) bool {
	place := memory.Place{Kind: memory.KindMessage, Source: m.Source, Project: projectOf(m).Folder}
	return !grant.ReadOnly && (!grant.NoSensitive || !m.Sensitive) && grant.Reaches(place)
}

// project is the part of a message's metadata that names its project.
type project struct {
	Folder string `json:"folder,omitzero"`
}

func projectOf(m machine.Message) (p project) {
	_ = json.Unmarshal([]byte(m.Metadata), &p) // most messages have no metadata
	return p
}

// blanked keeps of a message only what names it, and the source and project by which a grant admits it.
func blanked(m machine.Message) machine.Message {
	metadata, _ := json.Marshal(projectOf(m)) // a string always encodes
	return machine.Pack(memory.Message{
		ID: m.ID, Role: m.Role, Source: m.Source, Conversation: m.Conversation, Time: m.Time,
		Content: blank, Metadata: string(metadata),
	})
}
