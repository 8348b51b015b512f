package portability_test

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/ncruces/go-sqlite3"

	"mycelium/internal/store/sealedfs"
	"mycelium/test/harness"
)

// carried lists the tables that an export holds, each with a query that gives its
// content without row numbers, which are private to a vault. The queries share
// nothing with the export's own code.
var carried = map[string]string{
	"remembered": "SELECT kind, name, value FROM remembered ORDER BY 1, 2",
	"captured":   "SELECT id, c.time, size, twin FROM captured c JOIN messages ON num = message ORDER BY 1",
	"document_origins": `SELECT path, file, hash, assumed, deleted FROM document_origins
		JOIN documents ON num = document ORDER BY 1`,
	"messages": `SELECT m.id, c.id, s.source, s.role, s.author, s.agent, time, position, m.pinned, m.sensitive,
		iif(c.id IS NULL, m.title, '') /* see conversations */, metadata, content, hex(packed)
		FROM messages m JOIN speakers s ON s.num = m.speaker LEFT JOIN conversations c ON c.num = conversation
		ORDER BY m.num`,
	"unconfirmed": "SELECT id FROM unconfirmed JOIN messages ON num = message ORDER BY 1",
	"reviewed":    "SELECT id FROM reviewed JOIN messages ON num = message ORDER BY 1",
	"fact_sources": `SELECT folded, kind, CASE kind WHEN 'message' THEN (SELECT id FROM messages WHERE num = item)
		WHEN 'document' THEN (SELECT path FROM documents WHERE num = item) END, s.value
		FROM fact_sources s JOIN facts f ON f.num = fact WHERE kind != '' OR EXISTS (
			SELECT 1 FROM fact_sources WHERE fact = s.fact AND value = s.value AND kind != '') ORDER BY 1, 2, 3, 4`,
	"speakers": "SELECT source, role, author, agent, outside, messages FROM speakers ORDER BY 1, 2, 3, 4",
	"conversations": `SELECT id, pinned, sensitive, messages, project /* speaker, first and last follow from the messages */,
		max(title, (SELECT max(title) FROM messages WHERE conversation = c.num)) FROM conversations c
		WHERE messages ORDER BY 1`,
	"documents": "SELECT path, revision, created, updated, pinned, sensitive, folder, canvas, title, summary, " +
		"content FROM documents ORDER BY num",
	"revisions": "SELECT path, r.revision, saved, size, r.content FROM revisions r JOIN documents " +
		"ON num = document ORDER BY 1, 2",
	"publications": "SELECT path, slug, visibility, p.revision, p.title FROM publications p JOIN documents " +
		"ON num = document ORDER BY 1",
	"share_links": "SELECT path, token, s.created, expires, client FROM share_links s JOIN documents " +
		"ON num = document ORDER BY 1, 2",
	"visits": "SELECT path, sum(count) /* whatever their time */ FROM visits JOIN documents " +
		"ON num = document GROUP BY 1",
	"facts": "SELECT folded, category, key, confidence, since, updated, pinned, sensitive, value FROM facts " +
		"ORDER BY num",
	"fact_history": "SELECT folded, h.confidence, h.since, until, h.value FROM fact_history h JOIN facts f " +
		"ON f.num = fact ORDER BY 1, h.num",
	"entities": "SELECT id, type, name, created, touched, pinned, sensitive, aliases, summary FROM entities " +
		"ORDER BY num",
	"entity_history": "SELECT id, until, h.name, h.summary FROM entity_history h JOIN entities e ON e.num = entity " +
		"ORDER BY 1, h.num",
	"entity_names": "SELECT id, folded, is_alias FROM entity_names JOIN entities ON num = entity ORDER BY 1, 2",
	"links": `SELECT e.id, kind, l.created, CASE kind WHEN 'message' THEN (SELECT id FROM messages WHERE num = item)
		WHEN 'document' THEN (SELECT path FROM documents WHERE num = item) ELSE (SELECT folded FROM facts
		WHERE num = item) END
		FROM links l JOIN entities e ON e.num = entity ORDER BY l.num`,
	"tasks": "SELECT id, status, priority, project, deadline, anchor, repeat, previous, created, closed, " +
		"outcome, pinned, sensitive, content FROM tasks ORDER BY num",
	"mind_files": "SELECT name, snapshot_of, updated, pinned, sensitive != 0, content FROM mind_files ORDER BY 1",
	"attachments": `SELECT a.id, filename, type, created, size, a.pinned, a.sensitive, m.id /* examined is worked out again */
		FROM attachments a LEFT JOIN messages m ON m.num = message ORDER BY a.num`,
	"attachment_parts": "SELECT id, start, data FROM attachment_parts JOIN attachments ON num = attachment " +
		"ORDER BY 1, 2",
	"health": "SELECT day, metric, printf('%!.20g', value) FROM health ORDER BY 1, 2",
	"health_samples": `SELECT start, metric, finish, utc_offset, printf('%!.20g', value), source, total, client, import,
		arrival, deleted FROM health_samples ORDER BY 1, 2, 6, 7, 8, 9`,
	"health_exports": `SELECT arrival, import, format, made, first, last, partial_from, devices, unread
		FROM health_exports ORDER BY 1`,
	"health_figures": "SELECT day, metric, export, printf('%!.20g', value), by_source FROM health_figures " +
		"ORDER BY 1, 2, 3",
	"tombstones": "SELECT hash, kind, time FROM tombstones ORDER BY 1",
}

