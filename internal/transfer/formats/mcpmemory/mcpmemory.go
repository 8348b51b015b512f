// Package mcpmemory reads the knowledge graph that the MCP memory server keeps.
package mcpmemory

import (
	"cmp"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Formats lists what this package reads.
var Formats = importer.Formats{{
	Name: "mcp-memory", About: "the MCP memory server's file",
	Recognise: recognise, Read: read,
}}

// graphLine is a line of the MCP memory server's file.
type graphLine struct {
	Type         jsonfile.Scalar                `json:"type"`
	Name         jsonfile.Scalar                `json:"name"`
	EntityType   jsonfile.Scalar                `json:"entityType"`
	Observations jsonfile.List[jsonfile.Scalar] `json:"observations"`
	From         jsonfile.Scalar                `json:"from"`
	To           jsonfile.Scalar                `json:"to"`
	RelationType jsonfile.Scalar                `json:"relationType"`
	// The server's read_graph gives the same records in two lists.
	Entities  jsonfile.List[jsonfile.Object[graphLine]] `json:"entities"`
	Relations jsonfile.List[jsonfile.Object[graphLine]] `json:"relations"`
}

func recognise(s *importer.Sample) bool {
	f := s.Fields
	return f["entityType"] && f["name"] || f["relationType"] && f["from"] || f["entities/*/entityType"]
}

// entityTypes maps the server's free labels to the vault's types where they fit.
var entityTypes = words.Lookup(map[string]string{
	"person":  "person people user human individual contact friend colleague",
	"org":     "org organization organisation company business institution",
	"place":   "place location city country",
	"project": "project",
})

// graph gathers the file whole, as the server itself does, since a relation may
// come before its entity.
type graph struct {
	out    *importer.Output
	nodes  []*graphNode
	byName map[string]*graphNode
}

type graphNode struct {
	place, name, kind string
	lines             []string
}

func read(in *importer.Input, out *importer.Output) error {
	g := graph{out: out, byName: map[string]*graphNode{}}
	if err := jsonfile.EachLine(in.Text(), out, false, g.line); err != nil {
		return err
	}
	for _, n := range g.nodes {
		e := memory.Entity{
			Type: cmp.Or(entityTypes[words.Keyword(n.kind)], strings.ToLower(n.kind)), Name: n.name,
			Summary: strings.Join(n.lines, "\n"),
		}
		if spaced := words.ShortName(strings.ReplaceAll(n.name, "_", " ")); spaced != n.name && spaced != "" {
			e.Aliases = []string{spaced}
		}
		if err := out.Entity(n.place, e); err != nil {
			return err
		}
	}
	return nil
}

func (g *graph) line(place string, line *graphLine) error {
	for _, part := range append(line.Entities, line.Relations...) {
		g.record(place, &part.Value)
	}
	g.record(place, line)
	return nil
}

func (g *graph) record(place string, line *graphLine) {
	switch kind := line.Type.Keyword(); {
	case kind == "entity", kind == "" && line.EntityType != "":
		name := words.ShortName(string(line.Name))
		if name == "" {
			g.out.Skip(place, "is an entity without a name")
			return
		}
		n := g.node(place, name)
		n.kind = cmp.Or(n.kind, words.ShortName(string(line.EntityType)))
		for _, observation := range line.Observations {
			if text := strings.TrimSpace(string(observation)); text != "" {
				n.lines = append(n.lines, text)
				g.out.Report.Observations++
			} else if observation == "" {
				g.out.Skip(place, "has an observation that is empty or not text")
			}
		}
	case kind == "relation", kind == "" && line.RelationType != "":
		from, to := words.ShortName(string(line.From)), words.ShortName(string(line.To))
		if from == "" || to == "" {
			g.out.Skip(place, "is a relation without both its ends")
			return
		}
		n := g.node(place, from)
		n.lines = append(n.lines, from+" "+cmp.Or(words.ShortName(string(line.RelationType)), "relates to")+" "+to)
		g.out.Report.Relations++
	case line.Entities == nil && line.Relations == nil:
		g.out.LeaveOut("other lines")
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
