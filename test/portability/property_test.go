package portability_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mycelium/internal/health"
	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/test/harness"
	"mycelium/test/samples"
)

var (
	awkwardNames = []string{
		"notes", "Notes", "NOTES", "notes.md", "café", "cafe\u0301", "ß", "SS", "CON", "nul.txt", "a:b", `..\..\up`,
		`C:\x`, ".git", "end.", "end ", "50%25", "a]b",
		"東京", "🍄", "=1+1", "notes (2)", "1.txt", strings.Repeat("長", 60),
	}
	awkwardWords = []string{
		"quince", "Привет", "東京", "🍄", "\n", "\r\n", "\t", " ", `"`, `\`, "\x00", "\u2028", "\ufeff", "\ufffd",
		"<b>&amp;", "=SUM(A1)", "$&", "%25", "e\u0301", "null",
	}
)

// chance builds a vault through the calls that the tools make.
type chance struct {
	*rand.Rand
	t     testing.TB
	v     *vault.Vault
	items []memory.Ref
}

func pick[T any](c *chance, from ...T) T { return from[c.IntN(len(from))] }

func (c *chance) name() string { return pick(c, awkwardNames...) }

func (c *chance) path() string {
	if c.IntN(8) == 0 {
		return "states/dreams" // mirrored in a mind file
	}
	path := pick(c, awkwardNames[:4]...)
	for range c.IntN(3) {
		path += "/" + c.name()
	}
	return path
}

func (c *chance) text() string {
	text := "w"
	for range c.IntN(12) {
		text = pick(c, text+pick(c, awkwardWords...), pick(c, awkwardWords...)+text)
	}
	if c.IntN(60) == 0 {
		text += strings.Repeat("長い文 ", 20_000)
	}
	return text
}

func (c *chance) maybe(text string) string { return pick(c, "", text) }

func (c *chance) time() time.Time { return time.UnixMilli(c.Int64N(4e12) - 1e12).UTC() }

// item returns a live item of one of these kinds, if it happens on one.
func (c *chance) item(r *vault.Reader, kinds ...memory.Kind) (vault.Handle, bool) {
	kind := pick(c, kinds...)
	for _, i := range c.Perm(len(c.items)) {
		if c.items[i].Kind == kind {
			h, err := r.Find(c.items[i])
			return h, err == nil
		}
	}
	return vault.Handle{}, false
}

// change makes one change. Some are refused, as they would be for a caller.
func (c *chance) change(w *vault.Writer) {
	note := func(h vault.Handle, err error) {
		if err == nil {
			c.items = append(c.items, w.Ref(h))
		}
	}
	switch c.IntN(13) {
	case 0, 1:
		m := memory.Message{
			ID: fmt.Sprint(c.name(), c.Uint32()), Role: pick(c, memory.RoleUser, memory.RoleAssistant),
			Author: c.maybe(c.name()), Agent: c.maybe("agent"),
			Source: pick(c, "mcp", "muse", ""), Conversation: c.maybe(c.name()), Time: c.time(),
			Position: pick(c, time.Time{}, c.time()),
			Content:  c.text(), Metadata: pick(c, "", "{}", `{"n":12345678901234567890,"z":"<é>","a":[1.50]}`, "null"),
		}
		m.Title, m.Unconfirmed = c.maybe("About "+m.Conversation), c.IntN(4) == 0
		m.Captured = c.IntN(3) == 0
		w.Remember(memory.Remembered{Kind: memory.RememberedOwner, Name: c.name()})
		_, err := w.AddMessages([]memory.Message{m})
		check(c.t, err)
		c.items = append(c.items, m.Ref(), memory.Ref{Kind: memory.KindConversation, ID: m.Conversation})
	case 2:
		note(w.SaveDocument(memory.Document{
			Path: c.path(), Content: c.maybe(c.text()), Title: c.maybe(c.name()), Summary: c.maybe(c.text()),
			Folder: c.maybe("f"), Canvas: c.maybe("c"),
		}))
	case 3:
		if h, ok := c.item(&w.Reader, memory.KindDocument); ok {
			d := w.Document(h)
			note(w.SaveDocument(memory.Document{Path: d.Path, Content: c.maybe(d.Content) + c.text()}))
		}
	case 4:
		h, _, _ := w.SaveFact(pick(c, "home", "HOME", "a/b%2F"), pick(c, "city", "x/y]"), c.text(),
			pick(c, "stated", "inferred"))
		note(h, nil)
		for range 2 {
			if source, ok := c.item(&w.Reader, memory.SourceKinds...); ok {
				f := w.Fact(h)
				h, _, err := w.SaveFactFrom([]vault.Handle{source}, f.Category, pick(c, f.Key, "job"),
					pick(c, f.Value, c.text()), "stated")
				note(h, err)
			}
		}
	case 5:
		h, _, err := w.SaveEntity(pick(c, "person", "place"), c.name(), c.maybe(c.text()), []string{c.maybe(c.name())})
		note(h, err)
		if other, ok := c.item(&w.Reader, memory.KindEntity); ok && err == nil && other != h && c.IntN(4) == 0 {
			check(c.t, w.MergeEntities(other, h))
		}
	case 6:
		entity, found := c.item(&w.Reader, memory.KindEntity)
		if item, ok := c.item(&w.Reader, memory.KindMessage, memory.KindDocument, memory.KindFact); ok && found {
			w.Link(entity, item)
		}
	case 7:
		if h, ok := c.item(&w.Reader, memory.Kinds...); ok {
			w.Mark(vault.MarkChange{Pinned: new(c.IntN(2) == 0), Sensitive: new(c.IntN(2) == 0)}, h)
		}
	case 8:
		task := memory.Task{
			ID: fmt.Sprint("t", c.Uint32()), Content: c.text(), Status: memory.Pending, Priority: 1 + c.IntN(5),
			Project: c.maybe(c.path()), Created: w.Now,
		}
		if c.IntN(3) > 0 {
			task.Deadline = pick(c, memory.Moment{Start: w.Now}, memory.Moment{
				Start: memory.AddDays(w.Now, 3), WholeDay: true,
			})
			task.Repeat, task.Anchor = pick(c, memory.Repeat{}, memory.Repeat{Every: 3, Unit: "month"}), task.Deadline
		}
		task.SetStatus(pick(c, memory.Pending, memory.Completed, memory.Skipped), w.Now)
		w.SaveTask(task)
		c.items = append(c.items, task.Ref())
	case 9:
		name := pick(c, "model.md", "Model.md", "dreams.md", "model.md/inner", "Snapshots/x")
		w.Snapshot(name)
		check(c.t, w.WriteMindFile(name, c.maybe(c.text())))
		c.items = append(c.items, memory.Ref{Kind: memory.KindMindFile, ID: name})
	case 10:
		metric := pick(c, memory.Steps, memory.HRV, memory.Sleep)
		w.SaveHealthDay(memory.HealthDay{
			Date:   c.time().Format(time.DateOnly),
			Values: map[memory.Metric]float64{metric: pick(c, 0, -1.5, 1e-7, c.Float64()*1e5)},
		})
		start := c.time().In(time.FixedZone("", 1800*(c.IntN(40)-20)))
		_, offset := start.Zone()
		if c.IntN(2) == 0 {
			w.StoreHealthSamples([]health.Sample{{Metric: metric, Start: start, End: start.Add(time.Hour),
				UTCOffset: offset,
				Value:     c.Float64(), Source: c.maybe("Watch"), Total: c.IntN(2) == 0}}, c.maybe("phone"))
			break
		}
		var collector health.Collector
		collector.Add(health.Sample{Metric: metric, Start: start, End: start, Value: c.Float64(), Source: "Watch"})
		w.StoreHealthExport(collector.Export(memory.HealthExport{Format: "apple-health", Made: c.time()}))
	default:
		if h, ok := c.item(&w.Reader, memory.KindDocument); ok &&
			w.Publish(h, pick(c, memory.Public, memory.ByLink), "") == nil {
			w.AddShareLink(h, pick(c, time.Time{}, w.Now.AddDate(50, 0, 0)))
			if c.IntN(5) == 0 {
				w.Withdraw(h)
			}
		}
	}
}

func (c *chance) round() {
	ctx := c.t.Context()
	check(c.t, c.v.Write(ctx, memory.Owner, func(w *vault.Writer) error {
		for range 15 {
			c.change(w)
		}
		return nil
	}))
	check(c.t, c.v.Write(ctx, memory.Owner, func(w *vault.Writer) error {
		d := memory.Document{
			Path: fmt.Sprint("notes/read", c.Uint32()), Content: c.text(), Revision: 1, Created: w.Now, Updated: w.Now,
		}
		d.Origin = memory.Origin{File: "/" + d.Path, Hash: memory.TextHash(d.Content)}
		_, err := w.Merge(&d)
		return err
	}))
	data := bytes.Repeat([]byte{byte(c.Uint32()), 0xff, 0}, pick(c, 1, 1, 100, 400_000))
	a, _, err := c.v.Upload(ctx, memory.Owner, c.maybe(pick(c, "../../x.png", c.name())), c.maybe("image/png"),
		bytes.NewReader(data), c.IntN(2) == 0)
	check(c.t, err)
	c.items = append(c.items, a.Ref())
	if _, err := c.v.Forget(ctx, memory.Owner,
		vault.Named(pick(c, c.items...))); memory.CodeOf(err) == memory.Internal {
		c.t.Fatal(err)
	}
}

// fill gives the home a random vault with something in every table, and returns its contents.
func fill(h *harness.Home, seed uint64) contents {
	h.T.Helper()
	var all contents
	inVault(h, harness.Key, func(v *vault.Vault) {
		c := &chance{Rand: rand.New(rand.NewPCG(seed, 7)), t: h.T, v: v}
		for rounds, full := 0, false; !full; rounds++ {
			if rounds == 100 {
				maps.DeleteFunc(all, func(_ string, rows []string) bool { return len(rows) > 0 })
				h.T.Fatalf("some table stays empty: %v", all)
			}
			c.round()
			pages := v.OpenPublished()
			for _, row := range all["publications"] {
				pages.CountVisit(strings.Split(row, " | ")[1])
			}
			check(h.T, pages.Close())
			all, full = contentsOf(h, harness.Key), rounds >= 6
			for _, rows := range all {
				full = full && len(rows) > 0
			}
		}
	})
	return all
}

func TestARandomVaultSurvivesExportBackupAndRotation(t *testing.T) {
	t.Parallel()
	for seed := range samples.Size[uint64](1, 3, 100) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			first := harness.NewHome(t)
			want := fill(first, seed)
			export := exported(first)
			if report := imported(first, "", export); changes(report) > 0 {
				t.Errorf("a vault's own export changed it: %+v", report)
			}
			want.areIn(first, harness.Key, "importing its own export")

			// Each later step starts from the result of the one before.
			second := keyInFile(t).With("MYCELIUM_TZ=Pacific/Kiritimati")
			if report := imported(second, "", export); report.Total().Skipped > 0 {
				t.Errorf("records were skipped: %v", report.Total().Notes)
			}
			want.areIn(second, harness.Key, "export and import")

			backup := filepath.Join(second.Dir, "vault.backup")
			second.Must("backup", backup)
			call(second, "captureMessage", args{"content": "after the backup"})
			second.Must("key", "rotate")
			key := second.Must("key", "show")
			succeeds(t, second.Run(harness.Key, "restore", backup))
			want.areIn(second, key, "backup, rotation and restore")

			second.Must("key", "rotate")
			want.areIn(second, second.Must("key", "show"), "another rotation")
			second.Must("check")
		})
	}
}
