package importer

import (
	"mycelium/internal/memory"
)

// RoleOf gives a speaker in a chat between people their role: [memory.RoleUser] if any
// of their names is [Options.Me] or one of [Options.OwnerNames], and else [memory.RoleOther].
// A format that marks the owner's messages itself need not ask about those.
func (o *Output) RoleOf(names ...string) string {
	owner := Shared(o, "the owner's names", func() map[string]bool { // true for the one that was given
		keys := map[string]bool{}
		for _, name := range o.Options.OwnerNames {
			keys[memory.NameKey(name)] = false
		}
		keys[memory.NameKey(o.Options.Me)] = true
		delete(keys, "")
		return keys
	})
	role := memory.RoleOther
	for i := 0; i < len(names) && len(owner) > 0; i++ {
		if given, known := owner[memory.NameKey(names[i])]; known {
			role, o.foundMe = memory.RoleUser, o.foundMe || given
		}
	}
	if role == memory.RoleOther {
		o.others++
	}
	return role
}

// noteMissingOwner says so if the name that was given as the owner's matched nobody.
func (o *Output) noteMissingOwner() {
	o.Report.NoOwner = o.others > 0 && !o.foundOwner
	if o.Options.Me != "" && o.others > 0 && !o.foundMe {
		o.Note("", "has no message from the name given as --me; spell it as the file does")
	}
}
