package faults

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/test/harness"
)

func TestAProcessThatHoldsTheVaultStopsNoRead(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	c := h.Stdio()
	c.Call("captureMessage", args{"content": "a quince"})
	captured := make(chan struct{})
	check(t, inProcess(h, slog.DiscardHandler).Vault.Write(t.Context(), memory.Owner, func(*vault.Writer) error {
		go func() {
			defer close(captured)
			c.Try("captureMessage", args{"content": "a medlar"})
		}()
		time.Sleep(200 * time.Millisecond) // so that the search is sent after it
		harness.Has(t, c.Call("searchMindscape", args{"query": "quince"}), "a quince")
		select {
		case <-captured:
			t.Error("the search waited for the capture to give up")
		default:
		}
		harness.Has(t, h.Run("", "doctor").Stdout, "Nothing can be written", fmt.Sprint("process ", os.Getpid()))
		return nil
	}))
	<-captured
	harness.Has(t, c.Call("searchMindscape", args{"query": "medlar"}), "a medlar")
}

func TestASuspendedImportHoldsNothing(t *testing.T) {
	t.Parallel()
	h, random := harness.NewHome(t), rand.New(rand.NewPCG(5, 5))
	var lines strings.Builder
	for i := range 40_000 {
		fmt.Fprintf(&lines, `{"id":"%d","role":"user","timestamp":1700000000,"content":%q}`+"\n", i, prose(random, 8))
	}
	check(t, os.WriteFile(filepath.Join(h.Dir, "chat.jsonl"), []byte(lines.String()), 0o600))
	v := inProcess(h, slog.DiscardHandler).Vault
	importer := h.Command("import", "chat.jsonl")
	check(t, importer.Start())
	state := func() string {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", importer.Process.Pid))
		_, rest, _ := strings.Cut(string(status), "State:\t")
		return rest[:1]
	}
	for v.TryWrite(t.Context(), 50*time.Millisecond) == nil {
		if time.Sleep(5 * time.Millisecond); state() == "Z" {
			t.Fatal("the import never held the vault")
		}
	}
	check(t, importer.Process.Signal(syscall.SIGTSTP))
	harness.Eventually(t, "the import to be suspended", func() bool { return state() == "T" })
	check(t, v.TryWrite(t.Context(), 10*time.Second))
	check(t, importer.Process.Kill())
	_ = importer.Wait() // it was killed
}
