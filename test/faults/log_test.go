package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"mycelium/test/harness"
)

func TestDamageInACrashedLogIsReportedAndRepaired(t *testing.T) {
	t.Parallel()
	live := harness.NewHome(t)
	live.Must("init")
	client := live.Stdio()
	for i := range 30 {
		client.Call("captureMessage", args{"id": fmt.Sprint("m", i), "content": fmt.Sprint("quince ", i)})
	}
	database := harness.ReadFile(t, live.Data, "mycelium.db")
	log := []byte(harness.ReadFile(t, live.Data, "mycelium.db-wal"))
	crashed := func(log []byte) *harness.Home {
		h := harness.NewHome(t)
		harness.WriteFile(t, filepath.Join(h.Data, "mycelium.db"), database)
		harness.WriteFile(t, filepath.Join(h.Data, "mycelium.db-wal"), string(log))
		return h
	}
	harness.Has(t, crashed(log[:len(log)-999]).Must("check"), "OK") // a torn end

	log[999] ^= 4
	h := crashed(log)
	for _, command := range []string{"status", "check"} {
		if r := h.Run("", command); !saysDamaged(r) {
			t.Fatalf("%s gave %+v", command, r)
		}
	}
	harness.Has(t, h.Must("check", "--repair"), "write-ahead log", "30 items", "Nothing was lost")
	harness.Has(t, h.Must("check"), "OK", "30 items")
	kept, _ := filepath.Glob(filepath.Join(h.Data, "*.before-repair-*-wal"))
	if len(kept) != 1 {
		t.Fatalf("the logs kept are %v", kept)
	}
	if got, err := os.ReadFile(kept[0]); err != nil || string(got) != string(log) {
		t.Errorf("the damaged log was not kept as it was: %v", err)
	}
}
