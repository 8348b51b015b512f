package queue

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Remove deletes every file of a question. The answer goes last, so that the
// question never looks as if it were waiting again.
func (q *Queue) Remove(id string) error {
	if err := checkID(id); err != nil {
		return err
	}
	for _, folder := range []string{unannounced, questions, copies, answers} {
		if err := remove(q.file(folder, id)); err != nil {
			return err
		}
	}
	return nil
}

// Prune deletes the questions that were answered before cutoff, and what is
// left from before then of withdrawn questions and interrupted writes.
func (q *Queue) Prune(cutoff time.Time) error {
	answered, errAnswered := q.ids(answers)
	asked, errAsked := q.ids(copies)
	errs := []error{errAnswered, errAsked}
	for _, id := range answered {
		if answer, complete := q.AnswerTo(id); complete && answer.Time.Before(cutoff) {
			errs = append(errs, q.Remove(id))
		}
	}
	for _, id := range asked {
		if olderThan(q.file(copies, id), cutoff) && !exists(q.Path(id)) && !exists(q.file(answers, id)) {
			errs = append(errs, q.Remove(id))
		}
	}
	for _, folder := range []string{questions, answers, copies} {
		entries, _ := os.ReadDir(filepath.Join(q.dir, folder))
		for _, entry := range entries {
			path := filepath.Join(q.dir, folder, entry.Name())
			if staged, _ := filepath.Match(".*.json.tmp*", entry.Name()); staged && olderThan(path, cutoff) {
				errs = append(errs, remove(path))
			}
		}
	}
	return errors.Join(errs...)
}

func olderThan(path string, cutoff time.Time) bool {
	info, err := os.Lstat(path)
	return err == nil && info.ModTime().Before(cutoff)
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
