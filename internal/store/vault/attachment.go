package vault

import (
	"bufio"
	"cmp"
	"io"

	"github.com/dustin/go-humanize/english"

	"mycelium/internal/memory"
)

func attachmentKind() *Kind {
	return &Kind{
		Name: memory.KindAttachment, table: "attachments", key: "id", time: "created",
		exists:     "size IS NOT NULL", // until then the upload is not whole
		lookupHint: "id; look it up with searchMindscape, if it was uploaded as a message",
		Section: section("attachments",
			everyItem(memory.KindAttachment, (*Reader).attachmentRecord), (*Reader).planAttachment),
		show: func(r *Reader, h Handle) memory.Item {
			a := r.Attachment(h)
			return memory.Item{
				Ref: a.Ref(), When: memory.Moment{Start: a.Created}, Title: a.Filename, Marks: a.Marks,
				Notes: []string{a.Type, english.Plural(int(a.Size), "byte", "")},
			}
		},
		detail: func(_ *Reader, _ Handle, _ DetailOptions, d *memory.Detail) error {
			d.Remarks = []string{"Download it from the REST API at /api/v1/attachments/" + d.Ref.ID + "."}
			return nil
		},
		place: "'" + uploadSource + "', '', ''",
		twins: func(r *Reader, h Handle) []Handle {
			return append(r.announcement(h), r.uploadText(r.keyOf(h))...)
		},
		owns: []string{"attachment_parts WHERE attachment = ?"},
	}
}

func attachmentColumns(a *memory.Attachment) []column {
	return withMarks(&a.Marks, []column{
		{"id", &a.ID}, {"filename", &a.Filename}, {"type", &a.Type}, {"created", &a.Created}, {"size", &a.Size},
		{"(SELECT id FROM messages WHERE num = t.message)", &a.Message},
	}...)
}

// Attachment describes an uploaded file.
func (r *Reader) Attachment(h Handle) (a memory.Attachment) {
	r.load(h, attachmentColumns(&a))
	return a
}

// announce ties an attachment to the message that tells of it.
func (w *Writer) announce(h Handle, messageID string) {
	w.exec("UPDATE attachments SET message = (SELECT num FROM messages WHERE id = ?) WHERE num = ?", messageID, h.Num)
	w.matchTwins(h)
}

func (r *Reader) attachmentRecord(h Handle) *memory.Attachment {
	a := r.Attachment(h)
	a.Copy = func(out io.Writer) error {
		for part := range r.rows("SELECT data FROM attachment_parts WHERE attachment = ? ORDER BY start", h.Num) {
			if _, err := out.Write(part.bytes()); err != nil {
				return cmp.Or(r.err, err)
			}
		}
		return r.err
	}
	return &a
}

func (r *Reader) planAttachment(a *memory.Attachment) plan {
	message, announced := r.stored(memory.KindMessage, a.Message)
	if a.Message != "" && !announced && r.tombstones(memory.KindMessage)(a.Message) {
		return plan{outcome: Forgotten}
	}
	announced = announced && len(message.kind().twins(r, message)) == 0
	if h, exists := r.stored(memory.KindAttachment, a.ID); exists && announced && len(r.announcement(h)) == 0 {
		// A damaged export may have given the file without its message, and forgetting one must take both.
		return r.planUpdating(h, a.Marks, func(w *Writer) { w.announce(h, a.Message) })
	} else if exists {
		return r.planMarking(h, a.Marks)
	}
	return r.planAdding(memory.KindAttachment, a.ID, func(w *Writer) error {
		parts := &partWriter{w: w, attachment: w.add(memory.KindAttachment, attachmentColumns(a))}
		if announced {
			w.announce(parts.attachment, a.Message)
		}
		buffered := bufio.NewWriterSize(parts, partSize)
		if err := cmp.Or(a.Copy(buffered), buffered.Flush()); err != nil || parts.size == a.Size {
			return err
		}
		return memory.Errorf(memory.Damaged, "an attachment changed while it was being imported; run the import again")
	})
}

// partWriter stores what is written to it as an attachment's parts.
type partWriter struct {
	w          *Writer
	attachment Handle
	size       int64
}

func (p *partWriter) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		n := min(len(rest), partSize)
		p.w.exec("INSERT INTO attachment_parts (attachment, start, data) VALUES (?, ?, ?)", p.attachment.Num,
			p.size, rest[:n])
		p.size, rest = p.size+int64(n), rest[n:]
	}
	return len(data), p.w.err
}
