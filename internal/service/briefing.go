package service

import (
	"slices"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// dueSoonDays is how far ahead the briefing looks for deadlines.
const dueSoonDays = 7

// BriefingArgs are the arguments of [Brief].
type BriefingArgs struct {
	Recent  int      `arg:"recentMessages" clamp:"1,40" default:"10" doc:"How many of the latest messages to show."`
	Include []string `arg:"include" enum:"overview,instructions,mind,facts,people,messages,phase,health,tasks,requests" doc:"Only these sections. Default: all."`
	Project string   `arg:"project" limit:"query" doc:"The folder you work in, for a shorter briefing that leads with it."`
}

// Wants reports whether the caller asked for a part.
func (a BriefingArgs) Wants(name string) bool {
	return len(a.Include) == 0 || slices.Contains(a.Include, name)
}

// Part names a part of the briefing.
type Part string

// The parts of the briefing that list items. Each value is the part's heading.
const (
	PartProject       Part = "This project"
	PartProjectTalk   Part = "Latest messages in this project"
	PartHoldings      Part = "What this memory holds"
	PartInstructions  Part = "Standing instructions"
	PartPreferences   Part = "Preferences"
	PartThemes        Part = "Lasting themes"
	PartConversations Part = "Latest conversations"
	PartModel         Part = "Internal model"
	PartFlagged       Part = "Flagged for discussion"
	PartFacts         Part = "Facts"
	PartPeople        Part = "People, projects and places"
	PartTasks         Part = "Tasks overdue or due soon"
	PartPinned        Part = "Pinned messages and documents"
	PartRecent        Part = "Recent messages"
)

// BriefingPart is the items of one part, the most important first.
type BriefingPart struct {
	Part
	Items memory.Listing
}

// Brief returns what an assistant is told at the start of a conversation. It
// holds nothing sensitive and nothing from outside, and no part is empty.
func Brief(r *vault.Reader, args BriefingArgs) (parts []BriefingPart) {
	r = r.Unasked()
	leading := map[vault.Handle]bool{} // what the project's parts have shown already
	show := func(part Part, items []vault.Handle) {
		if items = slices.DeleteFunc(items, func(h vault.Handle) bool { return leading[h] }); len(items) > 0 {
			parts = append(parts, BriefingPart{part, r.Listing(items)})
		}
	}
	add := func(name string, part Part, items func() []vault.Handle) {
		if args.Wants(name) {
			show(part, items())
		}
	}
	describe := func(wanted bool, part Part, describe func(*vault.Reader) []memory.Item) {
		if !wanted {
			return
		}
		if items := describe(r); len(items) > 0 {
			parts = append(parts, BriefingPart{
				part, memory.ListOf(items, func(item memory.Item) memory.Item { return item }),
			})
		}
	}
	overview := args.Wants("overview") && (args.Project == "" || len(args.Include) > 0)
	describe(overview, PartHoldings, holdings)
	if args.Project != "" {
		var messages []vault.Handle
		if args.Wants("messages") {
			messages = r.ProjectMessages(args.Project, args.Recent)
		}
		items := projectItems(r, args)
		show(PartProject, items)
		show(PartProjectTalk, messages)
		for _, h := range slices.Concat(items, messages) {
			leading[h] = true
		}
	}
	describe(args.Wants("instructions"), PartInstructions, instructions)
	describe(args.Wants("instructions"), PartPreferences, preferences)
	add("mind", PartModel, func() []vault.Handle { return r.MindFilesNamed(ModelFile) })
	add("mind", PartFlagged, func() []vault.Handle { return r.MindFilesNamed(FlaggedFile) })
	add("facts", PartFacts, r.Facts)
	add("people", PartPeople, r.Entities)
	add("tasks", PartTasks, func() []vault.Handle { return r.TasksDueBefore(memory.AddDays(r.Now, dueSoonDays+1)) })
	add("messages", PartPinned, func() (pinned []vault.Handle) {
		for _, kind := range memory.Kinds {
			if kind != memory.KindFact && kind != memory.KindEntity { // these lead their own parts
				pinned = append(pinned, r.Pinned(kind)...)
			}
		}
		return pinned
	})
	describe(overview, PartThemes, themes)
	describe(overview, PartConversations, func(r *vault.Reader) []memory.Item {
		return r.LatestConversations(conversationsShown)
	})
	add("messages", PartRecent, func() []vault.Handle { return r.RecentMessages(args.Recent) })
	return parts
}

// IsEmpty reports whether the viewer has no item to see or to ask for.
func IsEmpty(r *vault.Reader) bool {
	return !slices.ContainsFunc(memory.Kinds, func(kind memory.Kind) bool { return r.Count(kind) > 0 })
}
