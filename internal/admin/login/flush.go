package login

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
	"mycelium/internal/serve/machine"
)

const (
	// sendTimeout bounds one entry or one tool call.
	sendTimeout = 2 * time.Minute
	// refusalPause is how long a refused entry rests before it is offered again.
	refusalPause = 5 * time.Minute
)

// Flush sends what waits, oldest first, and removes each entry once the server has it. It stops with an error when
// the server is away. An entry that the server refuses stays, with the reason, and the rest go on; it is offered
// again after a pause, or at once if retry is set. [Remote.Backlog] tells what is left.
func (r *Remote) Flush(ctx context.Context, retry bool) error {
	if paths, err := r.queued(); len(paths) == 0 {
		return err
	}
	unlock, err := r.lock(ctx, sendLock)
	if err != nil {
		return r.unreachable(err)
	}
	defer unlock()
	paths, err := r.queued()
	if err != nil {
		return err
	}
	for _, path := range paths {
		if note, err := os.Stat(path + refusalSuffix); err == nil && !retry && isRecent(note, refusalPause) {
			continue
		}
		e, err := r.readEntry(path)
		if err != nil {
			continue // it was forgotten meanwhile, or it is damaged, which Backlog reports
		}
		switch err = r.deliver(ctx, e); {
		case IsAway(err):
			return err
		case err != nil:
			err = fsutil.WriteFile(path+refusalSuffix, []byte(err.Error()))
		default:
			err = removeEntry(path)
		}
		if err != nil {
			return diskFailure(err)
		}
	}
	return nil
}

// isRecent reports whether a file changed within span. A time in the future, after the clock was set back, is not.
func isRecent(file fs.FileInfo, span time.Duration) bool {
	return time.Since(file.ModTime()).Abs() < span
}

func (r *Remote) deliver(ctx context.Context, e entry) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	body, err := json.Marshal(e.Delivery)
	if err != nil {
		return err
	}
	// The grant of whichever assistant happens to send the queue has no bearing on it.
	err = r.post(memory.WithViewer(ctx, memory.Assistant), machine.MessagesPath, bodyOf(body), new(int))
	if e.Forget == nil || IsAway(err) {
		return err
	}
	// A full quota refuses the blanks, but must not hold up the forgetting of what did arrive.
	arguments, _ := json.Marshal(map[string]any{"type": e.Forget.Kind, "id": e.Forget.ID}) // strings always encode
	ctx = memory.WithViewer(ctx, memory.Viewer{Audience: memory.AudienceAssistant, Grant: e.Grant})
	if _, forgetErr := r.callTool(ctx, "forget", arguments); err == nil || forgetErr == nil {
		return forgetErr
	}
	return err
}

// Backlog counts what has not reached the vault.
type Backlog struct {
	Messages int `json:"messages"`
	Forgets  int `json:"forgets"`
	// Damaged counts the files of the queue that do not open.
	Damaged int `json:"damaged,omitzero"`
	// Refusal is the server's reason, if it refused any of these.
	Refusal string `json:"refusal,omitzero"`
}

// Backlog reads the queue.
func (r *Remote) Backlog() (b Backlog, err error) {
	paths, err := r.queued()
	for _, path := range paths {
		switch e, err := r.readEntry(path); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			b.Damaged++
		case e.Forget != nil:
			b.Forgets++
		default:
			b.Messages += len(e.Messages)
		}
		if reason, err := os.ReadFile(path + refusalSuffix); err == nil {
			b.Refusal = string(reason)
		}
	}
	return b, err
}

// Stuck reports whether some of the backlog will not arrive unless the owner acts.
func (b Backlog) Stuck() bool { return b.Refusal != "" || b.Damaged > 0 }

// String describes the backlog in whole sentences.
func (b Backlog) String() string {
	if b == (Backlog{}) {
		return "Nothing waits on this machine."
	}
	var parts []string
	for _, part := range []struct {
		n    int
		noun string
	}{{b.Messages, "message"}, {b.Forgets, "forget"}, {b.Damaged, "damaged file"}} {
		if part.n > 0 {
			parts = append(parts, english.Plural(part.n, part.noun, ""))
		}
	}
	text := fmt.Sprintf("Waiting on this machine: %s.", english.WordSeries(parts, "and"))
	if b.Refusal != "" {
		text += sentence(errors.New(b.Refusal))
	}
	return text
}

// sentence returns an error as a sentence to follow another, or "" for nil.
func sentence(err error) string {
	if err == nil || err.Error() == "" {
		return ""
	}
	text := strings.TrimSuffix(err.Error(), ".")
	if rest, ours := strings.CutPrefix(text, "the "); ours {
		text = "The " + rest
	}
	return " " + text + "."
}
