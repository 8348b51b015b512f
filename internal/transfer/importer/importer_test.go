package importer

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
)

func TestFolder(t *testing.T) {
	dir := t.TempDir()
	named := write(t, dir, "a/photo.png", array(oneLiner("a", "one")))
	write(t, dir, "b/c/export.bin", zipOf(t, zip.Deflate, "x", claudeChat("c", claudeSays("m", "human", 1, `"text":"two"`))))
	write(t, dir, "conversations.json", png)
	got := mustRead(t, dir, named, dir)
	got.wantTexts(t, "one", "two")
	if r := got.report; r.Files[0].Format != "chatgpt" || r.Files[1].Format != "claude-ai" || len(r.Ignored) != 1 {
		t.Errorf("got %s", encode(t, r))
	}
}

func TestUnderstandingNothingFails(t *testing.T) {
	for _, tc := range [][2]string{
		{"", "is empty"},
		{" [ ]\n", "is an empty list"},
		{png, notText},
		{"Dear diary", unknownText},
		{"[10/01/25] Ana: hello", unknownText},
		{"<!DOCTYPE html><p>", webPage},
		{"\x1f\x8b\x08\x00", "other than a zip"},
		{`{"mapping":{"name":{"type":"text"}}}`, unknownJSON},
		{`[{"title":"x","create_t`, "is cut short"},
		{strings.Repeat("[", 1000), "limit of 100 levels"},
		{"```json\n" + oneLiner("a", "one") + "\n```", "code fence"},
		{`{"conversations":` + array(oneLiner("a", "one")) + "}", "wraps its conversations"},
		{`[{"id":"f","conversation_id":"c","rating":"thumbsUp","create_time":"2025-01-01","content":"{}"}]`, unknownJSON},
		{`<?xml version="1.0"?><ClinicalDocument/>`, "is a clinical document"},
		{`{"data_files":[{"export_url":"x"}]}`, "only lists the zips"},
		{`[{"mapping":null,"current_node":"x"}]`, "every record was skipped"},
		{array(claudeChat("c")), "holds no text"},
		{array(oneLiner("a", "one"))[:120], "conversation 1 is cut short"},
	} {
		refused(t, write(t, t.TempDir(), "conversations.json", tc[0]), tc[1])
	}
	refused(t, t.TempDir(), "no files were found. Accepted: exports of ChatGPT")
	refused(t, write(t, t.TempDir(), "z", zipOf(t, zip.Store, "a", png, "b", "[]")), "z/b is an empty list")
}

func TestMissingPathIsReportedFirst(t *testing.T) {
	dir, sink := t.TempDir(), &collector{}
	_, err := Read(t.Context(), []string{write(t, dir, "a", oneLiner("a", "one")), filepath.Join(dir, "typo")}, sink, Options{})
	if memory.CodeOf(err) != memory.NotFound || !strings.Contains(err.Error(), "typo") || len(sink.messages) > 0 {
		t.Errorf("got %v after %d messages", err, len(sink.messages))
	}
}

// sinkFunc is a sink that calls itself for every record.
type sinkFunc func() error

func (f sinkFunc) Message(memory.Message) error             { return f() }
func (f sinkFunc) Document(memory.Document, []string) error { return f() }
func (f sinkFunc) Entity(memory.Entity) error               { return f() }
func (f sinkFunc) HealthExport(health.Export) error         { return f() }
func (f sinkFunc) HealthSamples([]health.Sample) error      { return f() }

func TestStopping(t *testing.T) {
	paths := []string{write(t, t.TempDir(), "a", array(oneLiner("a", "one"), oneLiner("b", "two")))}
	full := errors.New("disk full")
	report, err := Read(t.Context(), paths, sinkFunc(func() error { return full }), Options{})
	if !errors.Is(err, full) || report.Total().Messages != 0 {
		t.Errorf("failing sink: got %v, %+v", err, report)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	report, err = Read(ctx, paths, sinkFunc(func() error { cancel(); return nil }), Options{})
	if !errors.Is(err, context.Canceled) || report.Total().Messages != 1 || report.Damaged() {
		t.Errorf("cancelled: got %v, %+v", err, report)
	}
}

func TestProgressFollowsTheStream(t *testing.T) {
	dir, content := t.TempDir(), array(slices.Repeat([]string{oneLiner("a", "one")}, 2000)...)
	write(t, dir, "a", content)
	write(t, dir, "b", zipOf(t, zip.Deflate, "a", content, "image", png))
	var latest int64
	var seen []int64 // the progress at each message
	sink := sinkFunc(func() error { seen = append(seen, latest); return nil })
	_, err := Read(t.Context(), []string{dir}, sink, Options{Progress: func(done, total int64) {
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
	entries := []string{"bad", array(append([]string{oneLiner("a", "one")}, slices.Repeat([]string{"{}"}, 50)...)...)}
	for i := range maxFiles + 50 {
		entries = append(entries, fmt.Sprint(i), oneLiner(fmt.Sprint(i), "one"), fmt.Sprint(i, ".log"), "text")
	}
	r := readText(t, zipOf(t, zip.Store, append(entries, "cut", "["+oneLiner("z", "one"))...)).report
	if len(r.Files) != maxFiles+1 || r.Total().Messages != maxFiles+52 || !r.Damaged() {
		t.Errorf("got %d files, total %+v", len(r.Files), r.Total())
	}
	if f := r.Files[0]; len(f.Notes) != 20 || f.MoreNotes != 30 || len(r.Ignored) != 100 || r.MoreIgnored != maxFiles-50 {
		t.Errorf("got %+v, and %d + %d ignored", f, len(r.Ignored), r.MoreIgnored)
	}
}
