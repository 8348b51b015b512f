package toolset

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

// section is one part of the briefing.
type section struct {
	heading string
	weight  int // its share of the reply, against the other sections'
	need    int // the bytes it takes in full; 0 if it is empty
	// render fits it in so many bytes, apart from a line on what it left out.
	render func(budget int) string
}

const (
	// sectionOverhead is set aside for each section's heading and closing line.
	sectionOverhead = 160
	// pinnedSize is how much of a pinned message is shown.
	pinnedSize = 2000
	// projectBudget is the size of a coding agent's briefing. Every section keeps its share of what a hook may print.
	projectBudget = 9_000
)

const newVaultHint = "This memory is empty so far. Call captureMessage for turns worth keeping, " +
	"and remember for lasting facts. " +
	"To bring in past conversations, the person can run `mycelium import FILE` on a ChatGPT or Claude export."

func (s *set) getContext() *tool.Tool {
	return reading(s, tool.Spec{
		Name:  "getContext",
		Title: "Get the briefing",
		Description: "Call this first in every conversation. " +
			"It gives the time, the person's standing instructions and " +
			"preferences, your notes on them, known facts and people, tasks that are due, lasting themes, " +
			"the latest conversations and messages, and the week's health. " +
			"Sensitive items are left out. For anything older or more specific, call searchMindscape.",
	}, func(r *vault.Reader, args service.BriefingArgs) (string, error) {
		text := "# Context\nCurrent time: " + r.Now.Format("Monday 2006-01-02 15:04") + " (" + zoneName(r.Now) + ").\n"
		budget := reply.Budget
		if args.Project != "" {
			budget = projectBudget
		}
		sections := renderSections(s.briefing(r, args), budget)
		if text += sections; sections == "" && service.IsEmpty(r) {
			text += "\n" + newVaultHint
		}
		return text, nil
	})
}

// renderSections shares a budget among the sections that are not empty.
func renderSections(sections []section, budget int) (text string) {
	sections = slices.DeleteFunc(sections, func(s section) bool { return s.need == 0 })
	needs, weights := make([]int, len(sections)), make([]int, len(sections))
	for i, section := range sections {
		needs[i], weights[i] = section.need, section.weight
	}
	for i, share := range reply.Share(budget-len(sections)*sectionOverhead, needs, weights) {
		text += "\n## " + sections[i].heading + "\n" + sections[i].render(share)
	}
	return text
}

// briefing returns the sections asked for, in order.
func (s *set) briefing(r *vault.Reader, args service.BriefingArgs) (sections []section) {
	for _, part := range service.Brief(r, args) {
		sections = append(sections, sectionOf(part))
	}
	if args.Wants("requests") {
		sections = append(sections, s.requestsSection())
	}
	if args.Wants("phase") {
		sections = append(sections, phaseSection(r))
	}
	if args.Wants("health") {
		days := r.HealthDays(day(memory.AddDays(r.Now, 1-defaultHealthDays)), day(memory.AddDays(r.Now, 1)))
		sections = append(sections, listSection("Health, last 7 days", 2, healthSummary(days), "getHealthData has all"))
	}
	return sections
}

// sectionOf gives a part of the briefing its share of the reply, and says where the rest of it is.
func sectionOf(p service.BriefingPart) section {
	heading, brief := string(p.Part), linesOf(p.Items, briefSize)
	switch p.Part {
	case service.PartHoldings, service.PartThemes:
		return listSection(heading, 2, brief, "mindscape has more")
	case service.PartConversations:
		return listSection(heading, 2, brief, "listConversations lists all")
	case service.PartInstructions:
		return wishSection(heading, 6, instructionsNote, p.Items)
	case service.PartPreferences:
		return wishSection(heading, 4, preferencesNote, p.Items)
	case service.PartModel:
		return mindSection(heading, 4, p.Items.At(0))
	case service.PartFlagged:
		return mindSection(heading, 2, p.Items.At(0))
	case service.PartFacts:
		return listSection(heading, 5, brief, `searchMindscape with scope "facts" lists all`)
	case service.PartPeople:
		return listSection(heading, 3, brief, `searchMindscape with scope "entities" lists all`)
	case service.PartTasks:
		return listSection(heading, 2, brief, "listTasks lists all")
	case service.PartPinned:
		return listSection(heading, 3, linesOf(p.Items, pinnedSize), "searchMindscape finds them")
	case service.PartProject:
		return listSection(heading, 3, brief, "listTasks lists all")
	case service.PartRecent, service.PartProjectTalk:
		return recentSection(heading, brief)
	}
	return section{}
}

