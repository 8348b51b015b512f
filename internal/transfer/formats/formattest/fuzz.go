package formattest

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/transfer/formats"
	"mycelium/internal/transfer/importer"
)

// ReadBytes reads data as the first of the formats that recognises it, without a file.
func ReadBytes(t *testing.T, from importer.Formats, data []byte) (*Result, importer.FileReport) {
	t.Helper()
	got := &Result{}
	file := importer.File{Name: "a.txt", Data: bytes.NewReader(data), Size: int64(len(data))}
	var err error
	got.Report, err = from.ReadFiles(t.Context(), []importer.File{file}, got, importer.Options{AllowNothing: true})
	if err != nil {
		t.Fatal(err)
	}
	if len(got.Report.Files) == 1 {
		return got, got.Report.Files[0]
	}
	return got, got.Report.Total()
}

// Fuzz checks that any file, read in this format, gives valid records, the same each time.
func Fuzz(f *testing.F, format importer.Format, seeds ...string) {
	format.Recognise = func(*importer.Sample) bool { return true }
	for _, seed := range seeds {
		f.Add([]byte(seed))
		f.Add([]byte(seed[:len(seed)*2/3]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		ReadBytes(t, formats.All, data)
		got, report := ReadBytes(t, importer.Formats{format}, data)
		again, _ := ReadBytes(t, importer.Formats{format}, data)
		if !slices.Equal(got.Messages, again.Messages) || !reflect.DeepEqual(got.Documents, again.Documents) ||
			!reflect.DeepEqual(got.Entities, again.Entities) || !reflect.DeepEqual(got.Days(), again.Days()) {
			t.Error("two imports differ")
		}
		if report.Messages != len(got.Messages) || report.Documents != len(got.Documents) ||
			report.Entities != len(got.Entities) {
			t.Errorf("the report miscounts: %+v", report)
		}
		for _, m := range got.Messages {
			if !utf8.ValidString(m.Content+m.Title) || !m.Position.IsZero() && m.Position.Before(m.Time) ||
				m.Metadata != "" && !jsontext.Value(m.Metadata).IsValid() {
				t.Errorf("bad message %+v", m)
			}
		}
		for _, d := range got.Documents {
			if !utf8.ValidString(d.Content + d.Title + d.Summary) {
				t.Errorf("bad document %+v", d)
			}
		}
		for date, values := range got.Days() {
			for metric, value := range values {
				if _, err := time.Parse(time.DateOnly, date); err != nil || !(value >= 0) || math.IsInf(value, 0) {
					t.Errorf("bad figure: %s %s %v", date, metric, value)
				}
			}
		}
	})
}
