package service

import (
	"context"
	"io"

	"mycelium/internal/memory"
)

// Upload stores a file, and with asMessage a message by which search finds it.
func (s *Service) Upload(ctx context.Context, filename, mediaType string, body io.Reader, asMessage bool,
) (attachment memory.Attachment, messageID string, err error) {
	return s.Vault.Upload(ctx, memory.ViewerOf(ctx), filename, mediaType, body, asMessage)
}

// Download copies an uploaded file to the writer that open returns for it.
func (s *Service) Download(ctx context.Context, id string, open func(memory.Attachment) io.Writer) error {
	return s.Vault.Download(ctx, memory.ViewerOf(ctx), id, open)
}
