package portability_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/test/harness"
	"mycelium/test/samples"
)

func ms(text string) string {
	t, _ := time.Parse(time.RFC3339, text)
	return fmt.Sprint(t.UnixMilli())
}

func TestAV1VaultComesOverWhole(t *testing.T) {
	t.Parallel()
	dir, h := newV1(t, ""), harness.NewHome(t, "MYCELIUM_TZ=Asia/Tokyo")
	untouched := tree(t, dir)
	fails(t, h.Run("", "import", dir), "needs its own recovery key on stdin")
	fails(t, h.Run(harness.Key, "import", dir), "wrong key")
	rehearsed := imported(h, otherKey, "--dry-run", dir)
	report := imported(h, otherKey, dir)
	has(t, fmt.Sprint(report.Total().Notes), "messages row 4", "entity_links row 6", "attachments row 4")
	if report.Total().Skipped != 3 || report.Messages != rehearsed.Messages || report.Messages.Forgotten != 1 {
		t.Errorf("the report is %+v, and that of the dry run %+v", report, rehearsed)
	}

	got := contentsOf(h, harness.Key)
	day := ms("2024-01-01T00:00:00Z")
	for table, rows := range map[string][]string{
		"messages": {
			"iso | NULL | telegram | user | Ada |  | " + ms("2020-05-06T07:08:07.123Z") + " * Привет 🍄",
			"seconds * assistant * 1600000000500 * by user key",
			"plain * assistant * " + ms("2025-01-02T03:04:05Z") +
				` * {"v1_metadata":"not json","v1_role":"system"} | never encrypted`,
			"photo * 1 | 1 * kite.png * a red kite", "upload-a3 * list.txt", "upload-a4 * key.txt",
		},
		"documents": {"notes/jam | 1 | " + day + " | " + ms("2024-06-01T00:00:00Z") +
			" | 1 | 0 |  |  | Jam | on jam | quince document", "notes/jam~ * oddly placed"},
		"publications": nil,
		"facts":        {"home/city * Lisbon"},
		"fact_history": {"home/city * " + day + " * Berlin"},
		"entities":     {"e1 | person | Ada * Addie | a friend"},
		"links":        {"e1 | fact * home/city", "e1 | document * notes/jam", "e1 | message * iso"},
		"tasks": {"t1 | completed | 1 | kites | 2030-01-31 * " + ms("2024-01-02T00:00:00Z") +
			" | completed * mend the kite", "t2 | pending | 5 |  |  | * water (due: tomorrow)"},
		"mind_files": {"model.md * quince mind", "plain.md * MINDFUL and plain",
			"snapshots/model.md/2024-01-01.md | model.md * earlier mind"},
		"attachments":      {"a1 | kite.png | image/png * 6 | 0 | 1 | photo", "a3 * upload-a3"},
		"attachment_parts": {"a1 | 0 | \x89PNG\x00\xff", "a3 | 0 | a plain upload"},
		"health": {"bedtime_min", "2024-03-01 | resting_hr_bpm | 52", "2024-03-01 | sleep_min | 431.5",
			"2024-03-01 | steps | 0", "waking_min", "strength", "yoga"},
	} {
		if len(got[table]) != len(rows) {
			t.Fatalf("%s holds %q, want %q", table, got[table], rows)
		}
		for i, row := range rows {
			has(t, got[table][i], strings.Split(row, " * ")...)
		}
	}
	lacks(t, fmt.Sprint(got), "dodo")
	has(t, call(h, "getHealthData", args{"to": "2024-03-01"}),
		"bedtime 23:10, waking 06:40, strength training workouts 1, yoga workouts 2")
	has(t, h.Must("search", "привет"), "[message:iso]")
	has(t, call(h, "importMessages", args{"messages": []args{{"id": "gone", "content": "dodo"}}}), "forgotten")
	h.Must("check")
	imported(h, otherKey, filepath.Join(dir, "mycelium.db"))
	got.areIn(h, harness.Key, "a repeat")
	if !maps.Equal(untouched, tree(t, dir)) {
		t.Error("the V1 folder was changed")
	}
}

func TestAWornV1VaultGivesWhatItCan(t *testing.T) {
	t.Parallel()
	dir := newV1(t, `UPDATE messages SET content = substr(content, 1, 90) WHERE id = 'iso';
		UPDATE messages SET metadata = '`+envelope(t, "{}", "personal", "")[:30]+`' WHERE id = 'seconds';
		DROP TABLE tasks; CREATE VIEW tasks AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n) SELECT id FROM n;`)
	agent := t.TempDir()
	check(t, os.Rename(filepath.Join(dir, "mind", "mind"), filepath.Join(agent, "mind")))
	remove(t, dir, "kcv.json mind")
	fails(t, harness.NewHome(t).Run(harness.Key, "import", "--dry-run", dir), "wrong key")

	h := harness.NewHome(t, "USER_MASTER_KEY="+otherKey)
	fails(t, h.Run("", "import", dir), "messages row 1 has a content that is cut short",
		"messages row 2 has a metadata", "MYCELIUM_AGENT_ROOT")
	fails(t, h.With("MYCELIUM_AGENT_ROOT="+agent).Run("", "import", dir), "Mind files: 3 new")
	got := fmt.Sprint(contentsOf(h, otherKey))
	has(t, got, "by user key", "quince document", "quince mind")
	lacks(t, got, "eyJ2Ijo")
}

