package bridge

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"mycelium/internal/bridge/media"
	"mycelium/internal/bridge/queue"
	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
)

// The id of a record names the files it was made from, so that recording twice
// stores it once, and forgetting finds them.
const (
	exchangePrefix = "muse-question-"
	mediaPrefix    = "muse-media-"
)

// Archive is what the bridge needs of a vault to keep its records.
type Archive interface {
	// Capture stores the messages that are new, and returns the ids of those
	// that the owner has forgotten.
	Capture(ctx context.Context, messages []memory.Message) (forgotten []string, err error)
}

// Folder holds the bridge's questions, answers and media. The bridge and its answerers share it.
type Folder struct {
	Queue *queue.Queue
	Media *media.Store
	// Archive is nil unless the owner has set MYCELIUM_ANSWER_BRIDGE.
	Archive Archive
}

// NewFolder returns the folder in dir, an absolute path. It creates nothing.
func NewFolder(dir string, mediaQuota int64) *Folder {
	return &Folder{Queue: queue.New(dir), Media: media.New(filepath.Join(dir, "media"), mediaQuota)}
}

// Answer answers a question and records the exchange. Once the answer is out, a
// failure to record it is no error: the running bridge makes the record later.
func (f *Folder) Answer(ctx context.Context, id, text string) (recordPending bool, err error) {
	if err := f.Queue.Answer(id, text); err != nil {
		return false, err
	}
	return f.Record(ctx, id) != nil, nil
}

// Decline tells the asker that a question will not be answered. reason may be empty.
func (f *Folder) Decline(id, reason string) error {
	return f.Queue.Fail(id, strings.TrimSuffix("the question was declined: "+strings.TrimSpace(reason), ": "))
}

// Record keeps a question and its answer in the archive, if there is one of each.
func (f *Folder) Record(ctx context.Context, id string) error {
	exchange, _ := f.exchange(id)
	return f.capture(ctx, exchange)
}

// exchange returns the record of a question, or none for one that failed or
// whose text is lost. It is not settled while the answer is missing or half written.
func (f *Folder) exchange(id string) (record []memory.Message, settled bool) {
	answer, answered := f.Queue.AnswerTo(id)
	question, asked := f.Queue.Question(id)
	if !answered || !asked || answer.Result == nil {
		return nil, answered
	}
	text := fmt.Sprintf("Asked through the bridge: %s\n\nAnswered: %s", question.Message, answer.Text())
	return []memory.Message{bridgeMessage(exchangePrefix+id, answer.Time, text)}, true
}

func mediaNote(file media.File) memory.Message {
	text := fmt.Sprintf("Media received through the bridge: %s (%s, %d bytes), stored at %s", file.Meta.OriginalName,
		file.Meta.MIMEType, file.Meta.Bytes, file.Path)
	return bridgeMessage(MediaID(file), file.Time, text)
}

// MediaID is the id of the note that a file has arrived. It holds the time too,
// since a name is free again once its file is gone.
func MediaID(file media.File) string {
	digest := sha256.Sum256(fmt.Append(nil, filepath.Base(file.Path), file.Time.UnixMicro()))
	return fmt.Sprintf("%s%s-%x", mediaPrefix, file.Day, digest[:8])
}

// IsMediaID reports whether id has the form that [MediaID] gives.
func IsMediaID(id string) bool { return strings.HasPrefix(id, mediaPrefix) }

func bridgeMessage(id string, at time.Time, text string) memory.Message {
	return memory.Message{
		ID: id, Role: memory.RoleUser, Author: "bridge", Source: memory.SourceMuse, Time: at,
		Content: reply.Prefix(text, memory.MaxText),
	}
}

// capture stores records in the archive. If the owner has forgotten one and its
// files are still here, as after a crash, it deletes them.
func (f *Folder) capture(ctx context.Context, records []memory.Message) error {
	if f.Archive == nil || len(records) == 0 {
		return nil
	}
	forgotten, err := f.Archive.Capture(ctx, records)
	for _, id := range forgotten {
		err = errors.Join(err, f.Forget(id))
	}
	return err
}

// Forget deletes the files that a message was made from, if the bridge made it.
func (f *Folder) Forget(messageID string) error {
	if id, ok := strings.CutPrefix(messageID, exchangePrefix); ok {
		return ignoreInvalid(f.Queue.Remove(id))
	}
	rest, ok := strings.CutPrefix(messageID, mediaPrefix)
	if !ok {
		return nil
	}
	files, err := f.Media.List(reply.Prefix(rest, len(time.DateOnly)))
	for _, file := range files {
		if MediaID(file) == messageID {
			return media.Remove(file)
		}
	}
	return ignoreInvalid(err)
}

// ignoreInvalid drops the error for an id that only looks like one of the bridge's.
func ignoreInvalid(err error) error {
	if memory.CodeOf(err) == memory.Invalid {
		return nil
	}
	return err
}
