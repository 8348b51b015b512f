package rest

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"mycelium/internal/memory"
)

func (a *api) download(w http.ResponseWriter, r *http.Request) {
	file := &fileWriter{w: w}
	err := a.Attachments.Download(r.Context(), r.PathValue("id"), func(attachment memory.Attachment) io.Writer {
		file.attachment = attachment
		return file
	})
	if err == nil {
		err = file.finish()
	}
	a.Registry.Observed(r.Context(), "download", err != nil)
	switch {
	case err == nil:
	case !file.started:
		a.fail(w, r, "download", err)
	default:
		// The status is sent. Breaking the connection short of Content-Length is
		// the only way left to tell the client.
		_ = a.Registry.Redact(r.Context(), "download", err) // for its log entry
		panic(http.ErrAbortHandler)
	}
}

var errWrongSize = errors.New("the attachment's content differs from its recorded size")

// fileWriter sends an attachment. It holds back the headers until there is
// content, so that an early failure still gets an envelope, and the last byte
// until finish, so that a late one never looks like a whole file.
type fileWriter struct {
	w          http.ResponseWriter
	attachment memory.Attachment
	started    bool
	received   int64
	last       []byte
}

func (f *fileWriter) Write(p []byte) (int, error) {
	now := p
	switch f.received += int64(len(p)); {
	case f.received > f.attachment.Size:
		return 0, errWrongSize
	case len(p) == 0:
		return 0, nil
	case f.received == f.attachment.Size:
		now, f.last = p[:len(p)-1], []byte{p[len(p)-1]}
	}
	if err := f.send(now); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (f *fileWriter) finish() error {
	if f.received != f.attachment.Size {
		return errWrongSize
	}
	return f.send(f.last)
}

func (f *fileWriter) send(p []byte) error {
	if !f.started {
		f.started = true
		h := f.w.Header()
		h.Set("Content-Type", inertType(f.attachment.Type))
		h.Set("Content-Length", strconv.FormatInt(f.attachment.Size, 10))
		h.Set("Content-Disposition", disposition(f.attachment))
	}
	_, err := f.w.Write(p)
	return err
}

var inertTypes = []string{
	"text/plain", "text/markdown", "text/csv", "application/json", "application/pdf", "application/zip",
}

// inertType keeps a media type only if a browser cannot run it as a page, a
// script or a style sheet of this origin.
func inertType(given string) string {
	base, parameters, err := mime.ParseMediaType(given)
	family, subtype, _ := strings.Cut(base, "/")
	media := (family == "image" || family == "audio" || family == "video") && subtype != "" &&
		!strings.Contains(subtype, "xml") && !strings.Contains(subtype, "svg")
	if err != nil || !media && !slices.Contains(inertTypes, base) {
		return unknownType
	}
	if charset := parameters["charset"]; charset != "" && !strings.ContainsAny(charset, `",`) {
		return mime.FormatMediaType(base, map[string]string{"charset": charset})
	}
	return base
}

// disposition offers the file for saving, under its name without any folders.
func disposition(attachment memory.Attachment) string {
	name := attachment.Filename[strings.LastIndexAny(attachment.Filename, `/\`)+1:]
	return mime.FormatMediaType("attachment", map[string]string{"filename": cmp.Or(name, attachment.ID)})
}
