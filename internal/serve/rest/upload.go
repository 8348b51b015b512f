package rest

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"mycelium/internal/memory"
)

const unknownType = "application/octet-stream"

// Attachments stores uploaded files. Both methods stream.
type Attachments interface {
	// Upload stores body, and with asMessage also a message that points to it.
	// It refuses an empty body, and wraps any error from reading body. The
	// filename may be empty.
	Upload(
		ctx context.Context, filename, mediaType string, body io.Reader, asMessage bool,
	) (attachment memory.Attachment, messageID string, err error)
	// Download calls open once it has found the attachment, and writes the
	// content to the writer that open returns.
	Download(ctx context.Context, id string, open func(memory.Attachment) io.Writer) error
}

type uploaded struct {
	AttachmentID string `json:"attachmentId"`
	Size         int64  `json:"size"`
	MessageID    string `json:"messageId,omitempty"`
	DocumentPath string `json:"documentPath,omitempty"`
	Note         string `json:"note,omitempty"`
}

func (a *api) upload(w http.ResponseWriter, r *http.Request) {
	result, err := a.store(w, r)
	a.conclude(w, r, "upload", result, err)
}

func (a *api) store(w http.ResponseWriter, r *http.Request) (uploaded, error) {
	body, err := limitBody(w, r, "the upload", memory.MaxAttachment)
	if err != nil {
		return uploaded{}, err
	}
	// People type "type=text/plain;charset=utf-8", which ParseQuery refuses.
	query, err := url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, ";", "%3B"))
	if err != nil {
		return uploaded{}, memory.Errorf(memory.Invalid,
			"the query string is malformed; percent-encode filename and type")
	}
	for name := range query {
		if strings.Contains(strings.ToLower(name), "sensitive") {
			return uploaded{}, memory.Errorf(memory.Invalid,
				"an upload cannot be marked sensitive, so nothing was stored")
		}
	}
	asMessage, err := strconv.ParseBool(cmp.Or(query.Get("asMessage"), "0"))
	if err != nil {
		return uploaded{}, memory.Errorf(memory.Invalid, "asMessage must be 1 or 0")
	}
	filename, mediaType := query.Get("filename"), uploadType(query.Get("type"), r.Header.Get("Content-Type"))
	if err := cmp.Or(memory.CheckName("filename", filename), memory.CheckName("type", mediaType)); err != nil {
		return uploaded{}, err
	}
	attachment, messageID, err := a.Attachments.Upload(r.Context(), filename, mediaType, body, asMessage)
	return uploaded{attachment.ID, attachment.Size, messageID, attachment.Text.Path, attachment.Text.Note}, err
}

// uploadType picks the media type from the query, or else from the header.
func uploadType(query, header string) string {
	if query = strings.TrimSpace(query); query != "" {
		// An unescaped "+", as in image/svg+xml, arrives as a space.
		base, _, _ := strings.Cut(query, ";")
		base = strings.TrimSpace(base)
		return strings.ReplaceAll(base, " ", "+") + query[len(base):]
	}
	if header == "" || header == "application/x-www-form-urlencoded" { // curl's label for anything
		return unknownType
	}
	return header
}
