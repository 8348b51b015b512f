package importer

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"mycelium/internal/health"
	"mycelium/internal/memory"
)

// collector is a sink that keeps everything, with the import's report.
type collector struct {
	messages  []memory.Message
	documents []memory.Document
	entities  []memory.Entity
	exports   []health.Export
	samples   []health.Sample
	report    Report
}

func (c *collector) Message(m memory.Message) error {
	c.messages = append(c.messages, m)
	return m.Check()
}

func (c *collector) Document(d memory.Document, _ []string) error {
	c.documents = append(c.documents, d)
	return memory.CheckPath("path", d.Path)
}

func (c *collector) Entity(e memory.Entity) error {
	c.entities = append(c.entities, e)
	return memory.CheckName("name", e.Name)
}

func (c *collector) HealthExport(e health.Export) error {
	c.exports = append(c.exports, e)
	return nil
}

func (c *collector) HealthSamples(samples []health.Sample) error {
	c.samples = append(c.samples, samples...)
	return nil
}

// days returns the figures that an empty vault would end with.
func (c *collector) days() health.Table {
	table := health.Table{}
	for _, e := range c.exports {
		table.Apply(e)
	}
	table.Resample(nil, c.samples)
	return table
}

func (c *collector) texts() []string {
	var texts []string
	for _, m := range c.messages {
		texts = append(texts, m.Content)
	}
	return texts
}

func (c *collector) wantTexts(t *testing.T, want ...string) {
	t.Helper()
	if got := c.texts(); !slices.Equal(got, want) {
		t.Fatalf("got messages %q, want %q; report %s", got, want, encode(t, c.report))
	}
}

// wantNotes checks the first file's notes.
func (c *collector) wantNotes(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, n := range c.report.Files[0].Notes {
		got = append(got, n.String())
	}
	if !slices.Equal(got, want) {
		t.Errorf("got notes %q, want %q", got, want)
	}
}

func (c *collector) wantDamage(t *testing.T, want string) {
	t.Helper()
	if damage := c.report.Total().Damage; !c.report.Damaged() || !strings.Contains(damage.String(), want) {
		t.Errorf("got damage %v, want %q", damage, want)
	}
}

func mustRead(t *testing.T, paths ...string) *collector {
	t.Helper()
	return readWith(t, Options{}, paths...)
}

func readWith(t *testing.T, opts Options, paths ...string) *collector {
	t.Helper()
	c := &collector{}
	var err error
	if c.report, err = Read(t.Context(), paths, c, opts); err != nil {
		t.Fatal(err)
	}
	return c
}

// readText imports a file with this content.
func readText(t *testing.T, content string) *collector {
	t.Helper()
	return mustRead(t, write(t, t.TempDir(), "export", content))
}

// refused checks that path gives no record, and an error that holds cause.
func refused(t *testing.T, path, cause string) {
	t.Helper()
	c := &collector{}
	_, err := Read(t.Context(), []string{path}, c, Options{})
	if memory.CodeOf(err) != memory.Invalid || !strings.Contains(err.Error(), cause) || len(c.messages) > 0 {
		t.Errorf("got %d messages and error %v, want it invalid because %q", len(c.messages), err, cause)
	}
}

func write(t testing.TB, dir, name, content string) string {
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

func encode(t testing.TB, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// zipOf returns an archive of alternating names and contents.
func zipOf(t testing.TB, method uint16, entries ...string) string {
	t.Helper()
	var buf bytes.Buffer
	archive := zip.NewWriter(&buf)
	for entry := range slices.Chunk(entries, 2) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: entry[0], Method: method})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := io.WriteString(w, entry[1]); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return buf.String()
}

// epoch is 2025-01-01T00:00:00Z, which the fixtures' times count from.
const epoch = 1735689600

func array(records ...string) string { return "[" + strings.Join(records, ",") + "]" }

// gptChat returns a ChatGPT conversation. An empty tip is no current_node.
func gptChat(id, tip string, nodes ...string) string {
	return fmt.Sprintf(`{"id":%q,"title":%q,"create_time":%d,"current_node":%q,"mapping":{"root":{"message":null,"parent":null},%s}}`,
		id, "About "+id, epoch, tip, strings.Join(nodes, ","))
}

// gptNode returns a node whose message has these members.
func gptNode(id, parent, role, members string) string {
	return fmt.Sprintf(`%q:{"parent":%q,"message":{"author":{"role":%q},%s}}`, id, parent, role, members)
}

// gptSays returns a node of plain text. A negative second is a null time.
func gptSays(id, parent, role string, second int, text string) string {
	stamp := "null"
	if second >= 0 {
		stamp = fmt.Sprint(epoch + second)
	}
	return gptNode(id, parent, role, `"create_time":`+stamp+`,"content":{"content_type":"text","parts":["`+text+`"]}`)
}

// oneLiner returns a ChatGPT conversation of one message.
func oneLiner(id, text string) string { return gptChat(id, "u", gptSays("u", "root", "user", 1, text)) }

func claudeChat(id string, messages ...string) string {
	return fmt.Sprintf(`{"uuid":%q,"name":%q,"created_at":"2025-01-01T00:00:00Z","chat_messages":%s}`, id, "About "+id, array(messages...))
}

// claudeSays returns a message with these other members.
func claudeSays(id, sender string, second int, members string) string {
	return fmt.Sprintf(`{"uuid":%q,"sender":%q,"created_at":"2025-01-01T00:00:%02d.000000Z",%s}`, id, sender, second, members)
}
