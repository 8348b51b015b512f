package sink

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/export"
	"mycelium/internal/transfer/importer"
)

func (r *rig) exportTo(dir string) {
	_, err := export.Vault(r.Context(), r.vault, dir, nil, func(string, int, int) {})
	r.ok(err)
}

// fill stores items of several kinds, as their owner would. Vaults that are filled alike overlap.
func (r *rig) fill(random *rand.Rand) {
	word := func() string { return fmt.Sprint("word", random.IntN(3)) }
	r.save("plans/"+word(), word())
	r.save("states/dreams", word())
	r.change(func(w *vault.Writer) error {
		fact, _, _ := w.SaveFact("home", word(), word(), "stated")
		entity, _, _ := w.SaveEntity("person", "Ana", word(), []string{word()})
		w.Link(entity, fact)
		w.Mark(vault.MarkChange{Pinned: new(random.IntN(2) == 0), Sensitive: new(random.IntN(2) == 0)}, fact, entity)
		_, err := w.AddMessages([]memory.Message{{
			ID: word(), Role: memory.RoleUser, Source: "mcp", Conversation: "talk", Time: w.Now, Content: "hello",
			Captured: true,
			Marks:    memory.Marks{Pinned: random.IntN(2) == 0},
		}})
		return err
	})
}

// importAnything imports one of a few things, which overlap with each other.
func (r *rig) importAnything(random *rand.Rand, exports []string) Report {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	flags := []string{pick("order=dmy", "order=mdy"), pick("", "tz=Asia/Tokyo", "tz=Europe/Berlin"),
		pick("", "me=Tom", "me=Ilse")}
	switch random.IntN(5) {
	case 0:
		return r.imports(r.chat(pick("Ilse", "Potter"), pick("", kilnLine)), flags...)
	case 1:
		return r.imports(r.write("a.csv", "time,author,text", "01/02/2025 09:00,Tom,one", "01/02/2025 10:00,Ilse,two",
			pick("", "03/02/2025 10:00,Ilse,three")), flags...)
	case 2:
		r.write("Notes/"+pick("a.md", "b.md"), pick("alpha", "alpha beta", "gamma"))
		return r.imports("Notes")
	case 3:
		return r.imports(r.write("memory.json",
			`{"type":"entity","name":"`+pick("Ana", "Bo")+`","entityType":"person","observations":["`+
				pick("sings", "rows")+`"]}`))
	}
	return r.imports(pick(exports...))
}

func TestImportsAndTheirUndoingLeaveTheVaultAsItWas(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		random, r := rand.New(rand.NewPCG(seed, 1)), newRig(t)
		exports := []string{"export1", "export2"}
		r.fill(random)
		for _, name := range exports {
			other := newRig(t)
			other.fill(random)
			other.importAnything(rand.New(rand.NewPCG(seed, 2)), []string{other.write("x.md", "x")})
			other.save("plans/gone", "to be forgotten")
			other.forget("forgotten")
			other.exportTo(r.at(name))
		}
		for round := range 8 {
			before := r.snapshot()
			var reports []Report
			for range 1 + random.IntN(4) {
				reports = append(reports, r.importAnything(random, exports))
			}
			for _, i := range random.Perm(len(reports)) {
				r.undo(reports[i])
			}
			r.same(fmt.Sprintf("seed %d, round %d", seed, round), r.snapshot(), before)
			r.importAnything(random, exports) // this one stays, under the next round's
		}
	}
}

func TestWhatAnotherImportAlsoBroughtStays(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write("A/a.md", "one")
	first, short := r.imports("A"), r.imports(r.chat("Ilse"), "order=dmy")
	r.write("A/a.md", "two")
	second, third, long := r.imports("A"), r.imports("A"), r.imports(r.chat("Ilse", kilnLine))
	r.same("kept", r.undo(short).Kept, 4)
	r.same("removed", r.undo(long).Removed, map[memory.Kind]int{memory.KindMessage: 5})
	r.undo(second)
	r.holds("A/a.md: two")
	r.undo(third)
	r.holds("A/a.md: one")
	r.undo(first)
	r.same("the vault", r.snapshot(), []string(nil))
}

func TestLaterEditsMarksAndForgetsStand(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	write := func(text string, names ...string) Report {
		for _, name := range names {
			r.write("A/"+name+".md", text+" "+name)
		}
		return r.imports("A")
	}
	write("old", "edited", "marked", "forgotten")
	second := write("new", "edited", "marked", "forgotten", "added", "secret")
	r.save("notes/A/edited.md", "mine")
	r.save("notes/A/added.md", "mine too")
	r.mark("marked")
	r.mark("secret")
	r.forget("forgotten")
	r.undo(second)
	r.holds("A/added.md: mine too", "A/edited.md: mine", "A/marked.md: old marked*")
	r.imports("A")
	r.holds("A/added.md: mine too", "A/edited.md: mine", "A/marked.md: new marked*", "A/secret.md: new secret*")
}

