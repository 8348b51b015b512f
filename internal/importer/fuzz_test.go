package importer

import (
	"archive/zip"
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/memory"
)

// readBytes reads data as whichever format recognises it, without a file.
func readBytes(t *testing.T, data []byte) (*collector, FileReport) {
	t.Helper()
	sink := &collector{}
	out := output{ctx: t.Context(), sink: sink}
	if found, _ := recognise(bytes.NewReader(data)); found.format != nil {
		if err := found.format.read(decodeText(bytes.NewReader(data)), &out); err != nil {
			t.Fatal(err)
		}
	}
	return sink, out.file
}

// FuzzFormats checks that any file gives valid records, the same each time.
func FuzzFormats(f *testing.F) {
	f.Add([]byte(array(gptChat("c", "", gptSays("q", "a", "user", 1, "hi"), gptSays("a", "q", "assistant", -1, `\ue200entity\ue202[1,2]\ue201`)))))
	f.Add([]byte(claudeChat("", claudeSays("a", "human", 1, `"text":"hi","attachments":[{"file_name":"a/b","extracted_content":"x"}]`),
		claudeSays("b", "assistant", 0, `"parent_message_uuid":"a","content":[{"type":"text","text":"ho"}]`))))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, report := readBytes(t, data)
		again, _ := readBytes(t, data)
		if !slices.Equal(got.messages, again.messages) || !slices.Equal(got.documents, again.documents) {
			t.Error("two imports differ")
		}
		if report.Messages != len(got.messages) || report.Documents != len(got.documents) {
			t.Errorf("the report miscounts: %+v", report)
		}
		for _, m := range got.messages {
			if !utf8.ValidString(m.Content) || m.Position.Before(m.Time) || m.Metadata != "" && !jsontext.Value(m.Metadata).IsValid() {
				t.Errorf("bad message %+v", m)
			}
		}
	})
}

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
			out := output{ctx: t.Context(), sink: &collector{}}
			if err := readInput(in, &out, &meter{}); err != nil {
				t.Fatal(err)
			}
			report.add(out.file)
		}
		if err := report.verdict(); (memory.CodeOf(err) == memory.Invalid) != (report.Total().Messages+report.Total().Documents == 0) {
			t.Errorf("got %v for %+v", err, report)
		}
	})
}
