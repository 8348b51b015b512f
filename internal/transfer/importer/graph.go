package importer

import (
	"cmp"
	"io"
	"strings"

	"mycelium/internal/memory"
)

// graphLine is a line of the MCP memory server's file.
type graphLine struct {
	Type         scalar       `json:"type"`
	Name         scalar       `json:"name"`
	EntityType   scalar       `json:"entityType"`
	Observations list[scalar] `json:"observations"`
	From         scalar       `json:"from"`
	To           scalar       `json:"to"`
	RelationType scalar       `json:"relationType"`
	// The server's read_graph gives the same records in two lists.
	Entities  list[object[graphLine]] `json:"entities"`
	Relations list[object[graphLine]] `json:"relations"`
}

func isGraph(s *sample) bool {
	f := s.fields
	return f["entityType"] && f["name"] || f["relationType"] && f["from"] || f["entities/*/entityType"]
}

// entityTypes maps the server's free labels to the vault's types where they fit.
var entityTypes = invert(map[string]string{
	"person":  "person people user human individual contact friend colleague",
	"org":     "org organization organisation company business institution",
	"place":   "place location city country",
	"project": "project",
})

// graph gathers the file whole, as the server itself does, since a relation may
// come before its entity.
type graph struct {
	out    *output
	nodes  []*graphNode
	byName map[string]*graphNode
}

type graphNode struct {
	place, name, kind string
	lines             []string
}

func readGraph(r io.Reader, out *output) error {
	g := graph{out: out, byName: map[string]*graphNode{}}
	if err := eachLine(r, out, false, g.line); err != nil {
		return err
	}
	for _, n := range g.nodes {
		e := memory.Entity{Type: cmp.Or(entityTypes[keyword(n.kind)], strings.ToLower(n.kind)), Name: n.name, Summary: strings.Join(n.lines, "\n")}
		if spaced := shortName(strings.ReplaceAll(n.name, "_", " ")); spaced != n.name && spaced != "" {
			e.Aliases = []string{spaced}
		}
		if err := out.entity(n.place, e); err != nil {
			return err
		}
	}
	return nil
}

func (g *graph) line(place string, line *graphLine) error {
	for _, part := range append(line.Entities, line.Relations...) {
		g.record(place, &part.value)
	}
	g.record(place, line)
	return nil
}

func (g *graph) record(place string, line *graphLine) {
	switch kind := line.Type.word(); {
	case kind == "entity", kind == "" && line.EntityType != "":
		name := shortName(string(line.Name))
		if name == "" {
			g.out.skip(place, "is an entity without a name")
			return
		}
		n := g.node(place, name)
		n.kind = cmp.Or(n.kind, shortName(string(line.EntityType)))
		for _, observation := range line.Observations {
			if text := strings.TrimSpace(string(observation)); text != "" {
				n.lines = append(n.lines, text)
				g.out.file.Observations++
			} else if observation == "" {
				g.out.skip(place, "has an observation that is empty or not text")
			}
		}
	case kind == "relation", kind == "" && line.RelationType != "":
		from, to := shortName(string(line.From)), shortName(string(line.To))
		if from == "" || to == "" {
			g.out.skip(place, "is a relation without both its ends")
			return
		}
		n := g.node(place, from)
		n.lines = append(n.lines, from+" "+cmp.Or(shortName(string(line.RelationType)), "relates to")+" "+to)
		g.out.file.Relations++
	case line.Entities == nil && line.Relations == nil:
		g.out.file.Omitted++
	}
}

func (g *graph) node(place, name string) *graphNode {
	n := g.byName[name]
	if n == nil {
		n = &graphNode{place: place, name: name}
		g.byName[name], g.nodes = n, append(g.nodes, n)
	}
	return n
}
