package vault

import (
	"context"
	"errors"
	"slices"

	"mycelium/internal/memory"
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
func Rebuild(
	ctx context.Context, damaged *sealedfs.File, path string, opts Options, progress Progress,
) (result Rebuilt, err error) {
	damaged.AllowCut()
	from := newPool(damaged, 1, readerCacheKiB)
	defer func() { _ = from.close() }() // it was only read, and may well fail to checkpoint
	names, format, err := tablesOf(ctx, from)
	if err != nil {
		return result, err
	}
	// The rows are copied in the format that they have, and then migrated.
	v, err := openFormat(ctx, path, opts, migrations()[:format])
	if err != nil {
		return result, err
	}
	return result, errors.Join(v.Write(ctx, memory.Owner, func(w *Writer) error {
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
		for _, k := range kindsWith((*Kind).Embedded) {
			result.Vectors = result.Vectors || slices.Contains(result.Partial, k.table)
		}
		result.Vectors = result.Vectors || !s.replaceAll(vectorTables)
		result.Map = result.Vectors || !s.replaceAll(mapTables)
		w.runSteps(migrations())
		w.mend()
		w.mendImports(result.Partial)
		result.Items = w.derive(result.Vectors, progress)
		return nil
	}), v.Close())
}

// listTables leaves out the tables that [Writer.derive] makes again.
const listTables = `SELECT name FROM sqlite_schema WHERE type = 'table'
	AND name NOT IN ('search_index', 'note_keys', 'wishes', 'sqlite_sequence') ORDER BY name`

// tablesOf lists what there is to copy from a damaged vault, and gives its format.
func tablesOf(ctx context.Context, damaged *pool) (names []string, format int, err error) {
	err = damaged.transact(ctx, "BEGIN", func(t *tx) error {
		names, format = slices.Collect(scanned(t.rows(listTables), (*row).text)), storedFormat(t)
		return nil
	})
	if memory.CodeOf(err) == memory.Damaged || err == nil && (format < 1 || format > Format) {
		err = errBeyondRepair
	}
	return names, format, err
}

var errBeyondRepair = memory.Errorf(memory.Damaged,
	"the vault cannot be repaired, since its list of tables is damaged or from another release; nothing was changed. "+
		"Run `mycelium restore` with your latest backup")

// replace copies a table over the rows that a new vault starts with. Those stay
// if nothing of it can be read.
func (s salvage) replace(name string) (complete bool) {
	s.to.exec("SAVEPOINT salvage")
	defer s.to.exec("RELEASE salvage")
	s.to.exec("DELETE FROM " + name)
	if complete = s.table(name); !complete && s.to.int("SELECT 1 FROM "+name+" LIMIT 1") == 0 {
		s.to.exec("ROLLBACK TO salvage")
	}
	return complete
}

// replaceAll copies every one of these tables whole, or changes nothing.
func (s salvage) replaceAll(names []string) (complete bool) {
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
	`INSERT INTO speakers (num, source, role, author, agent, messages)
		SELECT DISTINCT speaker, 'recovered', 'user', '', 'unknown-' || speaker, 0 FROM messages
		WHERE speaker NOT IN (SELECT num FROM speakers)`,
	`INSERT INTO conversations (num, id) SELECT DISTINCT conversation, 'recovered-' || hex(conversation) FROM messages
		WHERE conversation != 0 AND conversation NOT IN (SELECT num FROM conversations)`,
	`UPDATE conversations SET sensitive = sensitive | 1 WHERE num IN (SELECT conversation FROM messages
		WHERE sensitive & 2)`,
	`UPDATE speakers SET outside = true WHERE source = '` + memory.SourceMuse + `'`,
	`DELETE FROM speakers WHERE num NOT IN (SELECT speaker FROM messages)`,
	`UPDATE speakers SET messages = n FROM (SELECT speaker, count(*) AS n FROM messages GROUP BY speaker)
		WHERE speaker = num`,
	`DELETE FROM conversations WHERE NOT sensitive & 1 AND num NOT IN (SELECT conversation FROM messages)`,
	`DELETE FROM ` + sourcesOfNoValue,
	`UPDATE facts AS t SET sensitive = iif(` + hasSensitiveSource + `, sensitive | 2, sensitive != 0)`,
	`DELETE FROM attachments AS a WHERE ` + lacksBytes,
	`UPDATE attachments SET message = NULL WHERE message NOT IN (SELECT num FROM messages)`,
}

// lostPrefixes deletes revisions that were stored as the start of a lost one.
const lostPrefixes = `DELETE FROM revisions AS r WHERE content IS NULL
	AND NOT EXISTS (SELECT 1 FROM revisions WHERE document = r.document AND revision = r.revision + 1)
	AND NOT EXISTS (SELECT 1 FROM documents WHERE num = r.document AND revision = r.revision + 1)`

func (w *Writer) mend() {
	for _, statement := range mends {
		w.exec(statement)
	}
	for _, k := range kinds {
		for _, rows := range k.strays() {
			w.exec("DELETE FROM " + rows)
		}
	}
	for again := true; again; {
		again = w.exec(lostPrefixes)
	}
}
