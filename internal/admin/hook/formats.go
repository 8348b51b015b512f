package hook

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/claudecode"
	"mycelium/internal/transfer/formats/geminicli"
	"mycelium/internal/transfer/importer"
)

// readWith uses the importer's own reader, so that messages get the ids that an import would give them.
func readWith(ctx context.Context, format *importer.Format, text io.Reader) ([]memory.Message, error) {
	var sink messageSink
	_, err := format.ReadStream(ctx, text, &sink, importer.Options{})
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

func (h Hook) captureClaude(ctx context.Context, e *event) error {
	return h.readNewLines(ctx, e.Transcript, func(lines []byte, _ bool) ([]memory.Message, error) {
		return readWith(ctx, &claudecode.Formats[0], bytes.NewReader(lines))
	})
}

func (h Hook) captureGemini(ctx context.Context, e *event) error {
	file, err := os.Open(e.Transcript)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // nothing has been said
	} else if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	read := func(text io.Reader) ([]memory.Message, error) {
		messages, err := readWith(ctx, &geminicli.Formats[0], text)
		for i := range messages {
			messages[i].Metadata = withFolder(messages[i].Metadata, e.folder())
		}
		return messages, err
	}
	if !strings.HasSuffix(e.Transcript, ".jsonl") { // older versions rewrite one JSON document
		messages, err := read(file)
		return errors.Join(err, h.store(ctx, messages))
	}
	header, _ := bufio.NewReader(file).ReadBytes('\n') // if it is cut short, there are no whole lines to read
	return h.readNewLines(ctx, e.Transcript, func(lines []byte, atStart bool) ([]memory.Message, error) {
		if atStart {
			return read(bytes.NewReader(lines))
		}
		text := bytes.NewBuffer(bytes.Clone(header))
		for line := range bytes.Lines(lines) {
			// Such a line may repeat earlier messages under new ids, which only the whole file would show.
			if !bytes.HasPrefix(line, []byte(`{"$set"`)) {
				text.Write(line)
			}
		}
		return read(text)
	})
}

// withFolder adds the working folder to a message's metadata.
func withFolder(metadata, folder string) string {
	if folder == "" {
		return metadata
	}
	fields := map[string]any{}
	_ = json.Unmarshal([]byte(metadata), &fields) // it is an object, or empty
	fields["folder"] = folder
	text, _ := json.Marshal(fields) // it came from JSON
	return string(text)
}
