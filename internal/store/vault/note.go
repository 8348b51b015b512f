package vault

// This file keeps the links, tags and aliases of documents.

import (
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/note"
)

// extractNotes stores what documents are called, are tagged with and link to.
func (w *Writer) extractNotes(nums []uint32) {
	for _, num := range nums {
		d := w.storedDocument(Handle{memory.KindDocument, num})
		w.exec("DELETE FROM note_keys WHERE document = ?", num)
		if w.origin(Handle{memory.KindDocument, num}).Deleted {
			continue
		}
		add := func(role, key, target string) {
			w.exec("INSERT OR IGNORE INTO note_keys (document, role, key, target) VALUES (?, ?, ?, ?)",
				num, role, key, target)
		}
		n, name := note.Parse(d.Content), fold(note.Name(d.Path))
		add("name", name, "")
		for _, alias := range append(n.Aliases, d.Title) {
			if key := fold(note.Name(alias)); alias != "" && len(alias) <= memory.MaxName && fold(alias) != name {
				add("alias", key, fold(alias))
			}
		}
		for _, tag := range n.Tags {
			add("tag", fold(tag), "")
		}
		for _, link := range n.Links {
			target := fold(link.Target)
			add("link", note.Name(target), target)
		}
	}
}

// Resolver finds the documents that links mean. To it, a document that its
// viewer cannot reach does not exist.
type Resolver struct {
	r     *Reader
	found map[[3]string]namesakes
}

// namesakes are the documents that share a name, with their paths in folded case.
type namesakes struct {
	documents []Handle
	paths     []string
}

// Resolver returns a resolver, which remembers what it has looked up.
func (r *Reader) Resolver() Resolver { return Resolver{r, map[[3]string]namesakes{}} }

func (s Resolver) called(role, key, fullName string) namesakes {
	all, known := s.found[[3]string{role, key, fullName}]
	if known {
		return all
	}
	const condition = "num IN (SELECT document FROM note_keys WHERE (role, key, target) = (?, ?, ?)) ORDER BY path"
	for h, verdict := range s.r.verdicts(memory.KindDocument, condition, role, key, fullName) {
		if verdict != hidden {
			all.documents, all.paths = append(all.documents, h), append(all.paths, fold(s.r.keyOf(h)))
		}
	}
	s.found[[3]string{role, key, fullName}] = all
	return all
}

// resolve takes a path and a target in folded case. A name counts before an alias.
func (s Resolver) resolve(from, target string) (Handle, bool) {
	name := note.Name(target)
	all := s.called("name", name, "")
	i := note.Resolve(target, from, all.paths)
	if i < 0 {
		all = s.called("alias", name, target)
		i = note.Nearest(from, all.paths)
	}
	if i < 0 {
		return Handle{}, false
	}
	return all.documents[i], true
}

// Resolve returns the document that a link's target means in the document at the
// path from, if a listing would show it.
func (s Resolver) Resolve(from, target string) (Handle, bool) {
	h, ok := s.resolve(fold(from), fold(target))
	if !ok || len(s.r.shownAmong([]Handle{h})) == 0 {
		return Handle{}, false
	}
	return h, true
}

// FindDocument is [Reader.Find] for a document, which also takes its name, its
// title or an alias. It is for reading: a change names its document by path.
func (r *Reader) FindDocument(id string) (Handle, error) {
	h, err := r.Find(memory.Ref{Kind: memory.KindDocument, ID: id})
	if memory.CodeOf(err) != memory.NotFound {
		return h, err
	}
	name := fold(note.ParseWikilink(strings.Trim(id, "[]")).Target)
	resolver := r.Resolver()
	named := resolver.called("name", note.Name(name), "")
	var matches []Handle
	for i, path := range named.paths {
		if note.Resolve(name, "", []string{path}) == 0 {
			matches = append(matches, named.documents[i])
		}
	}
	if len(matches) == 0 {
		matches = resolver.called("alias", note.Name(name), name).documents
	}
	// A name may be a guess, so it does not ask for a sensitive document as a ref does.
	switch matches = r.shownAmong(matches); len(matches) {
	case 0:
		return Handle{}, err
	case 1:
		return matches[0], nil
	}
	var refs []string
	for _, match := range matches[:min(len(matches), 10)] {
		refs = append(refs, r.Ref(match).String())
	}
	return Handle{}, memory.Errorf(memory.Invalid, "%d documents have that name; give the path of one: %s",
		len(matches), strings.Join(refs, ", "))
}

// Backlinks returns the other documents that link to one, by path.
func (r *Reader) Backlinks(h Handle) []Handle {
	const query = `SELECT document, path, target FROM note_keys CROSS JOIN documents ON num = document
		WHERE role = 'link' AND document != ?1
		AND key IN (SELECT key FROM note_keys WHERE document = ?1 AND role IN ('name', 'alias')) ORDER BY path`
	var sources []Handle
	resolver := r.Resolver()
	for row := range r.rows(query, h.Num) {
		source := Handle{memory.KindDocument, row.num()}
		if target, _ := resolver.resolve(fold(row.text()), row.text()); target == h {
			sources = append(sources, source)
		}
	}
	return r.shownAmong(slices.Compact(sources))
}

// TaggedDocuments is [Reader.Documents] for those that have a tag, or one nested under it.
func (r *Reader) TaggedDocuments(prefix, tag string) []Handle {
	const condition = `instr(path, ?1) = 1 AND num IN (SELECT document FROM note_keys
		WHERE role = 'tag' AND key >= ?2 AND key < ?2 || '0' AND (key = ?2 OR key > ?2 || '/'))
		ORDER BY updated DESC, num DESC`
	return r.list(memory.KindDocument, condition, prefix, fold(strings.Trim(tag, "#/ ")))
}

// connections returns how a text, which is some revision of a document, stands to other documents.
func (r *Reader) connections(h Handle, d memory.Document) memory.Connections {
	n, resolver := note.Parse(r.masked(d.Content)), r.Resolver()
	c := memory.Connections{Tags: n.Tags, Aliases: n.Aliases, LinkedFrom: r.Listing(r.Backlinks(h))}
	var targets []Handle
	listed := map[Handle]bool{h: true}
	for _, link := range n.Links {
		target, ok := resolver.resolve(fold(d.Path), fold(link.Target))
		if ok && !listed[target] {
			targets, listed[target] = append(targets, target), true
		} else if !ok && !note.IsMedia(link.Target) {
			c.Unresolved = append(c.Unresolved, strings.TrimPrefix(link.Target, "./"))
		}
	}
	c.LinksTo = r.Listing(r.shownAmong(targets))
	return c
}
