// Package queue passes questions and answers as plain files, so that any
// program can answer: a question is queue/ID.json, its answer done/ID.json.
package queue

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

// Limits that keep a leaked URL from filling the disk.
const (
	MaxMessage = 64 << 10 // bytes in a question
	MaxWaiting = 1000     // questions without an answer
	maxKept    = 20_000   // questions of any state, until they are pruned
)

// The folders of a queue. Each holds files named ID.json.
const (
	questions = "queue"
	answers   = "done"
	// copies keeps each question for the record, since many answerers delete the original.
	copies = ".asked"
	// unannounced marks the questions that the wake program has yet to hear of.
	unannounced = ".wake"
)

var idPattern = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// Question is the content of a queue file.
type Question struct {
	ID      string `json:"task_id"`
	Message string `json:"message"`
	Source  string `json:"source"`
	Created string `json:"created_at"`
	Status  string `json:"status"`
}

// Time returns when the question was asked, if its file says so in RFC 3339.
func (q Question) Time() (time.Time, bool) {
	asked, err := time.Parse(time.RFC3339, q.Created)
	return asked, err == nil
}

// Queue is a folder of questions and answers. Several processes may share it.
type Queue struct {
	dir    string
	asking sync.Mutex // makes the limits exact
}

// New returns the queue in dir. Nothing is created until it is needed.
func New(dir string) *Queue { return &Queue{dir: dir} }

// Prepare makes the folders, so that an answerer can watch them.
func (q *Queue) Prepare() error {
	for _, folder := range []string{"", questions, answers, copies, unannounced} {
		if err := fsutil.PrivateDir(filepath.Join(q.dir, folder)); err != nil {
			return err
		}
	}
	return nil
}

// Path returns the name of a question's file.
func (q *Queue) Path(id string) string { return q.file(questions, id) }

func (q *Queue) file(folder, id string) string { return filepath.Join(q.dir, folder, id+".json") }

func checkID(id string) error {
	if !idPattern.MatchString(id) {
		return memory.Errorf(memory.Invalid,
			"the id is not valid; it is 1 to 64 letters, digits, hyphens or underscores")
	}
	return nil
}

// Ask queues a question durably and returns its id. With announce it is also
// listed by [Queue.Unannounced].
func (q *Queue) Ask(message string, announce bool) (string, error) {
	if err := memory.CheckSize("message", len(message), MaxMessage); err != nil {
		return "", err
	}
	q.asking.Lock()
	defer q.asking.Unlock()
	if err := cmp.Or(q.Prepare(), q.checkRoom()); err != nil {
		return "", err
	}
	var random [16]byte
	rand.Read(random[:])
	id := hex.EncodeToString(random[:])
	data, err := json.Marshal(Question{
		id, message, memory.SourceMuse + "-mcp", time.Now().UTC().Format(TimeLayout), "queued",
	})
	if err != nil {
		return "", err
	}
	err = fsutil.WriteNew(q.file(copies, id), data)
	if err == nil {
		err = fsutil.WriteNew(q.Path(id), data)
	}
	if err == nil && announce {
		err = os.WriteFile(q.file(unannounced, id), nil, 0o600)
	}
	if err != nil {
		return "", errors.Join(err, q.Remove(id))
	}
	return id, nil
}

// TimeLayout spells the times in the bridge's files and replies. It
// sorts as text, and every Python 3 reads it with fromisoformat.
const TimeLayout = "2006-01-02T15:04:05.000000-07:00"

// checkRoom goes by names alone, so that asking reads no file.
func (q *Queue) checkRoom() error {
	asked, errAsked := q.ids(questions)
	answered, errAnswered := q.ids(answers)
	// An answerer may take questions from the queue and answer none.
	copied, errCopied := q.ids(copies)
	waiting := slices.DeleteFunc(asked, func(id string) bool {
		_, found := slices.BinarySearch(answered, id)
		return found
	})
	switch {
	case len(waiting) >= MaxWaiting:
		return memory.Errorf(memory.Busy,
			"%d questions are already waiting; ask again once some are answered", MaxWaiting)
	case max(len(answered), len(copied)) >= maxKept:
		return memory.Errorf(memory.Busy,
			"%d past questions are kept, which is the limit; ask again once old ones are pruned", maxKept)
	}
	return errors.Join(errAsked, errAnswered, errCopied)
}

// ids lists a folder in order. A missing folder is empty.
func (q *Queue) ids(folder string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(q.dir, folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var ids []string
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".json"); ok && idPattern.MatchString(id) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids, err
}

// Question returns a question, even after an answerer has deleted its file.
func (q *Queue) Question(id string) (Question, bool) {
	if checkID(id) != nil {
		return Question{}, false
	}
	for _, folder := range []string{questions, copies} {
		var question Question
		if data, _, err := readFile(q.file(folder, id)); err == nil {
			// A field of another type, such as a numeric time, spoils only itself.
			_ = json.Unmarshal(data, &question)
		}
		if question.Message != "" {
			question.ID = id
			return question, true
		}
	}
	return Question{}, false
}

// IsWaiting reports whether a question is in the queue with no whole answer.
func (q *Queue) IsWaiting(id string) bool {
	if checkID(id) != nil || !exists(q.Path(id)) {
		return false
	}
	_, answered := q.AnswerTo(id)
	return !answered
}

// Waiting returns the questions that have no answer, oldest first.
func (q *Queue) Waiting() ([]Question, error) {
	ids, err := q.ids(questions)
	var waiting []Question
	for _, id := range ids {
		if !q.IsWaiting(id) {
			continue
		}
		if question, ok := q.Question(id); ok {
			waiting = append(waiting, question)
		}
	}
	slices.SortStableFunc(waiting, func(a, b Question) int { return strings.Compare(a.Created, b.Created) })
	return waiting, err
}

// Unannounced returns the waiting questions that were asked with announce and
// not yet passed to [Queue.Announced], oldest first.
func (q *Queue) Unannounced() ([]Question, error) {
	waiting, err := q.Waiting()
	return slices.DeleteFunc(waiting, func(question Question) bool {
		return !exists(q.file(unannounced, question.ID))
	}), err
}

// Announced records that the wake program has run for a question.
func (q *Queue) Announced(id string) error { return remove(q.file(unannounced, id)) }
