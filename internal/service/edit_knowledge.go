package service

import (
	"context"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// stated is the confidence of what the owner writes in person.
const stated = "stated"

// AddFactArgs are the arguments of [Service.AddFact].
type AddFactArgs struct {
	Category string `arg:"category,required" limit:"name"`
	Key      string `arg:"key,required" limit:"name"`
	Value    string `arg:"value,required"`
	SensitiveArg
}

// AddFact stores a fact, unless there is one with that category and key.
func (s *Service) AddFact(ctx context.Context, args AddFactArgs) (memory.Ref, error) {
	category, key := strings.TrimSpace(args.Category), strings.TrimSpace(args.Key)
	return write(ctx, s, func(w *vault.Writer) (memory.Ref, error) {
		if h, exists := w.Exactly(memory.FactRef(category, key)); exists {
			return memory.Ref{}, existsAlready(&w.Reader, h,
				"there is a fact about that already. Correct that one, or say that this is about something else")
		}
		h, _, err := w.SaveFact(category, key, args.Value, stated)
		if err != nil {
			return memory.Ref{}, err
		}
		return mark(w, h, vault.MarkChange{Sensitive: args.Sensitive}).Ref, nil
	})
}

// EditFactArgs are the arguments of [Service.EditFact].
type EditFactArgs struct {
	Opened
	Value string `arg:"value,required"`
}

// EditFact gives a fact a new value. The old one joins its history.
func (s *Service) EditFact(ctx context.Context, args EditFactArgs) (vault.Outcome, error) {
	return write(ctx, s, func(w *vault.Writer) (outcome vault.Outcome, err error) {
		h, err := args.find(&w.Reader, memory.KindFact)
		if err == nil {
			f := w.Fact(h)
			_, outcome, err = w.SaveFact(f.Category, f.Key, args.Value, stated)
		}
		return outcome, err
	})
}

// AddEntityArgs are the arguments of [Service.AddEntity].
type AddEntityArgs struct {
	EntityTypeArg
	Name    string `arg:"name,required" limit:"name"`
	Summary string `arg:"summary"`
	SensitiveArg
}

// AddEntity stores an entity, unless one of its type goes by that name.
func (s *Service) AddEntity(ctx context.Context, args AddEntityArgs) (memory.Ref, error) {
	name := strings.TrimSpace(args.Name)
	return write(ctx, s, func(w *vault.Writer) (memory.Ref, error) {
		const taken = "that name is taken. If this is someone or something else, add a word that tells the two apart"
		if h, err := w.EntityNamed(name, args.orPerson()); err == nil {
			return memory.Ref{}, existsAlready(&w.Reader, h, taken)
		} else if memory.CodeOf(err) != memory.NotFound { // several have it as an alias
			return memory.Ref{}, memory.Errorf(memory.Conflict, taken)
		}
		h, _, err := w.SaveEntity(args.orPerson(), name, args.Summary, nil)
		if err != nil {
			return memory.Ref{}, err
		}
		return mark(w, h, vault.MarkChange{Sensitive: args.Sensitive}).Ref, nil
	})
}

// EditEntityArgs are the arguments of [Service.EditEntity].
type EditEntityArgs struct {
	Opened
	Name    string `arg:"name,required" limit:"name"`
	Summary string `arg:"summary"`
	// Aliases has one on each line.
	Aliases string `arg:"aliases"`
}

// EditEntity replaces an entity's name, aliases and summary. An old name stays as an alias.
func (s *Service) EditEntity(ctx context.Context, args EditEntityArgs) (memory.Ref, error) {
	aliases := slices.Collect(strings.Lines(args.Aliases))
	for _, alias := range aliases {
		if err := memory.CheckName("another name", strings.TrimSpace(alias)); err != nil {
			return memory.Ref{}, err
		}
	}
	return write(ctx, s, func(w *vault.Writer) (memory.Ref, error) {
		h, err := args.find(&w.Reader, memory.KindEntity)
		if err != nil {
			return memory.Ref{}, err
		}
		w.SetEntityDetails(h, args.Summary, aliases)
		if name := strings.TrimSpace(args.Name); name != w.Entity(h).Name {
			err = w.RenameEntity(h, name)
		}
		return w.Ref(h), err
	})
}

// MergeEntityArgs are the arguments of [Service.MergeEntity].
type MergeEntityArgs struct {
	Opened
	// Into is the name or id of the entity that remains.
	Into string `arg:"into,required" limit:"name"`
}

// MergeEntity makes an entity part of another, which it returns.
func (s *Service) MergeEntity(ctx context.Context, args MergeEntityArgs) (memory.Ref, error) {
	return write(ctx, s, func(w *vault.Writer) (memory.Ref, error) {
		from, err := args.find(&w.Reader, memory.KindEntity)
		if err != nil {
			return memory.Ref{}, err
		}
		into, err := findEntity(&w.Reader, args.Into, w.Entity(from).Type)
		if memory.CodeOf(err) == memory.NotFound {
			into, err = findEntity(&w.Reader, args.Into, "")
		}
		if memory.CodeOf(err) == memory.NotFound {
			err = memory.Errorf(memory.NotFound, "nobody and nothing has that name; choose one from the list")
		}
		if err != nil {
			return memory.Ref{}, err
		}
		return w.Ref(into), w.MergeEntities(from, into)
	})
}
