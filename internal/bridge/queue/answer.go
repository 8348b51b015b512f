package queue

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mycelium/internal/fsutil"
	"mycelium/internal/memory"
)

const (
	// maxFile leaves room for a question and its answer in one vault message.
	maxFile = 4 << 20
	// pollEvery is how often a long poll looks. Change notifications would be
	// sooner, but shared and container folders do not deliver them.
	pollEvery = 40 * time.Millisecond
)

var errTooLarge = errors.New("the answer is over the limit of " + memory.Size(maxFile) + "; ask for less")

// Answer is a result, or the reason that there will be none.
type Answer struct {
	Result  json.RawMessage // any JSON value; nil if Failure is set
	Failure string
	Time    time.Time
}

// Text returns a result that is a string as that string, and any other as JSON.
func (a Answer) Text() string {
	text := string(a.Result)
	_ = json.Unmarshal(a.Result, &text) // leaves any other type as it is
	return text
}

// AnswerTo returns the answer to a question, if a whole one has been written.
func (q *Queue) AnswerTo(id string) (Answer, bool) {
	data, modified, err := readFile(q.file(answers, id))
	if errors.Is(err, errTooLarge) {
		return Answer{Failure: err.Error(), Time: modified}, true
	}
	var file struct {
		Result json.RawMessage `json:"result"`
		Error  any             `json:"error"`
	}
	if err != nil || json.Unmarshal(data, &file) != nil {
		return Answer{}, false
	}
	if reason, _ := file.Error.(string); reason != "" && (file.Result == nil || string(file.Result) == "null") {
		return Answer{Failure: reason, Time: modified}, true
	}
	return Answer{Result: file.Result, Time: modified}, file.Result != nil
}

// Answered returns the ids that have an answer file, whole or not.
func (q *Queue) Answered() ([]string, error) { return q.ids(answers) }

// Await returns the answer to a question as soon as there is one, or reports
// that there is none when ctx ends. It always looks once.
func (q *Queue) Await(ctx context.Context, id string) (answer Answer, answered bool, err error) {
	if err := q.checkKnown(id); err != nil {
		return Answer{}, false, err
	}
	for {
		if answer, answered = q.AnswerTo(id); answered {
			return answer, true, nil
		}
		select {
		case <-ctx.Done():
			return Answer{}, false, nil
		case <-time.After(pollEvery):
		}
	}
}

func (q *Queue) checkKnown(id string) error {
	if err := checkID(id); err != nil {
		return err
	}
	if !exists(q.Path(id)) && !exists(q.file(copies, id)) && !exists(q.file(answers, id)) {
		return memory.Errorf(memory.NotFound,
			"unknown id: no such question was asked, or it has been pruned or forgotten; check the id")
	}
	return nil
}

// Answer answers a question with text. It never replaces a whole answer, which
// the asker may have read.
func (q *Queue) Answer(id, text string) error {
	if strings.TrimSpace(text) == "" {
		return cmp.Or(q.checkKnown(id), memory.Errorf(memory.Invalid, "the answer is empty; give its text"))
	}
	return q.settle(id, map[string]string{"status": "done", "result": text})
}

// Fail is [Queue.Answer] with the reason that there will be no answer.
func (q *Queue) Fail(id, reason string) error {
	return q.settle(id, map[string]string{"status": "error", "error": reason})
}

func (q *Queue) settle(id string, fields map[string]string) error {
	if err := q.checkKnown(id); err != nil {
		return err
	}
	fields["task_id"], fields["completed_at"] = id, time.Now().UTC().Format(TimeLayout)
	data, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	if err := memory.CheckSize("the answer", len(data), maxFile); err != nil {
		return err
	}
	if err := q.Prepare(); err != nil {
		return err
	}
	err = fsutil.WriteNew(q.file(answers, id), data)
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if _, answered := q.AnswerTo(id); answered {
		return memory.Errorf(memory.Invalid, "that question is already answered, and the first answer stands")
	}
	return fsutil.WriteFile(q.file(answers, id), data) // an answerer died halfway
}

// readFile reads a regular file as UTF-8, unless a byte order mark says otherwise.
func readFile(path string) (data []byte, modified time.Time, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, time.Time{}, err
	case !info.Mode().IsRegular():
		return nil, time.Time{}, fs.ErrInvalid
	case info.Size() > maxFile:
		return nil, info.ModTime(), errTooLarge
	}
	if data, err = os.ReadFile(path); err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	return bytes.ToValidUTF8(data, []byte("\ufffd")), info.ModTime(), err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
