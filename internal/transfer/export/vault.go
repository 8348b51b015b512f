package export

import (
	"context"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// Exported counts the bulk of an export.
type Exported struct{ Messages, Documents, Attachments int }

// Vault writes the vault, as it is at one moment, into a folder that is missing
// or empty. A failure leaves nothing there, except that what can be read of a
// damaged vault is kept, marked as unfinished.
func Vault(ctx context.Context, v *vault.Vault, dir string, accesses []vault.Access,
	progress vault.Progress) (Exported, error) {
	w, err := Create(dir, v.Now())
	if err != nil {
		return Exported{}, err
	}
	for i := 0; i < len(accesses) && err == nil; i++ {
		accesses[i].Time = accesses[i].Time.UTC()
		err = w.Access(accesses[i])
	}
	var counts Exported
	if err == nil {
		err = v.Read(ctx, memory.Owner, func(r *vault.Reader) error {
			total := r.Count(memory.KindMessage)
			return r.Dump(func(record memory.Record) error {
				switch record.(type) {
				case *memory.Message:
					counts.Messages++
					progress("Exporting", counts.Messages, total)
				case *memory.Document:
					counts.Documents++
				case *memory.Attachment:
					counts.Attachments++
				}
				return w.Put(record)
			})
		})
	}
	damaged := memory.CodeOf(err) == memory.Damaged
	if err == nil || damaged {
		err = w.Finish(!damaged)
	}
	switch {
	case err != nil:
		w.Discard()
		return Exported{}, err
	case damaged:
		return counts, memory.Errorf(memory.Damaged, "the vault is damaged, so %s holds only what could be read: "+
			"run `mycelium check`; restore a backup, then import this export to add what is newer", dir)
	}
	return counts, nil
}