// notCarried says why each other table need not come back from an export.
var notCarried = map[string]string{
	"topic_names":    "exported; TestAGivenNameLastsAsLongAsItsTopic in test/mindscape checks it",
	"health_merges":  "says what an import of a whole vault brought; importing the export writes it anew",
	"imports":        "exported; an import adds its own record, and TestImportsTravelInAnExport checks the rest",
	"import_items":   "exported with the imports",
	"import_changes": "what an undo would restore in that vault, which an export must not spread",
	"undone":         "it holds back only that vault's hooks and followed folders",
	"tombstone_keys": "exported; an import adds the old vault's own, and the round trip tests that forgotten " +
		"items stay so",
	"access_log": "exported to be read; it tells of calls to that vault, not to the next",
	"vault":      ownState, "access_spills": ownState, "backups": ownState, "backup_series": ownState,
	"lease": ownState, "job_failures": ownState,
	"postdated": derived, "search_index": derived, "embedding": derived, "unembedded": derived, "vectors": derived,
	"vector_codes": derived,
	"note_keys":    derived, "wishes": derived,
	"map": derived, "map_members": derived, "map_figures": derived, "map_dissolved": derived,
}

const (
	derived  = "worked out again from the content"
	ownState = "about this vault file, not about its owner"
)

func query(t testing.TB, c *sqlite3.Conn, sql string) (rows []string) {
	t.Helper()
	s, _, err := c.Prepare(sql)
	check(t, err)
	for s.Step() {
		var cells []string
		for i := range s.ColumnCount() {
			kind, value := s.ColumnType(i), s.ColumnRawBlob(i)
			switch {
			case kind == sqlite3.NULL:
				cells = append(cells, "NULL")
			case len(value) > 300:
				cells = append(cells, fmt.Sprintf("%d bytes, %x", len(value), sha256.Sum256(value)))
			default:
				cells = append(cells, string(value))
			}
		}
		rows = append(rows, strings.Join(cells, " | "))
	}
	check(t, s.Close())
	return rows
}

func withSQL(t testing.TB, path, key string, use func(*sqlite3.Conn)) {
	t.Helper()
	file, err := sealedfs.Open(path, sealKeys(t, key), false)
	check(t, err)
	c, err := file.Connect()
	check(t, err)
	use(c)
	check(t, c.Close())
	check(t, file.Close())
}

type contents map[string][]string

func contentsOf(h *harness.Home, key string) contents {
	h.T.Helper()
	all := contents{}
	withSQL(h.T, database(h), key, func(c *sqlite3.Conn) {
		for table, sql := range carried {
			all[table] = query(h.T, c, sql)
		}
	})
	return all
}

func (want contents) areIn(h *harness.Home, key, after string) {
	h.T.Helper()
	if diff := cmp.Diff(want, contentsOf(h, key)); diff != "" {
		h.T.Fatalf("the vault differs after %s (-want +got):\n%.5000s", after, diff)
	}
}

func TestEveryTableIsExportedOrDeclaredDerived(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	h.Must("init")
	withSQL(t, database(h), harness.Key, func(c *sqlite3.Conn) {
		tables := query(t, c, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'")
		for _, table := range tables {
			sql, isCarried := carried[table]
			if isCarried == (notCarried[table] != "") {
				t.Errorf("table %s: export it (a vault.Section) and list it in carried, "+
					"or say in notCarried why it need not be", table)
			}
			for _, column := range query(t, c, "SELECT name FROM pragma_table_info('"+table+"') WHERE name != 'num'") {
				if isCarried && !regexp.MustCompile(`\b`+column+`\b`).MatchString(sql) {
					t.Errorf("column %s.%s: export it, and add it to the table's query in carried", table, column)
				}
			}
		}
		for table := range notCarried {
			if !slices.Contains(tables, table) {
				t.Errorf("notCarried lists %s, which is gone", table)
			}
		}
	})
}
