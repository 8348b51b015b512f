package vault

import (
	"iter"
	"slices"

	"mycelium/internal/memory"
)

func rememberedSection() Section {
	return section("remembered", func(r *Reader) iter.Seq[*memory.Remembered] {
		return scanned(r.rows("SELECT kind, name, value FROM remembered"), func(row *row) *memory.Remembered {
			return &memory.Remembered{Kind: row.text(), Name: row.text(), Value: row.text()}
		})
	}, func(_ *Reader, fact *memory.Remembered) plan {
		return plan{outcome: Added, store: step(func(w *Writer) { w.Remember(*fact) })}
	})
}

// Remembered returns the values of one kind, by name.
func (r *Reader) Remembered(kind string) map[string]string {
	values := map[string]string{}
	for row := range r.rows("SELECT name, value FROM remembered WHERE kind = ?", kind) {
		name := row.text()
		values[name] = row.text()
	}
	return values
}

// Remember keeps something for later imports, unless its name has a value already.
func (w *Writer) Remember(fact memory.Remembered) {
	w.tracking(theVault, []string{aspectRemembered + fact.Kind + ":" + fact.Name}, func() {
		w.exec("INSERT OR IGNORE INTO remembered (kind, name, value) VALUES (?, ?, ?)", fact.Kind,
			fact.Name, fact.Value)
	})
}

// dropOwnerName stops taking a name, given as a [memory.NameKey], for the owner's.
func (w *Writer) dropOwnerName(key string) {
	for name := range w.Remembered(memory.RememberedOwner) {
		if aspect := aspectRemembered + memory.RememberedOwner + ":" + name; memory.NameKey(name) == key {
			w.tracking(theVault, []string{aspect}, func() { w.aspect(theVault, aspect).set(w, "") })
		}
	}
}

// FlagsOf returns the flags that the latest imports of some messages were given.
func (r *Reader) FlagsOf(messages []Handle) (flags memory.ImportFlags) {
	imports := map[uint32]bool{}
	for _, h := range messages {
		for row := range r.rows("SELECT import FROM import_items WHERE kind = ? AND block = ? AND mask >> ? & 1",
			h.Kind, h.Num/claimBlock, h.Num%claimBlock) {
			imports[row.num()] = true
		}
	}
	const query = "SELECT num FROM imports WHERE num IN (SELECT value FROM json_each(?)) ORDER BY started, num"
	for _, num := range slices.Collect(scanned(r.rows(query, jsonSet(imports)), (*row).num)) {
		given := r.importRecord(num).Flags
		if given.Zone != "" {
			flags.Zone = given.Zone
		}
		if given.DateOrder != "" {
			flags.DateOrder = given.DateOrder
		}
	}
	return flags
}
