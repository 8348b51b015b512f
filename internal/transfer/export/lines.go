package export

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/memory"
)

// line is a record that needs more than its JSON tags to be written and read.
type line interface {
	// write fills in the line from its record, and stores the files that it points at.
	write(*Writer) error
	// read fills in the record from the line and its files.
	read(*reader) error
}

// lineOf returns what a record is encoded as: a [line], or else the record itself.
func lineOf(record memory.Record) any {
	switch r := record.(type) {
	case *memory.Message:
		return &messageLine{Message: r}
	case *memory.Document:
		return &documentLine{Document: r}
	case *memory.MindFile:
		return &mindLine{MindFile: r}
	case *memory.Attachment:
		return &attachmentLine{Attachment: r}
	}
	return record
}

// stored points at a file of the export. Without a hash, any content is taken.
type stored struct {
	File   string `json:"file,omitzero"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256,omitzero"`
}

type messageLine struct {
	*memory.Message
	// JSON is the metadata: an object as it is, anything else as a string, and none as null.
	JSON jsontext.Value `json:"metadata"`
}

func (l *messageLine) write(*Writer) (err error) {
	if l.Position.Equal(l.Time) {
		l.Message = new(*l.Message)
		l.Position = time.Time{}
	}
	if l.JSON = jsontext.Value(l.Metadata); l.Metadata != "" && (l.Metadata[0] != '{' || !l.JSON.IsValid(jsonOptions)) {
		l.JSON, err = json.Marshal(l.Metadata, jsonOptions)
	} else if l.Metadata == "" {
		l.JSON = nil
	}
	return err
}

func (l *messageLine) read(*reader) error {
	if json.Unmarshal(l.JSON, &l.Metadata, jsonOptions) != nil { // so it is neither null nor a string
		l.Metadata = string(l.JSON)
	}
	return nil
}

type documentLine struct {
	*memory.Document
	stored
	Revisions []revisionLine `json:"revisions,omitempty"`
}

type revisionLine struct {
	memory.Revision
	stored
}

func (l *documentLine) write(w *Writer) (err error) {
	l.stored, err = w.storeText(w.names.file(documentsFolder, l.Path, ".md"), l.Content)
	for i := 0; i < len(l.Past) && err == nil; i++ {
		revision := revisionLine{l.Past[i], stored{Bytes: int64(l.Past[i].Size)}}
		if revision.Text != nil {
			name := fmt.Sprintf("%s%s/%d.txt", revisionsFolder, strings.TrimPrefix(l.File, documentsFolder),
				revision.Number)
			var text string
			if text, err = revision.Text(); err == nil {
				revision.stored, err = w.storeText(name, text)
			}
		}
		l.Revisions = append(l.Revisions, revision)
	}
	return err
}

// read opens every file once to check it, so that a fault costs only this
// document and not the transaction that it would have been in.
func (l *documentLine) read(r *reader) (err error) {
	if l.Content, err = r.text(l.stored); err != nil {
		return err
	}
	for _, revision := range l.Revisions {
		if revision.Size = int(revision.Bytes); revision.File != "" {
			revision.Text = func() (string, error) { return r.text(revision.stored) }
			text, err := revision.Text()
			if revision.Size = len(text); err != nil {
				return fmt.Errorf("for revision %d, %w", revision.Number, err)
			}
		}
		l.Past = append(l.Past, revision.Revision)
	}
	return nil
}

type mindLine struct {
	*memory.MindFile
	stored
}

func (l *mindLine) write(w *Writer) (err error) {
	l.stored, err = w.storeText(w.names.file(mindFolder, l.Name, ""), l.Content)
	return err
}

func (l *mindLine) read(r *reader) (err error) {
	l.Content, err = r.text(l.stored)
	return err
}

type attachmentLine struct {
	*memory.Attachment
	stored
}

func (l *attachmentLine) write(w *Writer) (err error) {
	l.stored, err = w.store(w.names.claim(attachmentsFolder, l.Filename, ""), l.Copy)
	return err
}

func (l *attachmentLine) read(r *reader) (err error) {
	l.Copy = func(out io.Writer) error {
		_, err := r.copy(out, l.stored, memory.MaxAttachment)
		return err
	}
	l.Size, err = r.copy(io.Discard, l.stored, memory.MaxAttachment)
	return err
}
