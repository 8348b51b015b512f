package service

import (
	"context"
	"io"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/uploads"
)

// Upload stores a file, and with asMessage a message that tells of it. The words
// of a PDF, DOCX, HTML or EPUB file are stored as a document, so that search finds them.
func (s *Service) Upload(ctx context.Context, filename, mediaType string, body io.Reader, asMessage bool,
) (attachment memory.Attachment, messageID string, err error) {
	viewer := memory.ViewerOf(ctx)
	if attachment, messageID, err = s.Vault.Upload(ctx, viewer, filename, mediaType, body, asMessage); err != nil {
		return attachment, messageID, err
	}
	// The file is stored, so this must not look like a failure. The background job tries again.
	if attachment.Text, err = uploads.Examine(ctx, s.Vault, viewer, attachment.ID); err != nil {
		attachment.Text = memory.UploadText{Note: "The file is stored. Any words in it will be read later."}
	}
	return attachment, messageID, nil
}

// Download copies an uploaded file to the writer that open returns for it.
func (s *Service) Download(ctx context.Context, id string, open func(memory.Attachment) io.Writer) error {
	return s.Vault.Download(ctx, memory.ViewerOf(ctx), id, open)
}
