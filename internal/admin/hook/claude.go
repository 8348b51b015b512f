package hook

import (
	"bytes"
	"context"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/claudecode"
	"mycelium/internal/transfer/importer"
)

// claudeMessages reads lines of Claude Code's transcript with the importer's own reader, so the ids are an import's.
func claudeMessages(ctx context.Context, lines []byte) ([]memory.Message, error) {
	var sink messageSink
	_, err := claudecode.Formats[0].ReadStream(ctx, bytes.NewReader(lines), &sink, importer.Options{})
	return sink.messages, err
}

// messageSink gathers messages, which are all that a transcript holds.
type messageSink struct {
	importer.Sink
	messages []memory.Message
}

func (s *messageSink) Message(m memory.Message) error {
	s.messages = append(s.messages, m)
	return nil
}
