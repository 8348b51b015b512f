package portal

import (
	"context"
	"net/url"
	"path"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/sink"
)

const (
	importsPerPage = 20
	// filesNamed is how many of an import's files its title names.
	filesNamed = 3
)

type importsView struct {
	Latest importView
	// Correcting is the import whose options the form starts from, if one was chosen.
	Correcting *importRow
	Zone       string
	History    []importRow
	Pager      pager
}

type importRow struct {
	memory.Import
	Title, Way string
	Tallies    []sink.LabelledTally
	// Correctable is set if reading its files again with other options could change it.
	Correctable bool
}

var ways = map[memory.Via]string{
	memory.ViaCommand: "From a terminal", memory.ViaUpload: "Dropped in here", memory.ViaTool: "Sent by an assistant",
	memory.ViaWatch: "From a followed folder", memory.ViaHook: "Captured from a coding assistant",
	memory.ViaIngest: "Posted by another device",
}

func (p *Portal) importPage(r *vault.Reader, q url.Values) (any, error) {
	v := importsView{Zone: r.Now.Location().String()}
	p.imports.update(func(latest *importView) { v.Latest = *latest })
	records, err := service.Imports(r)
	for _, record := range records {
		if record.ID == q.Get("correct") {
			v.Correcting = new(importRowOf(record))
		}
	}
	records, v.Pager = paged(records, q, importsPerPage)
	for _, record := range records {
		v.History = append(v.History, importRowOf(record))
	}
	return v, err
}

func importRowOf(record memory.Import) importRow {
	row := importRow{Import: record, Way: ways[record.Via], Tallies: tallies(record.Counts)}
	var names []string
	for _, file := range record.Files[:min(len(record.Files), filesNamed)] {
		names = append(names, path.Base(strings.ReplaceAll(file, `\`, "/")))
	}
	if more := len(record.Files) - filesNamed; more > 0 {
		names = append(names, count(more, "more file"))
	}
	if row.Title = series(names); row.Title == "" {
		row.Title, row.Way = row.Way, ""
	}
	messages := record.Counts["messages"]
	row.Correctable = (record.Via == memory.ViaCommand || record.Via == memory.ViaUpload) &&
		messages.New+messages.Updated > 0
	return row
}

// tallies labels counts as the pages name their kinds.
func tallies(counts memory.Counts) []sink.LabelledTally {
	labelled := sink.Labelled(counts)
	names := strings.NewReplacer("Entities", "People and things", "Mind files", "Assistant's notes")
	for i := range labelled {
		labelled[i].Label = names.Replace(labelled[i].Label)
	}
	return labelled
}

func (p *Portal) previewUndo(ctx context.Context, args idArg) (result outcome, err error) {
	err = p.Read(ctx, func(r *vault.Reader) error {
		plan, err := service.PreviewUndo(r, args.ID)
		result.Note = describeUndo(plan)
		return err
	})
	return result, err
}

func describeUndo(plan vault.Undoing) string {
	var sentences []string
	if removed := reach(service.Preview{Counts: plan.Removed}); removed != "" {
		sentences = append(sentences, "This removes "+removed+".")
	}
	if days := plan.Import.Counts["health"]; days.New+days.Updated > 0 {
		sentences = append(sentences, "It takes back its health figures for "+count(days.New+days.Updated, "day")+".")
	}
	if plan.Restored > 0 {
		sentences = append(sentences, "It restores "+count(plan.Restored, "item")+" that the import changed.")
	}
	if sentences == nil {
		sentences = []string{"This removes nothing but the record of the import."}
	}
	if plan.Kept > 0 {
		sentences = append(sentences, "It keeps "+count(plan.Kept, "item")+
			" that you had before, have edited since, or also have from another import.")
	}
	return strings.Join(sentences, " ")
}

func (p *Portal) undoImport(ctx context.Context, args idArg) (outcome, error) {
	running := false
	p.imports.update(func(latest *importView) { running = latest.Running })
	if running {
		return outcome{}, errImporting
	}
	done, err := p.UndoImport(ctx, args.ID)
	p.imports.update(func(latest *importView) {
		if err == nil && latest.Report != nil && latest.Report.Import == args.ID {
			*latest = importView{}
		}
	})
	return forgotten(service.Forgotten{Forgetting: vault.Forgetting{Scrubbed: done.Scrubbed}}, err)
}
