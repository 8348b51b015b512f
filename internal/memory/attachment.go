package memory

import (
	"cmp"
	"io"
	"time"
)

// Attachment describes an uploaded file.
type Attachment struct {
	ID       string    `json:"id"`
	Filename string    `json:"filename"`
	Type     string    `json:"type"` // the media type its sender gave
	Size     int64     `json:"-"`
	Created  time.Time `json:"created"`
	Message  string    `json:"messageId,omitzero"` // the id of the message that announces it, or empty
	Marks
	// Text is set only in the result of an upload.
	Text UploadText `json:"-"`
	// Copy is set only in an export. It writes the file's bytes, and works until
	// whoever was handed the record returns.
	Copy func(io.Writer) error `json:"-"`
}

// UploadText says what became of the words in an uploaded file.
type UploadText struct {
	Path string // The document that holds them, if there is one.
	Note string // Why some or all of a document's words cannot be searched.
}

// Ref names the attachment.
func (a *Attachment) Ref() Ref { return Ref{KindAttachment, a.ID} }

// Check implements [Record].
func (a *Attachment) Check() error {
	return cmp.Or(needName("id", a.ID), CheckName("filename", a.Filename), CheckName("type", a.Type),
		needTime("created", a.Created), need(a.Size > 0, "the file is empty"),
		need(a.Size <= MaxAttachment, "the file is over the limit of "+Size(MaxAttachment)))
}
