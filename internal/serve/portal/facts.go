package portal

import (
	"net/url"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

type factsView struct {
	Show                 string
	Facts, People, Notes int
	Groups               []run
	Files                []memory.MindFile
	Pager                pager
}

func facts(r *vault.Reader, q url.Values) (any, error) {
	v := factsView{Show: q.Get("show"), Facts: r.Count(memory.KindFact), People: r.Count(memory.KindEntity), Notes: len(r.MindFiles())}
	var items []vault.Handle
	switch v.Show {
	case "notes":
		items, v.Pager = paged(r.MindFiles(), q, pageSize)
		for _, h := range items {
			v.Files = append(v.Files, r.MindFile(h))
		}
		return v, nil
	case "people":
		items = r.EntitiesByName()
	default:
		v.Show, items = "", r.FactsByName()
	}
	items, v.Pager = paged(items, q, 2*pageSize)
	headings := map[string]string{"person": "People", "project": "Projects", "place": "Places", "organisation": "Organisations"}
	for _, c := range cardsOf(r, items) {
		var heading string
		if len(c.Details) > 0 { // its category or type
			heading, c.Details = c.Details[0], c.Details[1:]
		}
		if c.Kind == memory.KindEntity {
			heading = headings[heading]
		}
		if len(v.Groups) == 0 || !strings.EqualFold(v.Groups[len(v.Groups)-1].Title, label(heading)) {
			v.Groups = append(v.Groups, run{Title: label(heading)})
		}
		last := &v.Groups[len(v.Groups)-1]
		last.Cards = append(last.Cards, c)
	}
	return v, nil
}

type factView struct {
	Card    card
	Fact    memory.Fact
	History []memory.PastValue
	Pager   pager
	Linked  []card
}

func fact(r *vault.Reader, q url.Values) (any, error) {
	h, err := find(r, memory.KindFact, q)
	if err != nil {
		return nil, err
	}
	v := factView{Card: cardOf(r.Item(h)), Fact: r.Fact(h), Linked: cardsOf(r, r.LinkedEntities(h))}
	v.History, v.Pager = paged(slices.Collect(r.FactHistory(h)), q, pageSize)
	return v, nil
}

type entityView struct {
	Card   card
	Entity memory.Entity
	Linked []card
	Pager  pager
}

func entity(r *vault.Reader, q url.Values) (any, error) {
	h, err := find(r, memory.KindEntity, q)
	if err != nil {
		return nil, err
	}
	linked, pages := paged(r.LinkedItems(h), q, pageSize)
	return entityView{cardOf(r.Item(h)), r.Entity(h), cardsOf(r, linked), pages}, nil
}

func mindFile(r *vault.Reader, q url.Values) (any, error) {
	file, err := service.MindFile(r, service.FilenameArg{Filename: q.Get("id")})
	name, content := file.Name, file.Content
	if err != nil || file.SnapshotOf != "" {
		return nil, memory.Errorf(memory.NotFound, "the vault holds no such note. It may have been forgotten")
	}
	return struct {
		Name, Content string
		// Exact is set if a form can send the old text back unchanged, so that the
		// save fails, or keeps the addition, if an assistant has written since.
		Exact, Sensitive bool
	}{name, content, strings.TrimSpace(content) != "" && !strings.ContainsAny(content, "\r\x00"), file.Sensitive}, nil
}
