package demo

import (
	"errors"
	"fmt"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// A key that comes again corrects the fact.
var facts = []struct {
	daysAgo                          int
	category, key, value, confidence string
}{
	{410, "identity", "name", "Wren Halloway, a fictional person", "stated"},
	{400, "identity", "home", "A rented flat over the chandlery in Port Ember", "stated"},
	{380, "work", "occupation", "Freelance mapmaker", "stated"},
	{300, "work", "atlas_deadline", "To the printer by midsummer", "stated"},
	{260, "preferences", "coffee", "Black, and never after noon", "stated"},
	{210, "identity", "home", "The old net loft in Little Mossing", "stated"},
	{150, "work", "atlas_deadline", "To the printer by the autumn", "stated"},
	{120, "preferences", "answers", "Short, with the reason first", "inferred"},
	{95, "health", "shoulder", "Strained while swimming; the physio says to build up slowly", "stated"},
	{60, "preferences", "best_hours", "Draws best before ten in the morning", "inferred"},
	{12, "work", "atlas_deadline", "Final proofs to Driftwood Press within the month", "stated"},
}

var entities = []struct{ kind, name, alias, summary string }{
	{"place", "Plot 14", "the allotment", "Tomatoes, beans and one hive, behind the chapel."},
	{"org", "Driftwood Press", "", "The small publisher of the atlas."},
	{"project", "Atlas of the Tern Isles", "the atlas", "Eighteen hand-drawn maps of an imaginary archipelago."},
	{"person", "Tobiah Fennimore", "Tobiah", "Keeps the next plot, and knows everything about bees."},
	{"person", "Marit Oakum", "Marit", "Swimming partner. Reads tide tables for pleasure."},
	{"person", "Ines Quillfeather", "Ines", "Editor at Driftwood Press. Prefers a call to an email."},
}

const atlasPlan = `---
tags: [atlas, print]
publisher: Driftwood Press
style: "[[House style for the maps]]"
---
# Plan for the atlas

Eighteen maps of the Tern Isles, drawn by hand and printed in four colours by Driftwood Press.

## Where things stand

- [x] Survey the coastline of Great Tern
- [x] Agree the place names with the islanders
- [ ] Correct the colour of the sea
- [ ] Write the [[gazetteer]]

> [!warning] Before the proofs go
> Check the lettering against the [[style|house style]], and the soundings against [[The Skerry crossing]].

## The book

| Part | Choice |
|---|---|
| Paper | Cream, uncoated |
| Binding | Sewn, so that the maps lie flat |
| Copies | 750 |

> A map is finished when there is nothing left to take off it.
`

// A path that comes again is a new revision.
var documents = []struct {
	daysAgo              int
	path, title, content string
}{
	{200, "atlas/plan", "Plan for the atlas",
		strings.NewReplacer("[x]", "[ ]", "Eighteen", "Twelve", "750", "300").Replace(atlasPlan)},
	{170, "garden/planting", "What grows where", "Beans follow onions, and onions follow potatoes. " +
		"The [[hive-log|hive]] stays by the hedge.\n\n1. North bed: broad beans\n2. Middle bed: " +
		"leeks and beetroot\n3. South bed: tomatoes\n"},
	{130, "swimming/skerry-crossing", "The Skerry crossing", "Two and a half kilometres from the harbour steps to " +
		"the light. Go at slack water, with Marit, and a kayak alongside.\n\n## Kit\n\n- Orange cap\n- Tow float\n- " +
		"A flask of something hot\n"},
	{80, "atlas/plan", "", strings.NewReplacer("[x] Agree", "[ ] Agree", "750", "500",
		"Sewn, so that the maps lie flat", "Glued").Replace(atlasPlan)},
	{64, "atlas/style", "House style for the maps", "Water is lettered in italic, land in roman. Contours come every " +
		"ten metres, and cliffs are drawn with hachures.\n\nIt holds for every map in the [[plan]]. #atlas\n"},
	{33, "garden/hive-log", "Hive log",
		"The queen is marked green. Six frames of brood at the last look, and a full box of honey left for winter.\n"},
	{9, "kitchen/rye-loaf", "A dependable rye loaf", "Mix 400 g of rye flour, 350 g of water, 100 g of starter and 9 " +
		"g of salt. Leave it until the top cracks, then bake for an hour.\n\nWait a day before you cut it.\n"},
	{2, "atlas/plan", "", atlasPlan},
}

var summaries = map[string]string{"atlas/plan": "Eighteen maps of the Tern Isles, and what is left to do before they " +
	"go to print."}

// addRecords winds the writer's clock back, so that each record has a past.
func addRecords(w *vault.Writer) (err error) {
	now := w.Now
	defer func() { w.Now = now }()
	for _, f := range facts {
		w.Now = now.AddDate(0, 0, -f.daysAgo)
		_, _, failure := w.SaveFact(f.category, f.key, f.value, f.confidence)
		err = errors.Join(err, failure)
	}
	for _, e := range entities {
		_, _, failure := w.SaveEntity(e.kind, e.name, e.summary, strings.FieldsFunc(e.alias, func(r rune) bool {
			return r == ','
		}))
		err = errors.Join(err, failure)
	}
	for _, d := range documents {
		w.Now = now.AddDate(0, 0, -d.daysAgo)
		_, failure := w.SaveDocument(memory.Document{
			Path: d.path, Title: d.title, Summary: summaries[d.path], Content: d.content,
		})
		err = errors.Join(err, failure)
	}
	return err
}

// undated stands for the deadline of a task that has none.
const undated = 1000

var tasks = []struct {
	inDays, priority         int
	content, project, repeat string
	done                     bool
}{
	{-2, 2, "Chase the invoice for the ferry map", "studio", "", false},
	{0, 3, "Feed the sourdough starter", "household", "every 3 days", false},
	{1, 1, "Send Ines the corrected proofs", "atlas", "", false},
	{4, 3, "Turn the compost", "household", "weekly", false},
	{19, 3, "Order seeds for the north bed", "garden", "", false},
	{undated, 4, "Learn to letter with a brush", "", "", false},
	{-6, 3, "Return Tobiah's honey press", "garden", "", true},
	{-11, 2, "Choose the paper for the atlas", "atlas", "", true},
}

func addTasks(w *vault.Writer) (err error) {
	for i, t := range tasks {
		task := memory.Task{
			ID: fmt.Sprint("demo-task-", i), Content: t.content, Status: memory.Pending, Priority: t.priority,
			Project: t.project, Created: w.Now.AddDate(0, 0, -20),
		}
		if t.inDays != undated {
			task.Deadline = memory.Moment{Start: memory.AddDays(w.Now, t.inDays), WholeDay: true}
		}
		if t.repeat != "" {
			if task.Repeat, err = memory.ParseRepeat(t.repeat); err != nil {
				return err
			}
			task.Anchor = task.Deadline
		}
		if t.done {
			task.SetStatus(memory.Completed, task.Deadline.Start)
		}
		w.SaveTask(task)
	}
	return nil
}
