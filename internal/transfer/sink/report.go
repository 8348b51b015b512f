package sink

import (
	"slices"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/importer"
)

// Report says what an import read and what it stored.
type Report struct {
	// Import is the id of the import's record, if it has one.
	Import      string       `json:"import,omitzero"`
	DryRun      bool         `json:"dryRun"`
	Messages    memory.Tally `json:"messages"`
	Documents   memory.Tally `json:"documents"`
	Facts       memory.Tally `json:"facts,omitzero"`
	Entities    memory.Tally `json:"entities,omitzero"`
	Links       memory.Tally `json:"links,omitzero"`
	Tasks       memory.Tally `json:"tasks,omitzero"`
	MindFiles   memory.Tally `json:"mindFiles,omitzero"`
	Attachments memory.Tally `json:"attachments,omitzero"`
	HealthDays  memory.Tally `json:"healthDays,omitzero"`
	importer.Report

	// Counts holds the same tallies by name.
	Counts memory.Counts `json:"-"`
}

func (s *sink) report() Report {
	c := s.counts
	return Report{
		Import: s.run.ID, DryRun: s.opts.DryRun, Report: s.files, Counts: c,
		Messages: c["messages"], Documents: c["documents"], Facts: c["facts"], Entities: c["entities"],
		Links: c["links"],
		Tasks: c["tasks"], MindFiles: c["mind"], Attachments: c["attachments"], HealthDays: c["health"],
	}
}

// Eventful reports whether the import stored anything or met a fault.
func (r *Report) Eventful() bool { return r.Damaged() || r.Total().Skipped > 0 || r.Counts.Changed() }

// LabelledTally is a tally, with the name of its kind for people.
type LabelledTally struct {
	Label string
	memory.Tally
}

// counted lists the sections whose records are counted, each with its label.
var counted = [][2]string{
	{"messages", "Messages"}, {"documents", "Documents"}, {"facts", "Facts"}, {"entities", "Entities"},
	{"links", "Links"}, {"tasks", "Tasks"}, {"mind", "Mind files"}, {"attachments", "Attachments"},
	{"health", "Health days"},
}

func isCounted(name string) bool {
	return slices.ContainsFunc(counted, func(c [2]string) bool { return c[0] == name })
}

// Labelled returns the tallies that are not zero, in a fixed order.
func Labelled(counts memory.Counts) (tallies []LabelledTally) {
	for _, c := range counted {
		if tally := counts[c[0]]; tally != (memory.Tally{}) {
			tallies = append(tallies, LabelledTally{c[1], tally})
		}
	}
	return tallies
}

func tallyOf(outcomes ...vault.Outcome) (t memory.Tally) {
	for _, outcome := range outcomes {
		switch outcome {
		case vault.Added:
			t.New++
		case vault.Updated, vault.Outdated:
			t.Updated++
		case vault.Duplicate:
			t.Duplicate++
		case vault.Forgotten:
			t.Forgotten++
		case vault.Undone:
			t.Undone++
		case vault.Orphaned: // it is reported as a bad record
		}
	}
	return t
}
