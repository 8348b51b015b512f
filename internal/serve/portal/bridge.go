package portal

import (
	"cmp"
	"context"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mycelium/internal/bridge"
	"mycelium/internal/bridge/media"
	"mycelium/internal/memory"
	"mycelium/internal/service"
)

const questionsShown = 20

// pictureTypes are the only media that a browser is allowed to display.
var pictureTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

type bridgeView struct {
	Questions []question
	Pager     pager
	Files     []mediaFile
	// Older and Newer lead to the rest of the media.
	Older, Newer string
}

type question struct {
	ID, Text string
	Asked    time.Time
}

type mediaFile struct {
	media.File
	ID, Name, Link, Extension string
	Picture                   bool
}

func (p *Portal) bridge(_ context.Context, q url.Values) (any, error) {
	waiting, err := p.BridgeFolder.Queue.Waiting()
	if err != nil {
		return nil, unreadableFolder(err)
	}
	var v bridgeView
	waiting, v.Pager = pagedBy("questions", waiting, q, questionsShown)
	for _, w := range waiting {
		asked, _ := w.Time()
		v.Questions = append(v.Questions, question{w.ID, w.Message, asked})
	}
	days, err := p.BridgeFolder.Media.Days()
	if err != nil {
		return nil, unreadableFolder(err)
	}
	slices.Sort(days)
	var files []media.File
	for _, day := range slices.Backward(days) {
		if len(files) > queryInt(q, "page", 1, 1, 100_000)*pageSize {
			break
		}
		ofDay, err := p.BridgeFolder.Media.List(day)
		if err != nil {
			return nil, unreadableFolder(err)
		}
		files = append(files, ofDay...)
	}
	files, pages := paged(files, q, pageSize)
	v.Newer, v.Older = pages.Previous, pages.Next
	for _, f := range files {
		stored := filepath.Base(f.Path)
		v.Files = append(v.Files, mediaFile{
			File: f, Name: cmp.Or(f.Meta.OriginalName, stored), ID: bridge.MediaID(f),
			Link:      link("/bridge/media", "day", f.Day, "name", stored),
			Extension: cmp.Or(strings.TrimPrefix(filepath.Ext(stored), "."), "file"), Picture: isPicture(f.Path),
		})
	}
	return v, nil
}

func unreadableFolder(err error) error {
	return memory.Errorf(memory.Unavailable, "the bridge's folder cannot be read: %v", err)
}

// pictureType goes by a file's content, never by what its sender called it.
func pictureType(f *os.File) (mediaType string, ok bool) {
	start := make([]byte, 512)
	n, _ := f.ReadAt(start, 0) // a short file gives what it has
	mediaType = http.DetectContentType(start[:n])
	return mediaType, slices.Contains(pictureTypes, mediaType)
}

func isPicture(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }() // only read
	_, ok := pictureType(f)
	return ok
}

// serveMedia shows a picture, and offers any other file for saving.
func (p *Portal) serveMedia(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Query().Get("name")
	f, _, err := p.BridgeFolder.Media.Open(r.URL.Query().Get("day"), name)
	p.Registry.Observed(r.Context(), "view media", err != nil)
	if err != nil {
		p.showError(w, r, page{Under: "/bridge"},
			memory.Errorf(memory.NotFound, "the bridge holds no such file, or it cannot be read"))
		return
	}
	defer func() { _ = f.Close() }() // only read
	mediaType, ok := pictureType(f)
	disposition := "inline"
	if !ok {
		mediaType, disposition = "application/octet-stream", "attachment"
	}
	h := w.Header()
	h.Set("Content-Type", mediaType)
	h.Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": name}))
	// The browser's own viewer needs the inline style.
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox")
	// The headers are sent, so it is too late to report a failure.
	_, _ = io.Copy(w, f)
}

type answerArgs struct {
	ID     string `arg:"id,required"`
	Answer string `arg:"answer"`
}

func (p *Portal) answerQuestion(ctx context.Context, args answerArgs) (result outcome, err error) {
	pending, err := p.BridgeFolder.Answer(ctx, args.ID, args.Answer)
	if pending {
		result.Note = "The vault could not record it just now; the running bridge will."
	}
	return result, err
}

// decline sends no reason: what was typed may be half an answer that the owner thought better of.
func (p *Portal) decline(_ context.Context, args answerArgs) (outcome, error) {
	return outcome{}, p.BridgeFolder.Decline(args.ID, "")
}

// deleteMedia deletes a file, and the vault's note of its arrival if there is one.
func (p *Portal) deleteMedia(ctx context.Context, args idArg) (outcome, error) {
	if !bridge.IsMediaID(args.ID) {
		return outcome{}, memory.Errorf(memory.NotFound, "the bridge holds no such file")
	}
	note, err := p.Forget(ctx, service.RefArg{Type: memory.KindMessage, ID: args.ID})
	if memory.CodeOf(err) == memory.NotFound {
		return outcome{}, p.BridgeFolder.Forget(args.ID)
	}
	return forgotten(note, err)
}
