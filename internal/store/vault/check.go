package vault

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/store/sealedfs"
)

// Findings is the result of [Check]. The vault is sound if it has no problems.
type Findings struct {
	Pages    int // whose tags were checked
	Items    int // compared with the index
	Problems []string
}

// maxProblems bounds how many problems of one stage are listed.
const maxProblems = 20

// Check verifies the tag of every page of the vault at path, then SQLite's own
// structures, then the index against the content. It works on a vault too
// damaged to open. progress is told each stage and how far it is.
func Check(
	ctx context.Context, path string, opts Options, progress func(stage string, done, total int),
) (Findings, error) {
	var found Findings
	err := found.checkPages(ctx, path, opts.Keys, progress)
	if err != nil || len(found.Problems) > 0 {
		return found, err
	}
	v, err := Open(ctx, path, opts)
	if err == nil {
		err = errors.Join(v.Read(ctx, memory.Owner, func(r *Reader) error {
			progress("structure", 0, 1)
			found.checkStructure(r)
			found.checkCodes(r)
			for _, k := range kindsWith((*Kind).Searched) {
				if err := found.checkIndex(r, k.Name, progress); err != nil {
					return err
				}
			}
			return nil
		}), v.Close())
	}
	if memory.CodeOf(err) == memory.Damaged {
		found.Problems, err = append(found.Problems, "the database or its index cannot be read to the end"), nil
	}
	return found, err
}

func (f *Findings) checkPages(
	ctx context.Context, path string, keys sealedfs.Keys, progress func(string, int, int),
) (err error) {
	file, err := sealedfs.Open(path, keys, false)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	bad, total, scanned := 0, 0, false
	scan := func() error {
		scanned = true
		return file.Pages(func(p sealedfs.Page) error {
			f.Pages++
			progress("pages", f.Pages, max(total, f.Pages))
			if p.Err != nil {
				if bad++; bad <= maxProblems {
					f.Problems = append(f.Problems, describePage(p))
				}
			}
			return ctx.Err()
		})
	}
	writer := newPool(file, 1, readerCacheKiB)
	err = errors.Join(writer.transact(ctx, "BEGIN IMMEDIATE", func(t *tx) error {
		if total = t.int("PRAGMA page_count"); t.err != nil {
			return t.err
		}
		return scan()
	}), writer.close())
	if !scanned && memory.CodeOf(err) == memory.Damaged {
		err = scan() // nobody can be writing to a vault that cannot be locked
	}
	if bad > maxProblems {
		f.Problems = append(f.Problems, fmt.Sprintf("%d more pages are damaged", bad-maxProblems))
	}
	return err
}

func describePage(p sealedfs.Page) string {
	where := "the vault file"
	if p.InWAL {
		where = "the write-ahead log"
	}
	if p.Number == 0 {
		return "a header of " + where + " is damaged"
	}
	return fmt.Sprintf("page %d of %s is missing or fails its tag", p.Number, where)
}

// invariant is a rule between tables, with a query that counts its breaches.
type invariant struct{ breach, query string }

