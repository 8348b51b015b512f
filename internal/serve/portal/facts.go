package portal

import (
	"cmp"
	"net/url"
	"slices"

	"mycelium/internal/memory"
	"mycelium/internal/serve/public/markdown"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

type factsView struct {
	Show                 string
	Facts, People, Notes int
	Groups               []run
	Pager                pager
}

var entityHeadings = map[string]string{
	"person": "People", "project": "Projects", "place": "Places", "organisation": "Organisations",
}

var mindFileRoles = map[string]string{
	"model.md": "Its working picture of you", "flagged.md": "What it means to bring up",
}

func facts(r *vault.Reader, q url.Values) (any, error) {
	v := factsView{
		Show: q.Get("show"), Facts: r.Count(memory.KindFact), People: r.Count(memory.KindEntity),
		Notes: len(r.MindFiles()),
	}
	var items []vault.Handle
	switch v.Show {
	case "notes":
		items = r.MindFiles()
	case "people":
		items = r.EntitiesByName()
	default:
		v.Show, items = "", r.FactsByName()
	}
	items, v.Pager = paged(items, q, 2*pageSize)
	for _, c := range cardsOf(r, items) {
		heading := "Notes"
		if role := mindFileRoles[c.ID]; c.Kind == memory.KindMindFile && role != "" {
			c.Details = append(c.Details, role)
		} else if c.Kind != memory.KindMindFile && len(c.Details) > 0 { // its category or type
			heading, c.Details = c.Details[0], c.Details[1:]
		}
		if c.Kind == memory.KindEntity {
			heading = cmp.Or(entityHeadings[heading], heading)
		}
		v.Groups = grouped(v.Groups, label(heading), c)
	}
	return v, nil
}

type factView struct {
	Card    card
	Version string
	Fact    memory.Fact
	History []memory.PastValue
	Pager   pager
	Linked  []card
	Sources []card
}

func fact(r *vault.Reader, q url.Values) (any, error) {
	h, err := find(r, memory.KindFact, q)
	if err != nil {
		return nil, err
	}
	v := factView{
		Card: cardOf(r.Item(h)), Version: service.Version(r, h), Fact: r.Fact(h),
		Linked: cardsOf(r, r.LinkedEntities(h)),
	}
	sources := r.FactSources(h)
	v.Sources = cardsOf(r, sources[:min(len(sources), pageSize)])
	v.History, v.Pager = paged(slices.Collect(r.FactHistory(h)), q, pageSize)
	return v, nil
}

// namesOffered is how many other entities are suggested for a merge. Any can be typed.
const namesOffered = 300

type entityView struct {
	Card    card
	Version string
	Entity  memory.Entity
	History []memory.PastSummary
	Others  []string
	Linked  []card
	Pager   pager
}

func entity(r *vault.Reader, q url.Values) (any, error) {
	h, err := find(r, memory.KindEntity, q)
	if err != nil {
		return nil, err
	}
	v := entityView{
		Card: cardOf(r.Item(h)), Version: service.Version(r, h), Entity: r.Entity(h), History: r.PastSummaries(h),
	}
	slices.Reverse(v.History)
	v.History = v.History[:min(len(v.History), pageSize)]
	linked, pages := paged(r.LinkedItems(h), q, pageSize)
	v.Linked, v.Pager = cardsOf(r, linked), pages
	others := r.Entities()
	for _, other := range others[:min(len(others), namesOffered)] {
		if e := r.Entity(other); other != h && !e.Sensitive {
			v.Others = append(v.Others, e.Name)
		}
	}
	return v, nil
}

type mindFileView struct {
	Card      card
	Version   string
	File      memory.MindFile
	Snapshots []card
	// Original is the file that a snapshot is a copy of, with its version.
	Original service.Opened
}

func mindFile(r *vault.Reader, q url.Values) (any, error) {
	h, err := find(r, memory.KindMindFile, q)
	if err != nil {
		return nil, err
	}
	v := mindFileView{Card: cardOf(r.Item(h)), Version: service.Version(r, h), File: r.MindFile(h)}
	if original, ok := r.Lookup(memory.KindMindFile, v.File.SnapshotOf); ok {
		v.Original = service.Opened{ID: spelling(r.Ref(original)), Version: service.Version(r, original)}
	}
	v.Card.Body = marker(nil).html(markdown.Verbatim(v.File.Content))
	snapshots := r.SnapshotsOf(v.File.Name)
	v.Snapshots = cardsOf(r, snapshots[:min(len(snapshots), pageSize)])
	return v, nil
}
