package faults

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mycelium/test/harness"
	"mycelium/test/samples"
)

func TestDamageIsReportedAndNeverMisread(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	random := rand.New(rand.NewPCG(5, 5))
	client := h.Stdio()
	var messages []args
	for i := range 400 {
		messages = append(messages, args{"id": fmt.Sprint("m", i), "conversationId": fmt.Sprint(i / 20),
			"content": "quince " + prose(random, 30), "timestamp": 1_700_000_000 + i})
	}
	client.Call("importMessages", args{"messages": messages})
	client.Call("saveDocument", args{"path": "notes/long", "content": prose(random, 2500)})
	check(t, client.Session.Close())

	reads := [][]string{
		{"search", "quince", strings.Fields(messages[7]["content"].(string))[3]},
		{"call", "getDailyMessages", `{"date":"2023-11-14","page":3}`},
		{"call", "getDocument", `{"path":"notes/long"}`},
	}
	var right []string
	for _, read := range reads {
		right = append(right, h.Must(read...))
	}
	sound, err := os.ReadFile(filepath.Join(h.Data, "mycelium.db"))
	check(t, err)

	refused := 0
	for round := range samples.Size(4, 20, 1000) {
		data, at := slices.Clone(sound), random.IntN(len(sound))
		what := fmt.Sprint("a bit of byte ", at)
		switch round % 4 {
		case 0:
			data, what = data[:at/4096*4096], fmt.Sprint("a cut at block ", at/4096)
		case 1:
			data, what = data[:at], fmt.Sprint("a cut at byte ", at)
		default:
			data[at] ^= 1 << random.IntN(8)
		}
		check(t, os.RemoveAll(h.Data))
		check(t, os.Mkdir(h.Data, 0o700))
		check(t, os.WriteFile(filepath.Join(h.Data, "mycelium.db"), data, 0o600))

		if r := h.Run("", "check"); !saysDamaged(r) || !strings.Contains(r.Stderr, "backup") {
			t.Errorf("after %s, check gave %+v", what, r)
		}
		for i, read := range reads {
			if r := h.Run("", read...); saysDamaged(r) {
				refused++
			} else if r.Status != 0 || r.Stdout != right[i] {
				t.Errorf("after %s, %v gave %+v", what, read, r)
			}
		}
	}
	if t.Logf("%d reads were refused, and the rest were right", refused); refused == 0 {
		t.Error("no read met any damage")
	}
}

func saysDamaged(r harness.Result) bool {
	return r.Status == 1 && strings.Contains(r.Stderr, "damaged") && !strings.Contains(r.Stderr, "goroutine ")
}
