package sealedfs

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

// writerEnv makes the test binary a writer of the vault that it names.
const writerEnv = "SEALEDFS_TEST_WRITER"

func TestMain(m *testing.M) {
	if path := os.Getenv(writerEnv); path != "" {
		fmt.Fprintln(os.Stderr, writeUntilKilled(path))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// writeUntilKilled waits for a byte on stdin, then prints the last id of each
// commit. It exits by itself if the test that started it dies.
func writeUntilKilled(path string) error {
	if _, err := os.Stdin.Read(make([]byte, 1)); err != nil {
		return err
	}
	f, err := Open(path, testKeys, true)
	if err != nil {
		return err
	}
	c, err := f.Connect()
	if err != nil {
		return err
	}
	for {
		if err := c.Exec("PRAGMA wal_autocheckpoint = 16; " +
			"BEGIN IMMEDIATE;" + createNotes + addNotes(3) + "COMMIT"); err != nil {
			return err
		}
		if _, err := fmt.Println(c.LastInsertRowID()); err != nil {
			return err
		}
		time.Sleep(200 * time.Microsecond) // lets other writers in
	}
}

type writer struct {
	cmd   *exec.Cmd
	lines *bufio.Scanner
	acked []int64
}

// startWriters starts n processes, and lets them at path all at once.
func startWriters(t *testing.T, path string, n int) (writers []*writer) {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	var gates []io.Writer
	for range n {
		cmd := exec.CommandContext(t.Context(), self)
		cmd.Env, cmd.Stderr = append(os.Environ(), writerEnv+"="+path), os.Stderr
		gate, err := cmd.StdinPipe()
		check(t, err)
		out, err := cmd.StdoutPipe()
		check(t, err)
		check(t, cmd.Start())
		gates, writers = append(gates, gate), append(writers, &writer{cmd: cmd, lines: bufio.NewScanner(out)})
	}
	_, err = io.MultiWriter(gates...).Write([]byte{1})
	check(t, err)
	return writers
}

// next reads one acknowledgement, or reports that the process has ended.
func (w *writer) next(t *testing.T) bool {
	t.Helper()
	if !w.lines.Scan() {
		return false
	}
	id, err := strconv.ParseInt(w.lines.Text(), 10, 64)
	check(t, err)
	w.acked = append(w.acked, id)
	return true
}

func (w *writer) await(t *testing.T, commits int) {
	t.Helper()
	for range commits {
		if !w.next(t) {
			t.Fatal("a writer ended by itself")
		}
	}
}

// killAll sends SIGKILL to each writer, adds what they acknowledged to seen,
// and checks the vault. An id that is acknowledged twice was lost once.
func killAll(t *testing.T, path string, writers []*writer, seen map[int64]bool) {
	t.Helper()
	for _, w := range writers {
		check(t, w.cmd.Process.Kill())
	}
	var last int64
	for _, w := range writers {
		for w.next(t) {
		}
		if err := w.cmd.Wait(); err == nil {
			t.Fatal("a writer was not killed")
		}
		for _, id := range w.acked {
			if seen[id] {
				t.Fatalf("note %d was acknowledged twice", id)
			}
			seen[id], last = true, max(last, id)
		}
	}
	// Checking a copy leaves recovery to the next round's racing writers.
	f := open(t, crashedCopy(t, open(t, path)))
	c := connect(t, f)
	n, err := countNotes(t, c)
	check(t, err)
	if n < last || n%3 != 0 {
		t.Fatalf("%d notes after %d were acknowledged", n, last)
	}
	wantSound(t, f, c)
	check(t, c.Close())
}

func TestKilledWritersLoseNoCommit(t *testing.T) {
	path, seen := newPath(t), map[int64]bool{}
	rng := rand.New(rand.NewPCG(5, 6))
	const rounds = 20
	for range rounds {
		writers := startWriters(t, path, 2)
		for _, w := range writers {
			w.await(t, 1+rng.IntN(8))
		}
		time.Sleep(time.Duration(rng.IntN(3000)) * time.Microsecond)
		killAll(t, path, writers, seen)
	}
	t.Logf("%d commits in %d rounds", len(seen), rounds)
}

func TestRacingFirstOpensShareOneVault(t *testing.T) {
	for range 4 {
		path := filepath.Join(t.TempDir(), "new", "folder", "vault.db")
		writers := startWriters(t, path, 5)
		for _, w := range writers {
			w.await(t, 1)
		}
		killAll(t, path, writers, map[int64]bool{})
		if files := folder(t, path); len(files) != 4 {
			t.Errorf("%d files, want the database, its WAL, its index and its lock", len(files))
		}
	}
}

func TestPagesRaisesNoFalseAlarmBesideWriters(t *testing.T) {
	f, c := withNotes(t, 3)
	writers := startWriters(t, f.Path(), 2)
	for round := range 20 {
		writers[round%2].await(t, 2)
		wantSound(t, f, c)
	}
	killAll(t, f.Path(), writers, map[int64]bool{})
}
