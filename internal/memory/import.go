package memory

import (
	"cmp"
	"time"
)

// Via is the way by which an import came.
type Via string

// The ways by which an import can come.
const (
	ViaCommand Via = "import"
	ViaUpload  Via = "upload"
	ViaTool    Via = "importMessages"
	ViaWatch   Via = "watch"
	ViaHook    Via = "hook"
	ViaIngest  Via = "ingest"
)

// Automatic reports whether such imports happen without being asked for. Those
// of one day share a record, and none brings back what an undo removed.
func (v Via) Automatic() bool { return v == ViaWatch || v == ViaHook || v == ViaIngest }

// Tally counts what became of the records of one kind.
type Tally struct {
	New       int `json:"new"`
	Updated   int `json:"updated,omitzero"` // already there, and changed
	Duplicate int `json:"duplicate"`
	Forgotten int `json:"forgotten"`       // kept out because they were once forgotten
	Undone    int `json:"undone,omitzero"` // kept out of an automatic import because an undo removed them
}

// Plus returns the sum of two tallies.
func (t Tally) Plus(u Tally) Tally {
	return Tally{
		t.New + u.New, t.Updated + u.Updated, t.Duplicate + u.Duplicate, t.Forgotten + u.Forgotten, t.Undone + u.Undone,
	}
}

// Counts holds tallies by the plural of their kind, such as "messages".
type Counts map[string]Tally

// Add adds other counts to these.
func (c Counts) Add(other Counts) {
	for name, tally := range other {
		c[name] = c[name].Plus(tally)
	}
}

// Changed reports whether anything was added or updated.
func (c Counts) Changed() bool {
	for _, t := range c {
		if t.New+t.Updated > 0 {
			return true
		}
	}
	return false
}

// ImportFlags are the flags that were given to an import. Any may be empty.
type ImportFlags struct {
	Zone      string `json:"tz,omitzero"`
	Me        string `json:"me,omitzero"`
	DateOrder string `json:"dateOrder,omitzero"`
}

// Import is the record of an import.
type Import struct {
	ID     string `json:"id"`
	Via    Via    `json:"via"`
	Client string `json:"client,omitzero"` // the hook or client that sent it, if known
	// Within is the id of the import that brought this record in an export, if one did.
	Within   string      `json:"within,omitzero"`
	Started  time.Time   `json:"time"`
	Updated  time.Time   `json:"updated"`
	Finished bool        `json:"finished"`
	Files    []string    `json:"files"` // the files and folders that were named
	Flags    ImportFlags `json:"flags"`
	Counts   Counts      `json:"counts"`
	// LeftOut counts what its files held and it did not take, by kind, such as "notices".
	LeftOut map[string]int `json:"leftOut,omitzero"`
}

// Check implements [Record].
func (i *Import) Check() error {
	return cmp.Or(needName("id", i.ID), needName("via", string(i.Via)), CheckName("client", i.Client),
		CheckName("within", i.Within), needTime("time", i.Started), needTime("updated", i.Updated))
}

// ImportedItems names some of the items that an import brought.
type ImportedItems struct {
	Import string   `json:"import"`
	Kind   Kind     `json:"kind"`
	IDs    []string `json:"ids"`
}

// Check implements [Record].
func (i *ImportedItems) Check() error {
	return cmp.Or(needName("import", i.Import), needName("kind", string(i.Kind)))
}
