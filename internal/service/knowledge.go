package service

import (
	"cmp"
	"context"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// EntityTypeArg gives the type of an entity.
type EntityTypeArg struct {
	EntityType string `arg:"entityType" enum:"person,project,place,org" doc:"The type of the entity. A new one is a person unless this says otherwise."`
}

func (a EntityTypeArg) orPerson() string { return cmp.Or(a.EntityType, "person") }

// RememberArgs are the arguments of [Service.Remember].
type RememberArgs struct {
	Kind       string   `arg:"kind" enum:"fact,entity" default:"fact" doc:"A fact needs category, key and value; an entity needs name."`
	Category   string   `arg:"category" limit:"name" doc:"The fact's group, such as identity, preferences, health or work."`
	Key        string   `arg:"key" limit:"name" doc:"What the fact is about, such as home_city. Reuse a key to correct it."`
	Value      string   `arg:"value" doc:"The fact itself."`
	Confidence string   `arg:"confidence" enum:"stated,inferred,uncertain" default:"stated" doc:"Whether the person said it, or you concluded or guessed it."`
	Sources    []string `arg:"sources" limit:"query" doc:"The refs of the messages or documents that say so, such as [message:ID]. A fact takes their date and sensitivity, and goes with the last of them."`
	EntityTypeArg
	Name      string   `arg:"name" limit:"name" doc:"The entity's name, or a known alias of it."`
	Summary   string   `arg:"summary" doc:"Who or what the entity is. Replaces the stored summary."`
	Aliases   []string `arg:"aliases" limit:"name" doc:"Other names of the entity. They add to the known ones."`
	RenameTo  string   `arg:"renameTo" limit:"name" doc:"A new name for the entity. The old one stays as an alias."`
	MergeInto string   `arg:"mergeInto" limit:"name" doc:"The name or id of the entity that this one duplicates. That one takes its names and links, and keeps its summary as history."`
	MarksArg
}

// Remember stores or corrects a fact or an entity.
func (s *Service) Remember(ctx context.Context, args RememberArgs) (Saved, error) {
	return write(ctx, s, func(w *vault.Writer) (Saved, error) {
		save := rememberFact
		if args.Kind == string(memory.KindEntity) || strings.TrimSpace(args.RenameTo+args.MergeInto) != "" {
			save = rememberEntityFrom
		}
		sources, err := findSources(&w.Reader, args.Sources)
		if err != nil {
			return Saved{}, err
		}
		h, outcome, err := save(w, &args, sources)
		if err != nil {
			return Saved{}, err
		}
		marked := mark(w, h, args.change())
		return Saved{marked.Ref, outcome, marked.Marks}, nil
	})
}

// maxSources bounds the sources of one call.
const maxSources = 100

// findSources returns the items that refs name. A bare id is taken for a message's.
func findSources(r *vault.Reader, refs []string) (sources []vault.Handle, err error) {
	if len(refs) > maxSources {
		return nil, memory.Errorf(memory.Invalid,
			"sources holds more than %d refs; give the few that say it best", maxSources)
	}
	for i, text := range refs {
		ref := memory.Ref{Kind: memory.KindMessage, ID: strings.TrimSpace(text)}
		if strings.HasPrefix(strings.TrimPrefix(ref.ID, "["), "document:") {
			ref.Kind = memory.KindDocument
		}
		h, err := r.Find(ref)
		if err != nil {
			return nil, memory.Errorf(memory.CodeOf(err), "nothing was stored, as source %d is no message or document "+
				"here; copy its ref, such as [message:ID] or [document:PATH]", i+1)
		}
		sources = append(sources, h)
	}
	return sources, nil
}

func rememberFact(w *vault.Writer, args *RememberArgs, sources []vault.Handle) (vault.Handle, vault.Outcome, error) {
	for _, arg := range [][2]string{{"category", args.Category}, {"key", args.Key}, {"value", args.Value}} {
		if strings.TrimSpace(arg[1]) == "" {
			return vault.Handle{}, 0,
				memory.Errorf(memory.Invalid, "%s is required: a fact needs category, key and value; "+
					"for a person, project, place or organisation pass kind entity and name", arg[0])
		}
	}
	category, key := strings.TrimSpace(args.Category), strings.TrimSpace(args.Key)
	if len(sources) > 0 {
		return w.SaveFactFrom(sources, category, key, args.Value, args.Confidence)
	}
	return w.SaveFact(category, key, args.Value, args.Confidence)
}

// rememberEntityFrom links an entity to its sources. It is marked sensitive if it takes words from one that is.
func rememberEntityFrom(
	w *vault.Writer, args *RememberArgs, sources []vault.Handle,
) (vault.Handle, vault.Outcome, error) {
	h, outcome, err := rememberEntity(w, args)
	if err != nil {
		return h, outcome, err
	}
	for _, source := range sources {
		if w.Link(h, source); w.Marks(source).Sensitive && outcome != vault.Duplicate {
			args.Sensitive = new(true)
		}
	}
	return h, outcome, nil
}

func rememberEntity(w *vault.Writer, args *RememberArgs) (vault.Handle, vault.Outcome, error) {
	name := strings.TrimSpace(args.Name)
	if name == "" {
		return vault.Handle{}, 0, memory.Errorf(memory.Invalid, "name is required for an entity; give its name")
	}
	renameTo, mergeInto := strings.TrimSpace(args.RenameTo), strings.TrimSpace(args.MergeInto)
	if renameTo+mergeInto == "" {
		return w.SaveEntity(args.orPerson(), name, args.Summary, args.Aliases)
	}
	h, err := findEntity(&w.Reader, name, args.EntityType)
	if from := h; err == nil && mergeInto != "" {
		if h, err = findEntity(&w.Reader, mergeInto, w.Entity(from).Type); memory.CodeOf(err) == memory.NotFound {
			h, err = findEntity(&w.Reader, mergeInto, "")
		}
		if err == nil {
			err = w.MergeEntities(from, h)
		}
	}
	if err == nil && renameTo != "" {
		err = w.RenameEntity(h, renameTo)
	}
	if err == nil {
		w.ReviseEntity(h, args.Summary, args.Aliases)
	}
	return h, vault.Updated, err
}

// findEntity finds an entity by its name or alias among those of a type, or by its id.
func findEntity(r *vault.Reader, name, entityType string) (vault.Handle, error) {
	h, err := r.EntityNamed(name, entityType)
	if memory.CodeOf(err) != memory.NotFound {
		return h, err
	}
	found, idErr := r.Find(memory.Ref{Kind: memory.KindEntity, ID: name})
	if idErr == nil && strings.Contains(name, r.Ref(found).ID) {
		return found, nil
	}
	return h, err
}

// LinkArgs are the arguments of [Service.Link].
type LinkArgs struct {
	Entity string `arg:"entity,required" limit:"name" doc:"The entity's name, alias or id."`
	EntityTypeArg
	RefArg
	Remove bool `arg:"remove" doc:"Undo the link instead."`
}

// Linked is the result of [Service.Link].
type Linked struct {
	Item, Entity memory.Ref
	// NewType is the entity's type if it was made for this link.
	NewType string
	Changed bool
}

// Link ties an item to an entity, which it makes if it is new, or unties them.
func (s *Service) Link(ctx context.Context, args LinkArgs) (Linked, error) {
	return write(ctx, s, func(w *vault.Writer) (Linked, error) {
		item, err := w.Find(args.Ref())
		if err != nil {
			return Linked{}, err
		}
		entity, newType, err := entityToLink(w, &args)
		if err != nil {
			return Linked{}, err
		}
		if entity == item {
			return Linked{}, memory.Errorf(memory.Invalid, "an entity cannot be linked to itself; name another item")
		}
		change := w.Link
		if args.Remove {
			change = w.Unlink
		}
		return Linked{w.Ref(item), w.Ref(entity), newType, change(entity, item)}, nil
	})
}

// entityToLink finds the entity by name, alias or id, or else creates it.
func entityToLink(w *vault.Writer, args *LinkArgs) (h vault.Handle, newType string, err error) {
	name := strings.TrimSpace(args.Entity)
	// A ref that leads nowhere must not become a new entity's name.
	isRef := strings.HasPrefix(strings.TrimPrefix(name, "["), "entity:")
	if h, err = findEntity(&w.Reader, name, args.EntityType); memory.CodeOf(err) != memory.NotFound || isRef ||
		args.Remove {
		return h, "", err
	}
	h, _, err = w.SaveEntity(args.orPerson(), name, "", nil)
	return h, args.orPerson(), err
}
