package mcpmemory_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"mycelium/internal/memory"
	. "mycelium/internal/transfer/formats/formattest"
	"mycelium/internal/transfer/formats/mcpmemory"
)

const graphFile = `{"type":"marker"}
{"type":"relation","from":"Ana_Reis","to":"Kiln Co","relationType":"works_at"}` +
	`{"type":"entity","name":"Ana_Reis","entityType":"Person","observations":["Throws pots"]}
{"type":"entity","name":"","entityType":"x"}
{"type":"entity","name":"Kiln Co","entityType":"organization","observations":[]}`

func TestGraph(t *testing.T) {
	got := ReadText(t, graphFile)
	got.WantNotes(t, "line 3 is an entity without a name")
	if diff := cmp.Diff([]memory.Entity{
		{Type: "person", Name: "Ana_Reis", Aliases: []string{"Ana Reis"},
			Summary: "Ana_Reis works_at Kiln Co\nThrows pots"}, {Type: "org", Name: "Kiln Co"},
	}, got.Entities); diff != "" {
		t.Error(diff)
	}
	if got := ReadText(t, "{\n"+`"entities":[{"name":"Bo","entityType":"Cat","observations":["Naps"]}],`+
		`"relations":[]}`).Entities; len(got) != 1 || got[0].Type != "cat" {
		t.Errorf("got %+v", got)
	}
}

func FuzzGraph(f *testing.F) {
	Fuzz(f, mcpmemory.Formats[0], graphFile)
}
