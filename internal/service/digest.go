package service

// This file gathers what a model needs to review a week, or to sum up a subject. Both are
// handed to it as the person's request, so neither holds anything sensitive or from outside.

import (
	"context"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

const weekDays = 7

// WeekArgs are the arguments of [WeekOf].
type WeekArgs struct {
	Until string `arg:"until" doc:"The last day of the week, such as 2026-03-15. Default: today."`
}

// Week is what happened in the days of [From, To), and what is due after them.
type Week struct {
	From, To                        time.Time
	Conversations, Facts, Documents memory.Listing
	Closed, Due                     memory.Listing
	// Turns holds the owner's own, spread over the week, oldest first.
	Turns memory.Listing
}

// weekTurns is how many of a week's turns are offered.
const weekTurns = 30

// WeekOf gathers seven days.
func WeekOf(r *vault.Reader, args WeekArgs) (week Week, err error) {
	r, last := r.Unasked(), r.Now
	if strings.TrimSpace(args.Until) != "" {
		until, err := memory.ParseMoment("until", args.Until, r.Now)
		if err != nil {
			return week, err
		}
		last = until.Start
	}
	from, to := memory.AddDays(last, 1-weekDays), memory.AddDays(last, 1)
	all := slices.Collect(r.OwnTurnsBetween(from, to))
	var turns []vault.Handle
	for i, n := 0, min(len(all), weekTurns); i < n; i++ {
		turns = append(turns, all[i*len(all)/n])
	}
	slices.Reverse(turns)
	return Week{
		From: from, To: to, Turns: r.Listing(turns),
		Conversations: r.Listing(slices.Collect(r.Conversations(vault.ConversationFilter{From: from, To: to}))),
		Facts:         r.Listing(r.Dated(memory.KindFact, from, to)),
		Documents:     r.Listing(r.Dated(memory.KindDocument, from, to)),
		Closed:        r.Listing(r.TasksClosedBetween(from, to)),
		Due:           r.Listing(r.TasksDueBefore(memory.AddDays(to, weekDays))),
	}, nil
}

// AboutArgs are the arguments of [Service.PrepareAbout].
type AboutArgs struct {
	Subject string `arg:"subject,required" limit:"name" doc:"The name of a person or a project."`
}

// Subject is what the vault holds on a person or a project.
type Subject struct {
	Entities, Linked, Tasks memory.Listing
	// Mentions holds the strong matches of a search for its names, but for what is listed above.
	Mentions []HitGroup
	// Said holds the latest messages whose author has that name.
	Said memory.Listing
}

// aboutHits is how many hits of each kind are offered.
const aboutHits = 15

// PrepareAbout has the models read a subject's name. Run what it returns in a transaction.
func (s *Service) PrepareAbout(ctx context.Context, args AboutArgs) (func(*vault.Reader) (Subject, error), error) {
	name := strings.TrimSpace(args.Subject)
	if name == "" {
		return nil, memory.Errorf(memory.Invalid, "subject is required; give the name of a person or a project")
	}
	var names []string
	err := s.Read(ctx, func(r *vault.Reader) error {
		names = namesOf(r, name)
		return nil
	})
	if err != nil {
		return nil, err
	}
	var searches []*Search
	for _, query := range names {
		q, err := s.PrepareSearch(ctx, SearchArgs{
			Query: query, Scope: "all", Sort: "relevance", Limit: aboutHits, Page: 1,
		})
		if err != nil {
			return nil, err
		}
		searches = append(searches, q)
	}
	return func(r *vault.Reader) (Subject, error) { return gatherSubject(r.Unasked(), names, searches) }, nil
}

// namesSearched bounds the names of one subject that are searched for.
const namesSearched = 4

// namesOf returns a name, and the others that its entity goes by.
func namesOf(r *vault.Reader, name string) []string {
	names := []string{name}
	for _, h := range r.EntitiesCalled(name) {
		e := r.Entity(h)
		for _, other := range append([]string{e.Name}, e.Aliases...) {
			if !slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, other) }) {
				names = append(names, other)
			}
		}
	}
	return names[:min(len(names), namesSearched)]
}

func gatherSubject(r *vault.Reader, names []string, searches []*Search) (Subject, error) {
	listed := map[memory.Ref]bool{}
	unlisted := func(items []vault.Handle) memory.Listing {
		return r.Listing(slices.DeleteFunc(items, func(h vault.Handle) bool {
			ref := r.Ref(h)
			was := listed[ref]
			listed[ref] = true
			return was
		}))
	}
	entities := r.EntitiesCalled(names[0])
	var linked, tasks, said []vault.Handle
	for _, h := range entities {
		linked = append(linked, r.LinkedItems(h)...)
	}
	for _, name := range names {
		tasks, said = append(tasks, r.TasksOn(name)...), append(said, r.LatestBy(name, aboutHits)...)
	}
	subject := Subject{
		Entities: unlisted(entities), Linked: unlisted(linked), Tasks: unlisted(tasks), Said: unlisted(said),
	}
	hits := map[memory.Kind][]Hit{}
	for _, q := range searches {
		found, err := q.Run(r)
		if err != nil {
			return subject, err
		}
		for _, group := range found.Groups {
			for i := 0; i < min(group.Count, aboutHits) && !found.Weak; i++ {
				if hit := group.At(i); !listed[hit.Ref] {
					listed[hit.Ref], hits[hit.Ref.Kind] = true, append(hits[hit.Ref.Kind], hit)
				}
			}
		}
	}
	for _, k := range vault.Kinds() {
		if found := hits[k.Name]; found != nil {
			subject.Mentions = append(subject.Mentions, HitGroup{
				Kind: k, Count: len(found), At: func(i int) Hit { return found[i] },
			})
		}
	}
	return subject, nil
}
