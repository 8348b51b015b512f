package mindscape

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mycelium/internal/mindscape/cluster"
	"mycelium/internal/mindscape/space"
	"mycelium/test/harness"
	"mycelium/test/mindscape/planted"
	"mycelium/test/samples"
)

// Liminal points belong to no territory, so both methods are scored on the
// others. The log also has the scores with liminal points as one more cluster.
func TestExternalTopicsComeBackAsWellAsByKMeans(t *testing.T) {
	harness.External(t, "scikit-learn")
	cases := []struct {
		messages, topics int
		noise            float64
	}{{1000, 44, 1}, {1000, 44, 2}, {1000, 10, 1}, {3000, 77, 1.5}, {3000, 20, 1.5}, {3000, 150, 1.5}}
	var inputs []args
	for _, c := range cases {
		world := planted.New(11, 96, c.topics, 5)
		world.Noise = c.noise
		var raw [][]float32
		var vectors []space.Vector
		var topics []int
		for _, m := range world.History(c.messages, monday, now) {
			vector, _ := space.NewVector(m.Vector)
			raw, vectors, topics = append(raw, m.Vector), append(vectors, vector), append(topics, m.Topic)
		}
		h, err := cluster.Form(space.Machine{}, vectors, nil, cluster.TargetsFor(len(vectors), len(vectors)))
		if err != nil {
			t.Fatal(err)
		}
		for i := range h.Territory {
			h.Territory[i] -= cluster.None
		}
		inputs = append(inputs, args{"vectors": raw, "topics": topics, "territories": h.Territory})
	}
	input, _ := json.Marshal(inputs)
	python := exec.Command(harness.Root(t, ".venv/bin/python"), "kmeans.py")
	python.Stdin, python.Stderr, python.Env = bytes.NewReader(input), os.Stderr,
		append(os.Environ(), "OMP_NUM_THREADS=1")
	output, err := python.Output()
	var scores []struct{ Ours, Theirs, OursOfAll, TheirsOfAll float64 }
	if err != nil || json.Unmarshal(output, &scores) != nil || len(scores) != len(cases) {
		t.Fatalf("%v: %s", err, output)
	}
	for i, s := range scores {
		if t.Logf("%+v: %+.3v", cases[i], s); s.Ours < s.Theirs-0.02 {
			t.Error("that is too far below k-means")
		}
	}
}

func TestExternalRealChatsGetTopicsForNames(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(samples.Dir(t), "locomo", "dev.json"))
	var chats []struct{ Messages []args }
	if err != nil || json.Unmarshal(data, &chats) != nil {
		t.Fatal("cannot read the chats: ", err)
	}
	unwanted := strings.Fields("hey hi thanks wow awesome mel jo")
	var messages []args
	for i, chat := range chats {
		for _, m := range chat.Messages {
			m["id"], m["conversationId"] = fmt.Sprint(i, m["id"]), fmt.Sprint(i, m["conversationId"])
			messages, unwanted = append(messages, m), append(unwanted, strings.ToLower(m["author"].(string)))
		}
	}
	slices.SortStableFunc(messages, func(a, b args) int {
		return strings.Compare(a["timestamp"].(string), b["timestamp"].(string))
	})
	h := newHome(t)
	enriching := h.With("MYCELIUM_DISABLE_EMBED=0", "MYCELIUM_MODEL_DIR="+harness.Models(t),
		"MYCELIUM_RERANK_MODEL=none")
	var listings []string
	for part := range slices.Chunk(messages, len(messages)*10/11) {
		h.call("importMessages", args{"messages": part})
		enriching.Must("enrich")
		listings = append(listings, h.territories())
	}
	before, after := idsIn(listings[0]), idsIn(listings[1])
	kept := slices.DeleteFunc(slices.Clone(before), func(id string) bool { return !slices.Contains(after, id) })
	if t.Logf("%d of %d territories kept their ids:\n%s", len(kept), len(before),
		listings[1]); 10*len(kept) < 8*len(before) {
		t.Error("too few kept their ids")
	}
	expect(t, listings[1], "dance", "basketball", "pottery", "homeless shelter")
	for _, name := range regexp.MustCompile(`\*\*.*?\*\*`).FindAllString(h.everything(), -1) {
		if slices.ContainsFunc(strings.FieldsFunc(name, func(r rune) bool { return r < 'a' }), func(word string) bool {
			return slices.Contains(unwanted, word)
		}) {
			t.Error(name)
		}
	}
}
