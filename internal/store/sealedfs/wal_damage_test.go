package sealedfs

import (
	"os"
	"strings"
	"testing"

	"mycelium/internal/memory"
)

// ruin overwrites a few bytes of a file, which no search for a flipped bit can undo.
func ruin(t testing.TB, path string, off int64) {
	t.Helper()
	b := read(t, path)
	copy(b[off:], "unreadable")
	write(t, path, b)
}

func TestDamageInACrashedWALIsReportedAndReplayed(t *testing.T) {
	live, c := withNotes(t, 10)
	check(t, c.Exec("CREATE TABLE other (x); PRAGMA wal_checkpoint(TRUNCATE)"))
	frames := func() int64 { return framesIn(int64(len(read(t, live.Path()+"-wal")))) }
	check(t, c.Exec(addNotes(1)+addNotes(1))) // each rewrites the same page
	once := frames() + 1
	check(t, c.Exec("INSERT INTO other VALUES (1);"+addNotes(1)+addNotes(1)))
	flipOne := func(t testing.TB, path string, off int64) { flip(t, path, off, 3) }

	for name, damage := range map[string]struct {
		spoil func(testing.TB, string, int64)
		at    int64
		notes int64
		lost  int
	}{
		"a bit of the header":       {flipOne, 20, 14, 0},
		"a bit of a frame's header": {flipOne, frameOffset(1) + 20, 14, 0},
		"a bit of a page":           {flipOne, frameOffset(once) + 999, 14, 0},
		"a bit of the last commit":  {flipOne, frameOffset(frames()) + 999, 14, 0},
		"the last commit, by the index": {func(t testing.TB, log string, off int64) {
			ruin(t, log, off)
			write(t, strings.TrimSuffix(log, "-wal")+"-shm", read(t, live.Path()+"-shm"))
		}, frameOffset(frames()) + 999, 13, 1},
		"the header":                    {ruin, 20, 14, 0},
		"a page that was written again": {ruin, frameOffset(1) + 999, 14, 0},
		"a page that was written once":  {ruin, frameOffset(once) + 999, 12, 3},
		"a frame's header":              {ruin, frameOffset(once) + 20, 12, 2},
	} {
		t.Run(name, func(t *testing.T) {
			path := crashedCopy(t, live)
			damage.spoil(t, path+"-wal", damage.at)
			log, f := read(t, path+"-wal"), open(t, path)
			_, err := f.Connect()
			wantCode(t, err, memory.Damaged)
			if pages := damaged(t, f); len(pages) != 1 || !pages[0].InWAL {
				t.Errorf("reported: %v", pages)
			}
			check(t, f.Close())

			claim, err := Claim(path)
			check(t, err)
			defer claim.Release()
			mended, lost, err := claim.CopyForRepair(testKeys)
			if check(t, err); lost != damage.lost {
				t.Errorf("%d commits were lost, want %d", lost, damage.lost)
			}
			f = open(t, mended)
			c := connect(t, f)
			wantNotes(t, c, damage.notes)
			wantSound(t, f, c)
			check(t, c.Close())
			if string(read(t, path+"-wal")) != string(log) {
				t.Error("the damaged log was not kept")
			}
		})
	}
}

func TestAClaimSeesAUserWhoseLockFileWasDeleted(t *testing.T) {
	f, c := withNotes(t, 1)
	if err := os.Remove(f.Path() + lockSuffix); err != nil {
		t.Skip("this system does not delete a file that is in use")
	}
	_, err := Claim(f.Path())
	wantCode(t, err, memory.Busy)
	check(t, c.Close())

	// Now it is deleted during the claim, and a writer comes and goes.
	claim, err := Claim(f.Path())
	check(t, err)
	defer claim.Release()
	check(t, claim.Fetch(t.Context(), f.Path(), testKeys, CopyOptions{}))
	check(t, os.Remove(f.Path()+lockSuffix))
	c = connect(t, open(t, f.Path()))
	check(t, c.Exec(addNotes(1)))
	check(t, c.Close())
	_, err = claim.Install()
	wantCode(t, err, memory.Busy)
	wantNotes(t, connect(t, open(t, f.Path())), 2)
}