func invariants() []invariant {
	all := []invariant{
		{"speakers have the wrong count of messages", `SELECT count(*) FROM speakers s FULL JOIN
			(SELECT speaker, count(*) AS n FROM messages GROUP BY speaker) m ON m.speaker = s.num
			WHERE s.messages IS NOT m.n`},
		{"conversations have the wrong count of messages", `SELECT count(*) FROM conversations c
			WHERE messages != (SELECT count(*) FROM messages WHERE conversation = c.num) OR NOT messages
			AND NOT sensitive & 1`},
		{"messages lack their conversation's sensitive mark", `SELECT count(*) FROM conversations c
			CROSS JOIN messages m ON m.conversation = c.num WHERE c.sensitive AND NOT m.sensitive`},
		{"facts lack the sensitive mark of a source, or keep one that no source has",
			"SELECT count(*) FROM facts t WHERE (sensitive & 2 != 0) != " + hasSensitiveSource},
		{"sources belong to no value of their fact", "SELECT count(*) FROM " + sourcesOfNoValue},
		{"embedded items are miscounted",
			"SELECT abs(items - (SELECT count(*) FROM vectors WHERE key & 0xffff = 0 AND space = e.space)) " +
				"FROM embedding e"},
		{"attachments lack some of their bytes", "SELECT count(*) FROM attachments a WHERE " + lacksBytes},
	}
	for _, k := range kinds {
		for _, rows := range k.strays() {
			table, _, _ := strings.Cut(rows, " ")
			all = append(all, invariant{
				"rows of " + table + " belong to no " + string(k.Name), "SELECT count(*) FROM " + rows,
			})
		}
		all = append(all, invariant{
			"records of imports name no " + string(k.Name), "SELECT count(*) FROM (" + k.strayClaims() + ")",
		})
		if k.Embedded() {
			all = append(all, invariant{"vectors belong to no " + string(k.Name), fmt.Sprintf(
				"SELECT count(*) FROM vectors WHERE key >> 48 = %d "+
					"AND key >> 16 & 0xffffffff NOT IN (SELECT num FROM %s)",
				k.corpus, k.table)})
		}
	}
	return all
}

const sourcesOfNoValue = `fact_sources AS s WHERE value NOT IN (SELECT value FROM facts WHERE num = s.fact
	UNION ALL SELECT value FROM fact_history WHERE fact = s.fact)`

const lacksBytes = "size != (SELECT coalesce(sum(length(data)), 0) FROM attachment_parts WHERE attachment = a.num)"

// strays returns the rows that belong to a missing item of the kind, each as "TABLE WHERE …".
func (k *Kind) strays() (strays []string) {
	naming := " WHERE kind = '" + string(k.Name) + "' AND item = ?"
	for _, rows := range append([]string{"links" + naming, "fact_sources" + naming}, k.owns...) {
		if owned, ok := strings.CutSuffix(rows, " = ?"); ok {
			strays = append(strays, owned+" NOT IN (SELECT num FROM "+k.table+")")
		}
	}
	return strays
}

func (f *Findings) checkStructure(r *Reader) {
	for row := range r.rows(fmt.Sprintf("PRAGMA integrity_check(%d)", maxProblems)) {
		if text := row.text(); text != "ok" {
			f.Problems = append(f.Problems, "SQLite: "+text)
		}
	}
	if storedFormat(r.tx) < Format {
		return // The rules name columns that a copy of an older vault lacks until it is migrated.
	}
	for _, rule := range invariants() {
		if n := r.int(rule.query); n > 0 {
			f.Problems = append(f.Problems, fmt.Sprint(n, " ", rule.breach))
		}
	}
}

func (f *Findings) checkCodes(r *Reader) {
	missing := r.int("SELECT count(*) FROM vectors WHERE space = (SELECT space FROM embedding)")
	for _, table := range r.codes() {
		for _, codes := range table {
			missing -= codes.Len()
		}
	}
	if missing != 0 {
		f.Problems = append(f.Problems,
			fmt.Sprint("the vectors and their codes differ in number by ", max(missing, -missing)))
	}
}

func (f *Findings) checkIndex(r *Reader, kind memory.Kind, progress func(string, int, int)) error {
	audit, err := r.vault.indexes[kind].Audit(r.store())
	if err != nil {
		return err
	}
	items := r.handles(kind, "SELECT num FROM "+KindOf(kind).table)
	for i, h := range items {
		item, text := r.Indexed(h)
		audit.Expect(h.Num, item, text)
		progress(string(kind)+" index", i+1, len(items))
	}
	f.Items += len(items)
	problems, err := audit.Finish()
	for _, problem := range problems {
		f.Problems = append(f.Problems, "the "+string(kind)+" index: "+problem)
	}
	return err
}
