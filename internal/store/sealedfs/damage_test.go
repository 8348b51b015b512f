package sealedfs

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"mycelium/internal/memory"
)

// readAll opens the vault at path and reads every row.
func readAll(t *testing.T, path string) (int64, error) {
	t.Helper()
	f, err := Open(path, testKeys, true)
	if err != nil {
		return 0, err
	}
	defer func() { check(t, f.Close()) }()
	c, err := f.Connect()
	if err != nil {
		return 0, err
	}
	defer func() { check(t, c.Close()) }()
	return countNotes(t, c)
}

// wantDamagedPages checks that reading fails and that Pages names the cause.
func wantDamagedPages(t *testing.T, path string, want ...uint32) {
	t.Helper()
	_, err := readAll(t, path)
	wantCode(t, err, memory.Damaged)
	var got []uint32
	for _, p := range damaged(t, open(t, path)) {
		got = append(got, p.Number)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("pages %v are reported, want %v", got, want)
	}
}

func TestFailedTagSaysTheVaultIsDamaged(t *testing.T) {
	path := closedVault(t, 40)
	flip(t, path, pageOffset(3)+100, 0)
	_, err := readAll(t, path)
	wantCode(t, err, memory.Damaged)
	if !strings.Contains(err.Error(), "the vault is damaged") || !strings.Contains(err.Error(), "`mycelium check`") {
		t.Errorf("the message is %q", err)
	}
}

func TestBitFlipsInPagesAreReported(t *testing.T) {
	path := closedVault(t, 60)
	size, rng := int64(len(read(t, path))), rand.New(rand.NewPCG(7, 8))
	offsets := []int64{headerSize, headerSize + 11, headerSize + 12, size - 17, size - 16, size - 1} // nonce and tag
	for range 200 {
		offsets = append(offsets, headerSize+rng.Int64N(size-headerSize))
	}
	for _, off := range offsets {
		bit := rng.IntN(8)
		flip(t, path, off, bit)
		wantDamagedPages(t, path, uint32(off/pageSize-1))
		flip(t, path, off, bit)
	}
}

func TestOneHeaderCopyIsEnough(t *testing.T) {
	path := closedVault(t, 10)
	wantSurvivedAndReported := func() {
		t.Helper()
		if n, err := readAll(t, path); n != 10 || err != nil {
			t.Fatalf("%d notes, %v", n, err)
		}
		if pages := damaged(t, open(t, path)); len(pages) != 1 || pages[0].Number != 0 {
			t.Fatalf("reported: %v", pages)
		}
	}
	for _, at := range []int64{0, versionAt + 3, saltAt, masterCheckAt, systemCheckAt, 2000, checksumAt} {
		for _, off := range []int64{at, pageSize + at} {
			flip(t, path, off, 1)
			wantSurvivedAndReported()
			flip(t, path, off, 1)
		}
	}
	write(t, path, slices.Concat(make([]byte, pageSize), read(t, path)[pageSize:]))
	wantSurvivedAndReported()
}

func TestTruncationIsReported(t *testing.T) {
	path := closedVault(t, 60)
	intact, rng := read(t, path), rand.New(rand.NewPCG(9, 10))
	for block := 0; block < len(intact); block += pageSize {
		for _, size := range []int{block, block + 1 + rng.IntN(pageSize-1)} {
			write(t, path, intact[:size])
			_, err := readAll(t, path)
			wantCode(t, err, memory.Damaged)
			if len(read(t, path)) != size {
				t.Fatalf("a file cut to %d bytes was written to", size)
			}
			if size >= headerSize+pageSize {
				if got, want := len(damaged(t, open(t, path))), (len(intact)-block)/pageSize; got != want {
					t.Fatalf("%d pages are reported, want %d", got, want)
				}
			}
		}
	}
}

func TestTruncationAfterOpenKeepsTheWAL(t *testing.T) {
	live, _ := withNotes(t, 20)
	for _, size := range []int64{0, headerSize} {
		f := open(t, crashedCopy(t, live))
		check(t, os.Truncate(f.Path(), size))
		_, err := f.Connect()
		wantCode(t, err, memory.Damaged)
		if !slices.Equal(read(t, f.Path()+"-wal"), read(t, live.Path()+"-wal")) {
			t.Error("the WAL changed")
		}
	}
}

func TestMisplacedPagesAreReported(t *testing.T) {
	path := closedVault(t, 60)
	intact, twin := read(t, path), read(t, closedVault(t, 60))
	page := func(file []byte, n int64) []byte { return file[pageOffset(n):][:pageSize] }
	for name, tc := range map[string]map[int64][]byte{
		"zeroed first page":  {1: make([]byte, pageSize)},
		"zeroed page":        {5: make([]byte, pageSize)},
		"swapped":            {4: page(intact, 6), 6: page(intact, 4)},
		"from another vault": {5: page(twin, 5)},
	} {
		t.Run(name, func(t *testing.T) {
			file := slices.Clone(intact)
			var want []uint32
			for n, content := range tc {
				copy(page(file, n), content)
				want = append(want, uint32(n))
			}
			slices.Sort(want)
			write(t, path, file)
			wantDamagedPages(t, path, want...)
		})
	}
}

func TestTornFirstPageIsReadAgainFromTheWAL(t *testing.T) {
	live, _ := withNotes(t, 30)
	path := crashedCopy(t, live)
	flip(t, path, pageOffset(1)+3000, 0) // as by a checkpoint cut short
	f := open(t, path)
	c := connect(t, f)
	wantNotes(t, c, 30)
	check(t, c.Exec(addNotes(30)))
	wantSound(t, f, c)
	check(t, c.Close())
	wantNotes(t, connect(t, f), 60)
}