func TestAV1VaultInTheDataFolderIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir := newV1(t, "")
	h := harness.NewHome(t, "MYCELIUM_DATA_DIR="+dir)
	refused := func(want ...string) {
		t.Helper()
		untouched := tree(t, dir)
		for _, command := range []string{"init", "stdio", "key rotate", "import " + dir} {
			fails(t, h.Run("", strings.Fields(command)...), want...)
		}
		if !maps.Equal(untouched, tree(t, dir)) {
			t.Error("the V1 folder was changed")
		}
	}
	refused("V1 vault", "mycelium import")
	write(t, filepath.Join(dir, "mycelium.db"), strings.Repeat("\x8f\x01noise", 2000))
	refused("SQLCipher")
	fails(t, harness.NewHome(t).Run(otherKey, "import", dir), "SQLCipher")
}

func TestTheSampleV1Vault(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(samples.Dir(t), "v1-vault")
	type item struct {
		ID, Content, Role, Source, ConversationID, Path, Title, Summary, Category, Key, Value, Confidence string
		EntityType, Name, Entity, Type, Status, Deadline, ProjectPath                                     string
		Timestamp                                                                                         time.Time
		CreatedAt                                                                                         time.Time `json:"created_at"`
		Metadata                                                                                          struct{ Sender string }
		Aliases                                                                                           []string
		Priority                                                                                          int
		Forgotten                                                                                         bool
		memory.Marks
	}
	want := harness.Decode[struct {
		Messages, Documents, Facts, Entities, Links, Tasks []item
		MindFiles                                          map[string]string
		Counts                                             map[string]int
	}](t, read(t, dir, "expected.json"))
	h := harness.NewHome(t)
	report := imported(h, read(t, dir, "key.txt"), dir)
	same := func(got, want any) {
		t.Helper()
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	same(map[string]int{
		"messageRows": report.Messages.New + report.Messages.Forgotten, "liveMessages": report.Messages.New,
		"documents": report.Documents.New, "facts": report.Facts.New,
		"entities": report.Entities.New, "links": report.Links.New, "tasks": report.Tasks.New,
		"mindFiles": report.MindFiles.New,
	}, want.Counts)
	inVault(h, harness.Key, func(v *vault.Vault) {
		check(t, v.Read(t.Context(), memory.Owner, func(r *vault.Reader) error {
			facts := map[string]string{}
			find := func(kind memory.Kind, id string) vault.Handle {
				found, err := r.Find(memory.Ref{Kind: kind, ID: cmp.Or(facts[id], id)})
				check(t, err)
				return found
			}
			for _, w := range want.Messages {
				if same(r.WasForgotten(memory.Ref{Kind: memory.KindMessage, ID: w.ID}), w.Forgotten); !w.Forgotten {
					m := r.Message(find(memory.KindMessage, w.ID))
					same([]any{m.Content, m.Role, m.Source, m.Conversation, m.Author, m.Time, m.Marks},
						[]any{
							w.Content, w.Role, w.Source, w.ConversationID, w.Metadata.Sender,
							cmp.Or(w.Timestamp, w.CreatedAt), w.Marks,
						})
				}
			}
			for _, w := range want.Documents {
				d := r.Document(find(memory.KindDocument, w.Path))
				same([]any{d.Title, d.Summary, d.Content}, []any{w.Title, w.Summary, w.Content})
			}
			for _, w := range want.Facts {
				facts[w.ID] = memory.FactRef(w.Category, w.Key).ID
				f := r.Fact(find(memory.KindFact, w.ID))
				same([]any{f.Value, f.Confidence, f.Marks}, []any{w.Value, w.Confidence, w.Marks})
			}
			for _, w := range want.Entities {
				e := r.Entity(find(memory.KindEntity, w.ID))
				same([]any{e.Type, e.Name, e.Summary, e.Aliases, e.Marks}, []any{
					w.EntityType, w.Name, w.Summary, w.Aliases, w.Marks,
				})
			}
			for _, w := range want.Links {
				same(slices.Contains(r.LinkedItems(find(memory.KindEntity, w.Entity)),
					find(memory.Kind(w.Type), w.ID)), true)
			}
			for _, w := range want.Tasks {
				task := r.Task(find(memory.KindTask, w.ID))
				same([]any{
					task.Content, task.Status, task.Priority, task.Project, task.Deadline.Start.Format(time.DateOnly),
				},
					[]any{w.Content, w.Status, cmp.Or(w.Priority, 3), w.ProjectPath, cmp.Or(w.Deadline, "0001-01-01")})
			}
			for name, text := range want.MindFiles {
				h, _ := r.Lookup(memory.KindMindFile, name)
				same(r.MindFile(h).Content, text)
			}
			return nil
		}))
	})
}
