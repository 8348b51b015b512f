// Package formattest has the helpers and fixtures that the tests of all formats share.
package formattest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"

	"mycelium/internal/health"
	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats"
	"mycelium/internal/transfer/importer"
)

func (c *Result) IDs() []string {
	var ids []string
	for _, m := range c.Messages {
		ids = append(ids, m.ID)
	}
	return ids
}

// WantDocuments checks each document's title and content, joined by ": ".
func (c *Result) WantDocuments(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, d := range c.Documents {
		got = append(got, d.Title+": "+d.Content)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got documents %q, want %q; report %s", got, want, Encode(t, c.Report))
	}
}

func (c *Result) WantDays(t *testing.T, want health.Table) {
	t.Helper()
	if diff := cmp.Diff(want, c.Days()); diff != "" {
		t.Error(diff)
	}
}

// Result is a sink that keeps everything, with the import's report.
type Result struct {
	Messages  []memory.Message
	Documents []memory.Document
	Entities  []memory.Entity
	Exports   []health.Export
	samples   []health.Sample
	Report    importer.Report
}

func (c *Result) Message(m memory.Message) error {
	c.Messages = append(c.Messages, m)
	return m.Check()
}

func (c *Result) Document(d memory.Document, _ []string) error {
	c.Documents = append(c.Documents, d)
	return memory.CheckPath("path", d.Path)
}

func (c *Result) Entity(e memory.Entity) error {
	c.Entities = append(c.Entities, e)
	return memory.CheckName("name", e.Name)
}

func (c *Result) HealthExport(e health.Export) error {
	c.Exports = append(c.Exports, e)
	return nil
}

func (c *Result) HealthSamples(samples []health.Sample) error {
	c.samples = append(c.samples, samples...)
	return nil
}

// Days returns the figures that an empty vault would end with.
func (c *Result) Days() health.Table {
	return health.DaysOf(c.Exports, c.samples)
}

func (c *Result) texts() []string {
	var texts []string
	for _, m := range c.Messages {
		if strings.Contains(m.Metadata, `"superseded":true`) {
			m.Content = "~" + m.Content
		}
		texts = append(texts, m.Content)
	}
	return texts
}

// WantLeftOut checks what the report counts as left out.
func (c *Result) WantLeftOut(t *testing.T, want map[string]int) {
	t.Helper()
	if diff := cmp.Diff(want, c.Report.Total().LeftOut); diff != "" {
		t.Error(diff)
	}
}

// WantTexts checks the messages' texts. A superseded one is written with "~" before it.
func (c *Result) WantTexts(t *testing.T, want ...string) {
	t.Helper()
	if got := c.texts(); !slices.Equal(got, want) {
		t.Fatalf("got messages %q, want %q; report %s", got, want, Encode(t, c.Report))
	}
}

// WantNotes checks the first file's notes.
func (c *Result) WantNotes(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, n := range c.Report.Files[0].Notes {
		got = append(got, n.String())
	}
	if !slices.Equal(got, want) {
		t.Errorf("got notes %q, want %q", got, want)
	}
}

func (c *Result) WantDamage(t *testing.T, want string) {
	t.Helper()
	if damage := c.Report.Total().Damage; !c.Report.Damaged() || !strings.Contains(damage.String(), want) {
		t.Errorf("got damage %v, want %q", damage, want)
	}
}

func MustRead(t *testing.T, paths ...string) *Result {
	t.Helper()
	return ReadWith(t, importer.Options{}, paths...)
}

func ReadWith(t *testing.T, opts importer.Options, paths ...string) *Result {
	t.Helper()
	c := &Result{}
	var err error
	if c.Report, err = formats.All.Read(t.Context(), paths, c, opts); err != nil {
		t.Fatal(err)
	}
	return c
}

// ReadText imports a file with this content.
func ReadText(t *testing.T, content string) *Result {
	t.Helper()
	return MustRead(t, Write(t, t.TempDir(), "export", content))
}

// Refused checks that path gives no record, and an error that holds cause.
func Refused(t *testing.T, path, cause string) {
	t.Helper()
	c := &Result{}
	_, err := formats.All.Read(t.Context(), []string{path}, c, importer.Options{})
	if memory.CodeOf(err) != memory.Invalid || !strings.Contains(err.Error(), cause) || len(c.Messages) > 0 {
		t.Errorf("got %d messages and error %v, want it invalid because %q", len(c.Messages), err, cause)
	}
}

func Write(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func Encode(t testing.TB, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func Recode(t *testing.T, e encoding.Encoding, s string) string {
	t.Helper()
	s, err := e.NewEncoder().String(s)
	if err != nil {
		t.Fatal(err)
	}
	return s
}