// listSection shows the start of a listing, and says where the rest is.
func listSection(heading string, weight int, list reply.List, rest string) section {
	lines := list.Take(0, list.Count, reply.Budget)
	return section{heading, weight, reply.Size(lines), func(budget int) string {
		shown := reply.Lines(lines).Take(0, len(lines), budget)
		return reply.Render(shown, budget) + leftOut(list.Count-len(shown), rest)
	}}
}

const (
	instructionsNote = "The person's own words on how they want to be answered. " +
		"Follow those that bear on the request; " +
		"of two that clash, the later holds. None is leave to act unasked.\n"
	preferencesNote = "In the person's own words. getItem shows what each was said about.\n"
	// customSize is how much of a custom instruction is shown.
	customSize = 1500
)

// wishSection lists instructions or preferences under a note on how to take them.
func wishSection(heading string, weight int, note string, items memory.Listing) section {
	const rest = `getContext with include ["instructions"] has more`
	list := listSection(heading, weight, linesOf(items, customSize), rest)
	return section{heading, weight, len(note) + list.need, func(budget int) string {
		return note + list.render(budget-len(note))
	}}
}

func leftOut(n int, rest string) string {
	return when(n > 0, fmt.Sprintf("(%d more left out; %s.)\n", n, rest))
}

// recentSection shows the latest messages, oldest first. When space is short it
// is the oldest that go.
func recentSection(heading string, list reply.List) section {
	newest := list.Take(0, list.Count, math.MaxInt)
	return section{heading, 5, reply.Size(newest), func(budget int) string {
		shown := reply.Lines(newest).Take(0, len(newest), budget)
		slices.Reverse(shown)
		return leftOut(len(newest)-len(shown), "getDailyMessages has them") + reply.Render(shown, budget)
	}}
}

// mindSection shows a mind file as a quotation, so that its headings stay its own.
func mindSection(heading string, weight int, file memory.Item) section {
	var lines []string
	need := 0
	for line := range strings.Lines(file.Text) {
		if line = reply.Fold(line); line != "" {
			lines = append(lines, "> "+line+"\n")
			need += len(line) + len("> \n")
		}
	}
	return section{heading, weight, need, func(budget int) string {
		text := strings.Join(withoutOldest(lines, need-budget), "")
		if len(text) > budget {
			text = reply.Prefix(text, budget-len("…\n")) + "…\n"
		}
		return text + when(need > budget, "(Part of it is left out; readMindFile "+file.Ref.ID+" has all.)\n")
	}}
}

var entryDate = regexp.MustCompile(`^> - .*?(\d{4}-\d\d-\d\d)[\])]`)

// withoutOldest drops dated entries, oldest first, until excess bytes are gone.
// The newest entry always stays.
func withoutOldest(lines []string, excess int) []string {
	if excess <= 0 {
		return lines
	}
	var dated []int
	dates := make([]string, len(lines))
	for i, line := range lines {
		if m := entryDate.FindStringSubmatch(reply.Prefix(line, briefSize)); m != nil {
			dated, dates[i] = append(dated, i), m[1]
		}
	}
	slices.SortStableFunc(dated, func(a, b int) int { return strings.Compare(dates[a], dates[b]) })
	kept := slices.Clone(lines)
	for _, i := range dated[:max(0, len(dated)-1)] {
		if excess > 0 {
			excess, kept[i] = excess-len(kept[i]), ""
		}
	}
	return kept
}
