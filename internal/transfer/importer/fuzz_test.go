package importer

import (
	"archive/zip"
	"bytes"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/memory"
)

// readBytes reads data as whichever format recognises it, without a file.
func readBytes(t *testing.T, data []byte) (*collector, FileReport) {
	t.Helper()
	found, _ := recognise("export", bytes.NewReader(data))
	if found.format == nil {
		return &collector{}, FileReport{}
	}
	return readAs(t, found.format.read, data)
}

func readAs(t *testing.T, read func(io.Reader, *output) error, data []byte) (*collector, FileReport) {
	t.Helper()
	sink := &collector{}
	out := output{ctx: t.Context(), sink: sink, opts: &Options{}}
	in := input{format: &format{read: read}, notePath: "a.md", open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }}
	if err := readInput(in, &out, &meter{}); err != nil {
		t.Fatal(err)
	}
	return sink, out.file
}

// fuzzReader checks that any file gives valid records, the same each time.
func fuzzReader(f *testing.F, read func(io.Reader, *output) error, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
		f.Add([]byte(seed[:len(seed)*2/3]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = recognise("a.txt", bytes.NewReader(data))
		got, report := readAs(t, read, data)
		again, _ := readAs(t, read, data)
		if !slices.Equal(got.messages, again.messages) || !slices.Equal(got.documents, again.documents) ||
			!reflect.DeepEqual(got.entities, again.entities) || !reflect.DeepEqual(got.days(), again.days()) {
			t.Error("two imports differ")
		}
		if report.Messages != len(got.messages) || report.Documents != len(got.documents) || report.Entities != len(got.entities) {
			t.Errorf("the report miscounts: %+v", report)
		}
		for _, m := range got.messages {
			if !utf8.ValidString(m.Content+m.Title) || !m.Position.IsZero() && m.Position.Before(m.Time) || m.Metadata != "" && !jsontext.Value(m.Metadata).IsValid() {
				t.Errorf("bad message %+v", m)
			}
		}
		for _, d := range got.documents {
			if !utf8.ValidString(d.Content + d.Title + d.Summary) {
				t.Errorf("bad document %+v", d)
			}
		}
		for date, values := range got.days() {
			for metric, value := range values {
				if _, err := time.Parse(time.DateOnly, date); err != nil || !(value >= 0) || math.IsInf(value, 0) {
					t.Errorf("bad figure: %s %s %v", date, metric, value)
				}
			}
		}
	})
}

func FuzzChatGPT(f *testing.F) {
	fuzzReader(f, readChatGPT, array(gptChat("c", "", gptSays("q", "a", "user", 1, "hi"), gptSays("a", "q", "assistant", -1, `\ue200entity\ue202[1,2]\ue201`))))
}

func FuzzClaude(f *testing.F) {
	fuzzReader(f, readClaude, artifactChat, claudeChat("", claudeSays("a", "human", 1, `"text":"hi","attachments":[{"file_name":"a/b","extracted_content":"x"}]`),
		claudeSays("b", "assistant", 0, `"parent_message_uuid":"a","content":[{"type":"text","text":"ho"}]`)))
}

func FuzzClaudeProjects(f *testing.F) { fuzzReader(f, readClaudeProjects, projectsFile) }
func FuzzClaudeMemories(f *testing.F) { fuzzReader(f, readClaudeMemories, memoriesFile) }
func FuzzClaudeCode(f *testing.F)     { fuzzReader(f, readClaudeCode, codeSession) }
func FuzzWhatsApp(f *testing.F)       { fuzzReader(f, readWhatsApp, iPhoneChat, androidChat) }
func FuzzTelegram(f *testing.F)       { fuzzReader(f, readTelegram, telegramAccount) }
func FuzzNote(f *testing.F)           { fuzzReader(f, readNote, kilnNote) }
func FuzzGraph(f *testing.F)          { fuzzReader(f, readGraph, graphFile) }
func FuzzCSV(f *testing.F)            { fuzzReader(f, readCSV, cleanCSV) }
func FuzzJSONRows(f *testing.F)       { fuzzReader(f, readJSONRows, cleanJSONL) }
func FuzzWrappedRows(f *testing.F)    { fuzzReader(f, readWrappedRows, wrappedRows) }
func FuzzAppleHealth(f *testing.F)    { fuzzReader(f, readAppleHealth, appleFile) }
func FuzzAutoExport(f *testing.F)     { fuzzReader(f, readAutoExport, autoExportFile) }

// FuzzSplitter checks that the splitter cuts a valid array where a decoder does.
func FuzzSplitter(f *testing.F) {
	f.Add(`[{"a":"\\\"]"}, 1 ,"x",[[]],null]`)
	f.Fuzz(func(t *testing.T, text string) {
		var want []jsontext.Value
		if json.Unmarshal([]byte(text), &want, jsonOptions) != nil || want == nil {
			return
		}
		split := newSplitter(iotest.HalfReader(strings.NewReader(text)), maxRecord)
		for _, value := range want {
			if got, err := split.next(); err != errTooDeep && (err != nil || !bytes.Equal(bytes.TrimSpace(got), value)) {
				t.Fatalf("got %q, %v; want %q", got, err, value)
			}
		}
		if _, err := split.next(); err != io.EOF {
			t.Errorf("got %v at the end", err)
		}
	})
}

// FuzzZip checks that no archive ends an import with anything but a verdict.
func FuzzZip(f *testing.F) {
	inner := zipOf(f, zip.Deflate, "a", oneLiner("a", "one"))
	f.Add([]byte(zipOf(f, zip.Deflate, "z", inner)))
	f.Add([]byte(zipOf(f, zip.Store, "z", inner, "b", oneLiner("b", "two"))))
	f.Add([]byte(inner[:len(inner)-30]))
	f.Fuzz(func(t *testing.T, data []byte) {
		var report Report
		scan := scanner{ctx: t.Context(), report: &report}
		scan.zip("z", bytes.NewReader(data), int64(len(data)), 1, new(uint64(1<<20)))
		for _, in := range scan.inputs {
			out := output{ctx: t.Context(), sink: &collector{}, opts: &Options{}}
			if err := readInput(in, &out, &meter{}); err != nil {
				t.Fatal(err)
			}
			report.add(out.file)
		}
		if err := report.verdict(); err != nil && (memory.CodeOf(err) != memory.Invalid || report.Total().Messages > 0) || err == nil && len(report.Files) == 0 {
			t.Errorf("got %v for %+v", err, report)
		}
	})
}
