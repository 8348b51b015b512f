package vault

import (
	"context"
	"errors"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/store/index"
	"mycelium/internal/store/sealedfs"
)

// Rebuilt is the result of [Rebuild].
type Rebuilt struct {
	Items int // in the new search index
	// Partial names the tables that lost rows which nothing can make again.
	Partial []string
	// Vectors and Map are set if those were dropped, for enrichment to make again.
	Vectors, Map bool
}

// Tables that are made from the content. The rows of each group agree with each
// other, so it is copied whole or not at all.
var (
	vectorTables = []string{"embedding", "unembedded", "vectors", "vector_codes"}
	mapTables    = []string{"map", "map_members", "map_figures", "map_dissolved"}
)

// Rebuild makes a new vault at path from all that can be read of a damaged one,
// with a search index made afresh from the content.
func Rebuild(ctx context.Context, damaged *sealedfs.File, path string, opts Options, progress Progress) (result Rebuilt, err error) {
	damaged.AllowCut()
	from := newPool(damaged, 1, readerCacheKiB)
	defer func() { _ = from.close() }() // it was only read, and may well fail to checkpoint
	names, err := tablesOf(ctx, from)
	if err != nil {
		return result, err
	}
	v, err := Open(ctx, path, opts)
	if err != nil {
		return result, err
	}
	return result, errors.Join(v.Write(ctx, func(w *Writer) error {
		s := salvage{ctx, from, w}
		if !slices.Equal(names, slices.Collect(scanned(w.rows(listTables), (*row).text))) {
			return errBeyondRepair
		}
		for i, name := range names {
			progress("Copying", i, len(names))
			if !slices.Contains(slices.Concat(vectorTables, mapTables), name) && !s.replace(name) {
				result.Partial = append(result.Partial, name)
			}
		}
		if storedFormat(w.tx) != Format {
			return errBeyondRepair
		}
		w.mend()
		for kind := range v.indexes {
			result.Vectors = result.Vectors || slices.Contains(result.Partial, tables[kind].name)
		}
		result.Vectors = result.Vectors || !s.replaceAll(vectorTables)
		result.Map = result.Vectors || !s.replaceAll(mapTables)
		for kind := range v.indexes {
			result.Items += w.reindex(kind, result.Vectors, progress)
		}
		return nil
	}), v.Close())
}

const listTables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('search_index', 'sqlite_sequence') ORDER BY name"

// tablesOf lists what there is to copy from a damaged vault.
func tablesOf(ctx context.Context, damaged *pool) (names []string, err error) {
	err = damaged.transact(ctx, "BEGIN", func(t *tx) error {
		names = slices.Collect(scanned(t.rows(listTables), (*row).text))
		return nil
	})
	if memory.CodeOf(err) == memory.Damaged {
		return nil, errBeyondRepair
	}
	return names, err
}

var errBeyondRepair = memory.Errorf(memory.Damaged,
	"the vault cannot be repaired, since its list of tables is damaged or from another release; nothing was changed. Run `mycelium restore` with your latest backup")

// replace copies a table over the rows that a new vault starts with. Those stay
// if nothing of it can be read.
func (s salvage) replace(name string) (whole bool) {
	s.to.exec("SAVEPOINT salvage")
	defer s.to.exec("RELEASE salvage")
	s.to.exec("DELETE FROM " + name)
	if whole = s.table(name); !whole && s.to.int("SELECT 1 FROM "+name+" LIMIT 1") == 0 {
		s.to.exec("ROLLBACK TO salvage")
	}
	return whole
}

// replaceAll copies every one of these tables whole, or changes nothing.
func (s salvage) replaceAll(names []string) (whole bool) {
	s.to.exec("SAVEPOINT together")
	defer s.to.exec("RELEASE together")
	if slices.ContainsFunc(names, func(name string) bool { return !s.replace(name) }) {
		s.to.exec("ROLLBACK TO together")
		return false
	}
	return true
}

// mends restore the rules between tables after rows were lost. A row must not
// outlive its item, whose number a later item may take.
var mends = []string{
	`INSERT INTO speakers SELECT DISTINCT speaker, 'recovered', 'user', '', 'unknown-' || speaker, 0 FROM messages WHERE speaker NOT IN (SELECT num FROM speakers)`,
	`INSERT INTO conversations SELECT DISTINCT conversation, 'recovered-' || hex(conversation) FROM messages
		WHERE conversation != 0 AND conversation NOT IN (SELECT num FROM conversations)`,
	`DELETE FROM speakers WHERE num NOT IN (SELECT speaker FROM messages)`,
	`UPDATE speakers SET messages = n FROM (SELECT speaker, count(*) AS n FROM messages GROUP BY speaker) WHERE speaker = num`,
	`DELETE FROM conversations WHERE num NOT IN (SELECT conversation FROM messages)`,
	`DELETE FROM attachments AS a WHERE ` + lacksBytes,
	`UPDATE attachments SET message = NULL WHERE message NOT IN (SELECT num FROM messages)`,
	`DELETE FROM links WHERE ` + leadsNowhere,
}

// lostPrefixes deletes revisions that were stored as the start of a lost one.
const lostPrefixes = `DELETE FROM revisions AS r WHERE content IS NULL
	AND NOT EXISTS (SELECT 1 FROM revisions WHERE document = r.document AND revision = r.revision + 1)
	AND NOT EXISTS (SELECT 1 FROM documents WHERE num = r.document AND revision = r.revision + 1)`

func (w *Writer) mend() {
	for _, statement := range mends {
		w.exec(statement)
	}
	for kind, list := range dependents {
		for _, rows := range list {
			if owned, ok := strings.CutSuffix(rows, " = ?"); ok {
				w.exec("DELETE FROM " + owned + " NOT IN (SELECT num FROM " + tables[kind].name + ")")
			}
		}
	}
	for again := true; again; {
		again = w.exec(lostPrefixes)
	}
}

// reindexBatch is how many items are indexed at a time.
const reindexBatch = 10_000

// reindex adds every item of a kind to an empty index, and returns their count.
func (w *Writer) reindex(kind memory.Kind, embed bool, progress Progress) (done int) {
	items := w.handles(kind, "SELECT num FROM "+tables[kind].name+" ORDER BY num")
	for part := range slices.Chunk(items, reindexBatch) {
		progress("Indexing", done, len(items))
		var batch index.Batch
		arrived := arrivals{}
		for _, h := range part {
			item, text := w.Indexed(h)
			batch.Add(h.Num, item, text)
			arrived.add(h.Num, item.Time)
		}
		w.fail(w.vault.indexes[kind].Add(w.store(), &batch))
		if done += len(part); embed {
			w.enqueue(kind, arrived)
		}
	}
	return done
}
