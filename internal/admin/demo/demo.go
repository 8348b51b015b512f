// Package demo fills a vault with a year in the life of Wren Halloway, who does
// not exist: a mapmaker with an allotment, training for a sea swim.
package demo

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"mycelium/internal/bridge"
	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
)

// Fill writes the same story every time, ending today.
func Fill(ctx context.Context, v *vault.Vault, tools *tool.Registry, folder *bridge.Folder) error {
	random := rand.New(rand.NewPCG(7, 11))
	err := v.Write(ctx, memory.Owner, func(w *vault.Writer) error {
		messages, vectors, err := conversations(w.Now, random)
		if err != nil {
			return err
		}
		if _, err := w.AddMessages(messages); err != nil {
			return err
		}
		addHealth(w, random)
		return errors.Join(addVectors(w, messages, vectors), addTasks(w), addRecords(w))
	})
	if err != nil {
		return err
	}
	if err := importTides(ctx, v); err != nil {
		return err
	}
	for _, c := range calls {
		viewer := memory.ViewerOf(ctx)
		viewer.Client = strings.ReplaceAll(strings.ToLower(c.client), " ", "-")
		if _, err := tools.Call(tool.WithCaller(memory.WithViewer(ctx, viewer), c.client), c.tool,
			[]byte(c.arguments)); err != nil {
			return err
		}
	}
	return fillBridge(ctx, folder)
}

// calls are made as assistants would make them, so that the access log has them.
var calls = []struct{ client, tool, arguments string }{
	{"Claude Desktop", "getContext", `{}`},
	{"Claude Desktop", "searchMindscape", `{"query": "atlas proofs"}`},
	{"Claude Desktop", "updateInternalModel",
		`{"section": "patterns", "content": "Wren bakes when the atlas is stuck, and comes back with the answer."}`},
	{"Claude Desktop", "updateInternalModel",
		`{"section": "questions", "content": "Is there a second atlas in mind? The Outer Skerries keep coming up."}`},
	{"Claude Desktop", "flagForDiscussion",
		`{"topic": "The shoulder", "context": "It has not come up for a while. Ask before the cold swims get longer."}`},
	{"Claude Desktop", "link", `{"entity": "Ines Quillfeather", "type": "document", "id": "atlas/plan"}`},
	{"Claude Desktop", "link", `{"entity": "Atlas of the Tern Isles", "type": "document", "id": "atlas/plan"}`},
	{"Claude Desktop", "link", `{"entity": "Atlas of the Tern Isles", "type": "fact", "id": "work/atlas_deadline"}`},
	{"Claude Desktop", "link", `{"entity": "Marit Oakum", "type": "document", "id": "swimming/skerry-crossing"}`},
	{"Claude Desktop", "mark", `{"type": "document", "id": "atlas/plan", "pinned": true}`},
	{"Claude Desktop", "mark", `{"type": "fact", "id": "identity/name", "pinned": true}`},
	{"Claude Desktop", "mark", `{"type": "fact", "id": "health/shoulder", "sensitive": true}`},
	{"Cursor", "getContext", `{}`},
	{"Cursor", "getDocument", `{"path": "atlas/style"}`},
	{"Cursor", "publishDocument", `{"path": "kitchen/rye-loaf", "visibility": "public"}`},
	{"Cursor", "listTasks", `{}`},
}

func addHealth(w *vault.Writer, random *rand.Rand) {
	for ago := range historyDays {
		if ago > 0 && random.IntN(25) == 0 {
			continue // the watch was on its charger
		}
		day := memory.AddDays(w.Now, -ago)
		fitness, rest := math.Cos(float64(ago-120)/70), random.NormFloat64()
		walk := 7000 + 1600*random.NormFloat64()
		if day.Weekday() == time.Saturday {
			walk += 5000
		}
		w.SaveHealthDay(memory.HealthDay{Date: day.Format(time.DateOnly), Values: map[memory.Metric]float64{
			memory.Sleep:     math.Round(440 + 35*rest),
			memory.HRV:       math.Round(52 + 6*fitness + 3*rest + 2*random.NormFloat64()),
			memory.RestingHR: math.Round(57 - 3*fitness - rest + random.NormFloat64()),
			memory.Steps:     math.Round(max(walk, 1500)),
		}})
	}
}