func TestForgetsAndMarksOutlastAnUndoAndAnotherReading(t *testing.T) {
	t.Parallel()
	table := func(r *rig, friend string) string {
		return r.write("a.csv", "time,author,text", "01/02/2025 09:12,"+friend+",glaze evening?",
			"01/02/2025 09:14,Tom,with blue bowls", "01/02/2025 09:15,"+friend+",the code is 7741",
			"02/02/2025 09:20,"+friend+",see you there")
	}
	chat := func(r *rig, friend string) string { return r.chat(friend) }
	for name, c := range map[string]struct {
		file   func(r *rig, friend string) string
		friend string
		flags  []string
	}{
		"a chat's dates":     {chat, "Ilse", []string{"order=mdy"}},
		"a renamed contact":  {chat, "Potter", []string{"order=dmy"}},
		"a rename and flags": {chat, "Potter", []string{"order=mdy", "tz=Asia/Tokyo"}},
		"a table's dates":    {table, "Ilse", []string{"order=mdy"}},
		"a table's zone":     {table, "Ilse", []string{"order=dmy", "tz=Asia/Tokyo"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			mistake := r.imports(c.file(r, c.friend), c.flags...)
			r.forget("7741")
			r.mark("blue bowls")
			r.undo(mistake)
			for range 2 {
				r.imports(c.file(r, "Ilse"), "order=dmy", "tz=UTC")
				r.holds("02-01 09:12 other: glaze evening?", "02-01 09:14 other: with blue bowls*",
					"02-02 09:20 other: see you there")
			}
		})
	}
}

func TestAutomaticImportsBringNothingBack(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.save("notes/A/mine.md", "my words")
	r.write("A/mine.md", "my words, changed")
	r.write("A/new.md", "new")
	r.write("A/memory.json", `{"type":"entity","name":"Bo","entityType":"person","observations":["rows"]}`)
	rows := []string{"time,text", "2025-02-01 09:00,one"}
	r.write("A/a.csv", rows...)
	mistake := r.imports("A")
	r.follows("A")
	r.undo(mistake)
	r.write("A/a.csv", append(rows, "2025-02-01 10:00,two")...)
	r.same("entities", r.follows("A").Entities, memory.Tally{Undone: 1})
	r.holds("02-01 10:00 user: two", "A/mine.md: my words")
	r.imports("A")
	r.holds("02-01 09:00 user: one", "02-01 10:00 user: two", "A/mine.md: my words, changed", "A/new.md: new")
}

func TestAHookHasOneRecordADay(t *testing.T) {
	t.Parallel()
	now := time.Date(2025, 2, 1, 9, 0, 0, 0, time.UTC)
	opts := testOptions
	opts.Now = func() time.Time { return now }
	r := openRig(t, filepath.Join(t.TempDir(), "vault.db"), opts)
	hook := func(id string) vault.Outcome {
		m := memory.Message{ID: id, Role: memory.RoleUser, Source: "codex", Time: now, Content: id}
		outcomes, err := Messages(memory.WithViewer(r.Context(), memory.Assistant), r.vault, memory.ViaHook,
			"codex", []memory.Message{m})
		r.ok(err)
		return outcomes[0]
	}
	for _, id := range []string{"a", "b", "c", "d"} {
		hook(id)
		now = now.Add(6 * time.Hour)
	}
	var imports []memory.Import
	r.read(func(reader *vault.Reader) { imports, _ = reader.Imports() })
	r.same("records", len(imports), 2)
	r.undo(Report{Import: imports[1].ID})
	r.same("again", hook("a"), vault.Undone)
	r.holds("02-02 03:00 user: d")
}

func TestImportsTravelInAnExport(t *testing.T) {
	t.Parallel()
	old, r := newRig(t), newRig(t)
	old.save("plan", "mine")
	chat := old.imports(old.chat("Ilse"), "order=dmy", "tz=Asia/Tokyo")
	old.imports(old.write("A/a.md", "note"))
	old.exportTo(r.at("export"))
	whole := r.imports("export")
	later := r.imports(r.chat("Ilse", kilnLine))
	r.same("remembered", slices.ContainsFunc(later.Files,
		func(f importer.FileReport) bool { return f.Zone == "Asia/Tokyo" }), true)
	r.undo(later)
	r.undo(chat)
	r.holds("A/a.md: note", "plan: mine")
	r.undo(whole)
	r.same("records", len(r.records()), 0)
}
