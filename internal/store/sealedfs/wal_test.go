package sealedfs

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"

	"mycelium/internal/memory"
)

func TestTornTailIsTheEndOfTheWAL(t *testing.T) {
	live, c := withNotes(t, 10)
	committed := int64(len(read(t, live.Path()+"-wal")))
	check(t, c.Exec(addNotes(30)))
	tail, rng := int64(len(read(t, live.Path()+"-wal")))-committed, rand.New(rand.NewPCG(11, 12))
	for round := range 16 {
		path, off := crashedCopy(t, live), committed+rng.Int64N(tail)
		if round%2 == 0 {
			check(t, os.Truncate(path+"-wal", off))
		} else {
			ruin(t, path+"-wal", min(off, committed+tail-20))
		}
		f := open(t, path)
		c := connect(t, f)
		wantNotes(t, c, 10)
		wantSound(t, f, c)
		check(t, c.Exec(addNotes(1)))
		wantNotes(t, connect(t, open(t, crashedCopy(t, f))), 11)
	}
}

func TestBadCommittedFrameFailsALiveReader(t *testing.T) {
	for name, spoil := range map[string]func(t *testing.T, wal string, last int64){
		"flipped": func(t *testing.T, wal string, last int64) { flip(t, wal, frameOffset(last)+999, 0) },
		"cut":     func(t *testing.T, wal string, last int64) { check(t, os.Truncate(wal, frameOffset(last)+999)) },
		"moved": func(t *testing.T, wal string, last int64) {
			b := read(t, wal)
			copy(b[frameOffset(last)+sealedFrameHeaderSize:], b[frameOffset(last-1)+sealedFrameHeaderSize:])
			write(t, wal, b)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, c := withNotes(t, 40)
			spoil(t, f.Path()+"-wal", framesIn(int64(len(read(t, f.Path()+"-wal")))))
			_, err := countNotes(t, connect(t, f))
			wantCode(t, err, memory.Damaged)
			if pages := damaged(t, f); len(pages) != 1 || !pages[0].InWAL || pages[0].Number == 0 {
				t.Errorf("reported: %v", pages)
			}
			_, err = Scrub(t.Context(), c)
			wantCode(t, err, memory.Damaged)
		})
	}
}

func TestPagesReportsBadWALHeaders(t *testing.T) {
	f, _ := withNotes(t, 10)
	for _, off := range []int64{20, frameOffset(2) + 20} {
		flip(t, f.Path()+"-wal", off, 0)
		if pages := damaged(t, f); len(pages) != 1 || !pages[0].InWAL || pages[0].Number != 0 {
			t.Errorf("reported: %v", pages)
		}
		flip(t, f.Path()+"-wal", off, 0)
	}
}

func TestPagesSeesStaleFrames(t *testing.T) {
	f, c := withNotes(t, 100)
	check(t, c.Exec("DELETE FROM notes; PRAGMA wal_checkpoint(RESTART); CREATE TABLE other (x)"))
	if copiesOf(t, f, marker) < 50 {
		t.Error("the frames of the log's earlier run were not seen")
	}
	stop := errors.New("stop")
	if err := f.Pages(func(Page) error { return stop }); err != stop {
		t.Errorf("fn's error became %v", err)
	}
}

func TestPagesAndOpenKeepLocks(t *testing.T) {
	f, c := withNotes(t, 3)
	check(t, c.Exec("BEGIN IMMEDIATE"))
	check(t, open(t, f.Path()).Pages(func(p Page) error { return p.Err }))
	other := connect(t, f)
	check(t, other.BusyTimeout(0))
	if err := other.Exec("BEGIN IMMEDIATE"); !errors.Is(err, sqlite3.BUSY) {
		t.Errorf("a second writer got %v", err)
	}
}

func TestRewrittenFramesAreWholeWithoutASync(t *testing.T) {
	f, d := onDisk(t, closedVault(t, 200))
	c, rewritten := connect(t, f), 0
	d.before = func(call diskCall) error {
		if call.flags&vfs.OPEN_WAL != 0 && len(call.data) == sealedFrameHeaderSize {
			rewritten++
		}
		return nil
	}
	check(t, c.Exec("PRAGMA synchronous = OFF; PRAGMA cache_size = 3; BEGIN;"+addNotes(9)+touchNotes+"COMMIT"))
	if rewritten == 0 {
		t.Fatal("no frame header was rewritten")
	}
	wantNotes(t, connect(t, open(t, crashedCopy(t, f))), 209)
}

// walChecksum continues SQLite's WAL checksum over b.
func walChecksum(sum [2]uint32, b []byte) [2]uint32 {
	for ; len(b) > 0; b = b[8:] {
		sum[0] += binary.LittleEndian.Uint32(b) + sum[1]
		sum[1] += binary.LittleEndian.Uint32(b[4:]) + sum[0]
	}
	return sum
}

// Someone who watches the -shm file and guesses a commit's content exactly
// must not be able to confirm the guess, nor to relate two commits.
func TestIndexChecksumRevealsNoContent(t *testing.T) {
	published := func(f *File) [2]uint32 {
		index := read(t, f.Path()+"-shm")
		return [2]uint32{binary.NativeEndian.Uint32(index[24:]), binary.NativeEndian.Uint32(index[28:])}
	}
	f := open(t, closedVault(t, 2))
	check(t, connect(t, f).Exec("CREATE TABLE other (x); UPDATE notes SET body = 'pin 0000' WHERE id = 1"))
	c, seen := connect(t, f), map[[2]uint32]bool{}
	for round := range 6 {
		switch round { // otherwise the page comes from the cache
		case 2: // from the WAL
			check(t, c.Exec("PRAGMA shrink_memory"))
		case 4: // from the database file
			check(t, c.Exec("PRAGMA wal_checkpoint(TRUNCATE); INSERT INTO other VALUES (1); PRAGMA shrink_memory"))
		}
		before := published(f)
		check(t, c.Exec("UPDATE notes SET body = iif(body = 'pin 0000', 'pin 1111', 'pin 0000') WHERE id = 1"))

		wal := readWALByTheBook(t, read(t, f.Path()), read(t, f.Path()+"-wal"))
		last := wal[len(wal)-frameSize:]
		if walChecksum(walChecksum(before, last[:8]), last[frameHeaderSize:]) != published(f) {
			t.Fatal("the commit is not the one frame that this test expects")
		}
		clear(last[frameHeaderSize+usableSize:])
		guess := walChecksum(walChecksum(before, last[:8]), last[frameHeaderSize:])
		mask := [2]uint32{published(f)[0] - guess[0], published(f)[1] - guess[1]}
		if mask == [2]uint32{} || seen[mask] {
			t.Fatalf("commit %d has the mask %x", round, mask)
		}
		seen[mask] = true
	}
}
