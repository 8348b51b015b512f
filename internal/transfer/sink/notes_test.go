package sink

import (
	"os"
	"strings"
	"testing"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

func TestNotesFollowTheirFiles(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write("Garden/Untitled.md", "I owe Perrin")
	r.write("Garden/Clinic.md", "the dose is doubled")
	r.write("Garden/Sowing.md", "sow the leeks")
	r.imports("Garden")
	r.forget("Perrin")
	r.mark("dose")
	before := r.snapshot()
	r.move("Garden/Clinic.md", "Garden/Health/Visit.md")
	r.undo(r.imports("Garden"))
	r.same("after undoing a move", r.snapshot(), before)

	r.move("Garden/Untitled.md", "Garden/Debts.md")
	r.imports("Garden")
	r.holds("Garden/Health/Visit.md: the dose is doubled*", "Garden/Sowing.md: sow the leeks")

	r.write("Garden/Debts.md", "I owe Perrin more")
	r.move("Garden/Sowing.md", "Garden/Beds/Sowing.md")
	r.write("Garden/Beds/Sowing.md", "sow the leeks early")
	r.imports("Garden")
	r.holds("Garden/Beds/Sowing.md: sow the leeks early", "Garden/Health/Visit.md: the dose is doubled*")

	r.move("Garden", "elsewhere/Allotment")
	r.same("a moved folder", r.imports("elsewhere/Allotment").Documents, memory.Tally{Duplicate: 2, Forgotten: 1})
	r.write("elsewhere/Allotment/Beds/Sowing.md", "beans")
	r.same("from above", r.imports("elsewhere").Documents, memory.Tally{Updated: 1, Duplicate: 1, Forgotten: 1})
}

func TestAForgottenTextBlocksNoOtherNote(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write("A/empty.md")
	r.write("A/template.md", "# Today")
	r.write("A/monday.md", "# Today")
	r.write("A/own.md", "words")
	r.imports("A")
	for _, name := range []string{"empty", "monday", "own"} {
		r.forgetAll(vault.Selection{Path: "notes/A/" + name + ".md"})
	}
	r.write("A/blank.md")
	r.write("A/tuesday.md", "# Today")
	r.write("B/other.md", "words")
	r.imports("A")
	r.imports("B")
	r.holds("A/blank.md: ", "A/template.md: # Today", "A/tuesday.md: # Today", "B/other.md: words")
}

func TestTwoFoldersOfOneName(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, place := range []string{"work", "home"} {
		r.write(place+"/notes/todo.md", "to do at "+place)
		r.write(place+"/notes/readme.md", "my notes")
	}
	r.same("work", r.imports("work/notes").Documents, memory.Tally{New: 2})
	r.forget("at work")
	r.same("home", r.imports("home/notes").Documents, memory.Tally{New: 2})
	r.same("work again", r.imports("work/notes").Documents, memory.Tally{Duplicate: 1, Forgotten: 1})
	r.write("home/notes/todo.md", "done")
	r.same("home again", r.imports("home/notes").Documents, memory.Tally{Updated: 1, Duplicate: 1})
}

func TestTouchingAFileUndoesNoEdit(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.imports(r.write("A/a.md", "first"))
	r.save("notes/A/a.md", "edited")
	r.imports(r.write("A/a.md", "first"))
	r.holds("A/a.md: edited")
}

func TestDeletingFromAFollowedFolder(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, name := range []string{"deleted", "edited", "kept"} {
		r.write("A/"+name+".md", name)
	}
	r.follows("A")
	r.save("notes/A/edited.md", "mine")
	r.ok(os.Remove(r.at("A/deleted.md")))
	r.ok(os.Remove(r.at("A/edited.md")))
	r.imports("A")
	r.holds("A/deleted.md: deleted", "A/edited.md: mine", "A/kept.md: kept")
	r.follows("A")
	r.holds("A/edited.md: mine", "A/kept.md: kept")

	r.ok(os.Remove(r.at("A/kept.md")))
	r.follows("A")
	r.holds("A/edited.md: mine", "A/kept.md: kept")
	r.write("A/kept.md", "kept")
	r.write("A/deleted.md", "deleted")
	r.follows("A")
	r.holds("A/deleted.md: deleted", "A/edited.md: mine", "A/kept.md: kept")
}

func TestADeletedNoteIsForgottenByItsWords(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.write("A/kept.md", "kept")
	r.write("A/a.md", "I owe Perrin")
	r.write("A/Clinic.md", "the dose is doubled")
	r.follows("A")
	r.ok(os.Remove(r.at("A/a.md")))
	r.ok(os.Remove(r.at("A/Clinic.md")))
	r.follows("A")
	r.forget("Perrin")
	r.mark("clinic")
	r.write("A/a.md", "I owe Perrin")
	r.write("A/Clinic.md", "the dose is doubled")
	r.follows("A")
	r.holds("A/Clinic.md: the dose is doubled*", "A/kept.md: kept")
}

func TestAForgetReachesTheRecordOfItsImport(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.imports(r.write("A/Affair.md", "words"))
	r.imports(r.chat("Ilse"), "order=dmy")
	r.forget("words")
	r.forgetAll(vault.Selection{Source: "whatsapp"})
	for _, record := range r.records() {
		if i, ok := record.(*memory.Import); ok && len(i.Files) > 0 {
			t.Errorf("the record still names %s", strings.Join(i.Files, ", "))
		}
	}
}
