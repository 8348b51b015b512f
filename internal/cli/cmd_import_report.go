package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/importer"
	"mycelium/internal/transfer/sink"
)

// A ChatGPT zip holds hundreds of images, and a folder thousands of notes.
const (
	ignoredShown = 5
	filesShown   = 10 // past this, only files with remarks are named
)

func describeImport(report *sink.Report) string {
	var b strings.Builder
	var plain importer.Report
	for _, file := range report.Files {
		if len(report.Files) > filesShown && len(file.Notes) == 0 && file.Damage == nil {
			plain.Files = append(plain.Files, file)
		} else {
			describeFile(&b, file)
		}
	}
	if len(plain.Files) > 0 {
		rest := plain.Total()
		if rest.Name = "All files"; len(plain.Files) < len(report.Files) {
			rest.Name = "Other files"
		}
		describeFile(&b, rest)
	}
	shown := report.Ignored[:min(len(report.Ignored), ignoredShown)]
	for _, note := range shown {
		fmt.Fprintf(&b, "Ignored: %s\n", note)
	}
	if more := len(report.Ignored) - len(shown) + report.MoreIgnored; more > 0 {
		fmt.Fprintf(&b, "Ignored: %s\n", count(more, "more file"))
	}
	kinds := sink.Labelled(report.Counts)
	if len(kinds) == 0 {
		kinds = []sink.LabelledTally{{Label: "Records"}}
	}
	skipped := report.Total().Skipped // a bad record may be of no known kind, so they all go with the first
	for _, k := range kinds {
		fmt.Fprintf(&b, "%s: %s\n", k.Label, describeTally(k.Tally, skipped))
		skipped = 0
	}
	if report.DryRun {
		b.WriteString("This was a dry run: nothing was stored.\n")
	} else if report.Counts.Changed() && report.Import != "" {
		fmt.Fprintf(&b, "To take this back: mycelium imports undo %s\n", report.Import)
	}
	return b.String()
}

func describeFile(b *strings.Builder, file importer.FileReport) {
	var parts []string
	for _, found := range []struct {
		n    int
		noun string
	}{
		{file.Conversations, "conversation"}, {file.Messages, "message"}, {file.Documents, "document"},
		{file.Observations, "observation"},
		{file.Relations, "relation"}, {file.HealthRecords, "health record"}, {file.Workouts, "workout"},
	} {
		if found.n > 0 {
			parts = append(parts, count(found.n, found.noun))
		}
	}
	if file.Omitted > 0 {
		var kinds []string
		for _, kind := range slices.Sorted(maps.Keys(file.LeftOut)) {
			kinds = append(kinds, kind+": "+humanize.Comma(int64(file.LeftOut[kind])))
		}
		parts = append(parts, humanize.Comma(int64(file.Omitted))+" left out ("+strings.Join(kinds, "; ")+")")
	}
	if len(parts) == 0 && file.Entities == 0 {
		parts = []string{"0 messages"}
	}
	if file.Format != "" {
		parts = slices.Insert(parts, 0, file.Format)
	}
	fmt.Fprintf(b, "%s: %s\n", file.Name, strings.Join(parts, ", "))
	if file.Zone != "" {
		fmt.Fprintf(b, "  times give no zone, and were read as %s; --tz names another\n", file.Zone)
	}
	if file.NoOwner {
		b.WriteString("  every speaker was stored as another person; " +
			"import it again with --me NAME to say which is you\n")
	}
	for _, note := range file.Notes {
		fmt.Fprintf(b, "  %s\n", note)
	}
	if file.MoreNotes > 0 {
		fmt.Fprintf(b, "  and %s\n", count(file.MoreNotes, "more note"))
	}
	if file.Damage != nil {
		fmt.Fprintf(b, "  not read in full: %s\n", file.Damage)
	}
}

func describeTally(t memory.Tally, skipped int) string {
	text := fmt.Sprintf("%d new, %d duplicates, %d skipped", t.New, t.Duplicate, skipped+t.Forgotten)
	if t.Forgotten > 0 {
		text += " (" + humanize.Comma(int64(t.Forgotten)) + " forgotten earlier, which an import never brings back)"
	}
	if t.Undone > 0 {
		text += fmt.Sprintf(", %d left out because their import was undone", t.Undone)
	}
	if t.Updated > 0 {
		text += fmt.Sprintf(", %d updated", t.Updated)
	}
	return text
}
