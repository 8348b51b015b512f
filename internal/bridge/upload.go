package bridge

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/bridge/queue"
	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
)

type storeArgs struct {
	Name string `arg:"filename,present" doc:"The file's name, such as receipt.jpg."`
	Type string `arg:"mime_type,present" doc:"Its media type, such as image/jpeg."`
	// Data is only declared here: see [extractData].
	Data string `arg:"data_base64,present" doc:"Its bytes in base64, or a data: URL. At most 25 MiB once decoded."`
}

type dataKey struct{}

func (b *Bridge) storeMedia() *tool.Tool {
	return declare(tool.Spec{
		Name: "muse_store_media", Title: "Store a file for muse",
		Description: "Store a photo, recording or other file where muse can open it, and get its path. " +
			"Direct: answers at once. To have muse look at it, give that path to ask_muse.",
	}, func(ctx context.Context, args storeArgs) (any, error) {
		data, extracted := ctx.Value(dataKey{}).([]byte)
		if !extracted {
			return nil, memory.Errorf(memory.Invalid, "data_base64 must be a string, in a JSON object of arguments")
		}
		if err := b.Disk.Check(int64(len(data))); err != nil {
			return nil, err
		}
		file, err := b.Media.Save(ctx, args.Name, cmp.Or(args.Type, "application/octet-stream"), data)
		if err != nil {
			return nil, err
		}
		b.recordNow(ctx, func(ctx context.Context) error { return b.capture(ctx, []memory.Message{mediaNote(file)}) })
		return object{"stored_path": file.Path, "bytes": file.Meta.Bytes, "meta": file.Meta}, nil
	}).Around(func(ctx context.Context, arguments []byte, next tool.Run) (string, error) {
		if data, rest, ok := extractData(arguments); ok {
			ctx, arguments = context.WithValue(ctx, dataKey{}, data), rest
		}
		return next(ctx, arguments)
	})
}

// extractData takes the text of data_base64 out of the arguments, leaving it empty
// there. It is larger than any other argument may be, and too large to copy.
// Whatever is wrong with the arguments is left for their check to report.
func extractData(arguments []byte) (data, rest []byte, ok bool) {
	in := jsontext.NewDecoder(bytes.NewBuffer(arguments), jsontext.AllowInvalidUTF8(true))
	if open, err := in.ReadToken(); err != nil || open.Kind() != '{' {
		return nil, nil, false
	}
	for in.PeekKind() == '"' {
		name, err := in.ReadToken()
		wanted := err == nil && name.String() == "data_base64"
		value, err := in.ReadValue()
		if err != nil {
			break
		}
		if !wanted || value.Kind() != '"' {
			continue
		}
		end := int(in.InputOffset())
		start := end - len(value)
		if data = arguments[start+1 : end-1]; bytes.IndexByte(data, '\\') >= 0 {
			data, err = jsontext.AppendUnquote(make([]byte, 0, len(data)), value)
		}
		return data, slices.Concat(arguments[:start+1], arguments[end-1:]), err == nil
	}
	return nil, nil, false
}

type listArgs struct {
	Date  string `arg:"date" doc:"YYYY-MM-DD, in UTC. Default: today."`
	Limit int    `arg:"limit" clamp:"1,200" default:"50" doc:"How many files."`
}

func (b *Bridge) listMedia() *tool.Tool {
	return declare(tool.Spec{
		Name: "muse_list_media", Title: "List stored files", Effect: readOnly,
		Description: "List the files stored on one day, newest first. Direct: answers at once.",
	}, func(_ context.Context, args listArgs) (any, error) {
		day := cmp.Or(args.Date, time.Now().UTC().Format(time.DateOnly))
		files, err := b.Media.List(day)
		listed := []object{}
		for _, file := range first(files, args.Limit) {
			listed = append(listed, object{
				"filename": filepath.Base(file.Path), "stored_path": file.Path,
				"bytes": file.Meta.Bytes, "captured_at_utc": file.Time.Format(queue.TimeLayout),
			})
		}
		return object{"date": day, "files": listed, "count": len(listed)}, err
	})
}
