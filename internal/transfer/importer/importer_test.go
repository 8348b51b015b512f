package importer_test

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mycelium/internal/health"
	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats"
	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/internal/transfer/importer"
)

func TestFolder(t *testing.T) {
	dir := t.TempDir()
	named := Write(t, dir, "a/photo.png", Array(OneLiner("a", "one")))
	Write(t, dir, "b/c/export.bin", ZipOf(t, zip.Deflate, "x",
		ClaudeChat("c", ClaudeSays("m", "human", 1, `"text":"two"`))))
	Write(t, dir, "conversations.json", PNG)
	got := MustRead(t, dir, named, dir)
	got.WantTexts(t, "one", "two")
	if r := got.Report; r.Files[0].Format != "chatgpt" || r.Files[1].Format != "claude-ai" || len(r.Ignored) != 1 {
		t.Errorf("got %s", Encode(t, r))
	}
}

func TestUnderstandingNothingFails(t *testing.T) {
	for _, tc := range [][2]string{
		{"", "is empty"},
		{" [ ]\n", "is an empty list"},
		{PNG, "is an image or other binary file"},
		{"Dear diary", "is text in no known format"},
		{"[10/01/25] Ana: hello", "is not valid JSON"},
		{"<!DOCTYPE html><p>", "is a web page"},
		{"\x1f\x8b\x08\x00", "other than a zip"},
		{`{"mapping":{"name":{"type":"text"}}}`, "is JSON in no known export format"},
		{`[{"title":"x","create_t`, "is cut short"},
		{`{"a":` + strings.Repeat("[", 20_000), "is not valid JSON at byte 10004"},
		{"```json\n" + OneLiner("a", "one") + "\n```", "code fence"},
		{`{"conversations":` + Array(OneLiner("a", "one")) + "}", "wraps its conversations"},
		{`[{"id":"f","conversation_id":"c","rating":"thumbsUp","create_time":"2025-01-01","content":"{}"}]`,
			"is JSON in no known export format"},
		{`<?xml version="1.0"?><ClinicalDocument/>`, "is a clinical document"},
		{`{"data_files":[{"export_url":"x"}]}`, "only lists the zips"},
		{`[{"mapping":null,"current_node":"x"}]`, "every record was skipped"},
		{Array(ClaudeChat("c")), "holds no text"},
		{Array(OneLiner("a", "one"))[:120], "conversation 1 is cut short"},
	} {
		Refused(t, Write(t, t.TempDir(), "conversations.json", tc[0]), tc[1])
	}
	Refused(t, t.TempDir(), "no files were found. Accepted: exports of ChatGPT")
	Refused(t, Write(t, t.TempDir(), "z", ZipOf(t, zip.Store, "a", PNG, "b", "[]")), "z/b is an empty list")
}

func TestMissingPathIsReportedFirst(t *testing.T) {
	dir, sink := t.TempDir(), &Result{}
	_, err := formats.All.Read(t.Context(), []string{Write(t, dir, "a", OneLiner("a", "one")),
		filepath.Join(dir, "typo")}, sink, importer.Options{})
	if memory.CodeOf(err) != memory.NotFound || !strings.Contains(err.Error(), "typo") || len(sink.Messages) > 0 {
		t.Errorf("got %v after %d messages", err, len(sink.Messages))
	}
}

// sinkFunc is a sink that calls itself for every record.
type sinkFunc func() error

func (f sinkFunc) Message(memory.Message) error { return f() }

func (f sinkFunc) Document(memory.Document, []string) error { return f() }

func (f sinkFunc) Entity(memory.Entity) error { return f() }

func (f sinkFunc) HealthExport(health.Export) error { return f() }

func (f sinkFunc) HealthSamples([]health.Sample) error { return f() }

func TestStopping(t *testing.T) {
	paths := []string{Write(t, t.TempDir(), "a", Array(OneLiner("a", "one"), OneLiner("b", "two")))}
	full := errors.New("disk full")
	report, err := formats.All.Read(t.Context(), paths, sinkFunc(func() error { return full }), importer.Options{})
	if !errors.Is(err, full) || report.Total().Messages != 0 {
		t.Errorf("failing sink: got %v, %+v", err, report)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	report, err = formats.All.Read(ctx, paths, sinkFunc(func() error { cancel(); return nil }), importer.Options{})
	if !errors.Is(err, context.Canceled) || report.Total().Messages != 1 || report.Damaged() {
		t.Errorf("cancelled: got %v, %+v", err, report)
	}
}

func TestProgressFollowsTheStream(t *testing.T) {
	dir, content := t.TempDir(), Array(slices.Repeat([]string{OneLiner("a", "one")}, 2000)...)
	Write(t, dir, "a", content)
	Write(t, dir, "b", ZipOf(t, zip.Deflate, "a", content, "image", PNG))
	var latest int64
	var seen []int64 // the progress at each message
	sink := sinkFunc(func() error { seen = append(seen, latest); return nil })
	_, err := formats.All.Read(t.Context(), []string{dir}, sink, importer.Options{Progress: func(done, total int64) {
		if done < latest || total != int64(2*len(content)) {
			t.Errorf("got %d of %d after %d", done, total, latest)
		}
		latest = done
	}})
	if err != nil || latest != int64(2*len(content)) || seen[0] > int64(len(content)/2) {
		t.Errorf("got %v, ending at %d", err, latest)
	}
}

func TestReportIsBounded(t *testing.T) {
	const maxFiles = 1000
	entries := []string{"bad", Array(append([]string{OneLiner("a", "one")}, slices.Repeat([]string{"{}"}, 50)...)...)}
	for i := range maxFiles + 50 {
		entries = append(entries, fmt.Sprint(i), OneLiner(fmt.Sprint(i), "one"), fmt.Sprint(i, ".log"), "text")
	}
	r := ReadText(t, ZipOf(t, zip.Store, append(entries, "cut", "["+OneLiner("z", "one"))...)).Report
	if len(r.Files) != maxFiles+1 || r.Total().Messages != maxFiles+52 || !r.Damaged() {
		t.Errorf("got %d files, total %+v", len(r.Files), r.Total())
	}
	if f := r.Files[0]; len(f.Notes) != 20 || f.MoreNotes != 30 || len(r.Ignored) != 100 ||
		r.MoreIgnored != maxFiles-50 {
		t.Errorf("got %+v, and %d + %d ignored", f, len(r.Ignored), r.MoreIgnored)
	}
}
