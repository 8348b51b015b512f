package toolset

import (
	"cmp"
	"context"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
)

type sensitiveArg struct {
	Sensitive *bool `arg:"sensitive" doc:"Sensitive items show only to an explicit search or read. Left out, it stays as it is."`
}

type markArgs struct {
	Pinned *bool `arg:"pinned" doc:"Pinned items come first in getContext. Left out, it stays as it is."`
	sensitiveArg
}

func (a markArgs) change() vault.MarkChange {
	return vault.MarkChange{Pinned: a.Pinned, Sensitive: a.Sensitive}
}

type entityTypeArg struct {
	EntityType string `arg:"entityType" enum:"person,project,place,org" doc:"The type of the entity. A new one is a person unless this says otherwise."`
}

func (a entityTypeArg) orPerson() string { return cmp.Or(a.EntityType, "person") }

type rememberArgs struct {
	Kind       string `arg:"kind" enum:"fact,entity" default:"fact" doc:"A fact needs category, key and value; an entity needs name."`
	Category   string `arg:"category" limit:"name" doc:"The fact's group, such as identity, preferences, health or work."`
	Key        string `arg:"key" limit:"name" doc:"What the fact is about, such as home_city. Reuse a key to correct it."`
	Value      string `arg:"value" doc:"The fact itself."`
	Confidence string `arg:"confidence" enum:"stated,inferred,uncertain" default:"stated" doc:"Whether the person said it, or you concluded or guessed it."`
	entityTypeArg
	Name    string   `arg:"name" limit:"name" doc:"The entity's name, or a known alias of it."`
	Summary string   `arg:"summary" doc:"Who or what the entity is. Replaces the stored summary."`
	Aliases []string `arg:"aliases" limit:"name" doc:"Other names of the entity. They add to the known ones."`
	markArgs
}

func (s *set) remember() *tool.Tool {
	return writing(s, tool.Spec{
		Name:  "remember",
		Title: "Remember a fact or entity",
		Description: "Keep something that should outlast this conversation: a fact about the person (category, key, value), or with kind entity a person, project, place or organisation. " +
			"Both then appear in getContext. The same category and key again corrects a fact and keeps the old value as history; the same entityType and name or alias updates an entity. " +
			"Call link to tie messages, documents and facts to an entity.",
		Effect: tool.Effect{Idempotent: true},
	}, func(w *vault.Writer, args rememberArgs) (string, error) {
		save := rememberFact
		if args.Kind == "entity" {
			save = rememberEntity
		}
		h, change, err := save(w, &args)
		if err != nil {
			return "", err
		}
		marks := w.Mark(h, args.change())
		subject := w.Ref(h).String() + notes(markNotes(marks))
		switch change {
		case vault.Created:
			return "Remembered " + subject + ".", nil
		case vault.Revised:
			return "Updated " + subject + when(h.Kind == memory.KindFact, "; the earlier value is in its history") + ".", nil
		}
		return "Already remembered " + subject + ".", nil
	})
}

func rememberFact(w *vault.Writer, args *rememberArgs) (vault.Handle, vault.Change, error) {
	category, key := strings.TrimSpace(args.Category), strings.TrimSpace(args.Key)
	absent := cmp.Or(when(category == "", "category"), when(key == "", "key"), when(strings.TrimSpace(args.Value) == "", "value"))
	if absent != "" {
		return vault.Handle{}, 0, memory.Errorf(memory.Invalid,
			"%s is required: a fact needs category, key and value; for a person, project, place or organisation pass kind entity and name", absent)
	}
	h, change := w.SaveFact(category, key, args.Value, args.Confidence)
	return h, change, nil
}

func rememberEntity(w *vault.Writer, args *rememberArgs) (vault.Handle, vault.Change, error) {
	name := strings.TrimSpace(args.Name)
	if name == "" {
		return vault.Handle{}, 0, memory.Errorf(memory.Invalid, "name is required for an entity; give its name")
	}
	return w.SaveEntity(args.orPerson(), name, args.Summary, args.Aliases)
}

type linkArgs struct {
	Entity string `arg:"entity,required" limit:"name" doc:"The entity's name, alias or id."`
	entityTypeArg
	Type   memory.Kind `arg:"type,required" enum:"message,document,fact" doc:"The first half of the item's ref."`
	ID     string      `arg:"id,required" doc:"The second half of the item's ref."`
	Remove bool        `arg:"remove" doc:"Undo the link instead."`
}

func (s *set) link() *tool.Tool {
	return writing(s, tool.Spec{
		Name:  "link",
		Title: "Link an item to an entity",
		Description: "Tie a message, document or fact to a person, project, place or organisation, creating the entity if it is new. " +
			"Linked items show with the entity in searchMindscape, and getItem on the entity lists them all.",
		Effect: tool.Effect{Idempotent: true},
	}, func(w *vault.Writer, args linkArgs) (string, error) {
		item, err := find(&w.Reader, args.Type, args.ID)
		if err != nil {
			return "", err
		}
		entity, created, err := entityToLink(w, &args)
		if err != nil {
			return "", err
		}
		from, to := w.Ref(item).String(), w.Ref(entity).String()
		switch {
		case args.Remove && w.Unlink(entity, item):
			return "Unlinked " + from + " from " + to + ".", nil
		case args.Remove:
			return from + " was not linked to " + to + ".", nil
		case w.Link(entity, item):
			return "Linked " + from + " to " + to + when(created, ", a new "+args.orPerson()) + ".", nil
		}
		return from + " is already linked to " + to + ".", nil
	})
}

// entityToLink finds the entity by name, alias or id, or else creates it.
func entityToLink(w *vault.Writer, args *linkArgs) (h vault.Handle, created bool, err error) {
	name := strings.TrimSpace(args.Entity)
	if h, err = w.EntityNamed(name, args.EntityType); memory.CodeOf(err) != memory.NotFound {
		return h, false, err
	}
	// A ref that leads nowhere must not become a new entity's name.
	isRef := strings.HasPrefix(strings.TrimPrefix(name, "["), "entity:")
	if found, err := find(&w.Reader, memory.KindEntity, name); isRef || err == nil && w.Ref(found).ID == name {
		return found, false, err
	}
	if args.Remove {
		return h, false, err
	}
	h, _, err = w.SaveEntity(args.orPerson(), name, "", nil)
	return h, true, err
}

type markItemArgs struct {
	Type memory.Kind `arg:"type,required" enum:"message,document,fact,entity" doc:"The first half of the ref."`
	ID   string      `arg:"id,required" doc:"The second half of the ref. An entity's name or alias works too."`
	markArgs
}

func (s *set) mark() *tool.Tool {
	return writing(s, tool.Spec{
		Name:  "mark",
		Title: "Pin an item or mark it sensitive",
		Description: "Set or clear pinned and sensitive on a message, document, fact or entity. Pin what should always be at hand. " +
			"Mark sensitive what must never come up unasked; a published document is then withdrawn. To destroy an item, use forget.",
		Effect: tool.Effect{Idempotent: true},
	}, func(w *vault.Writer, args markItemArgs) (string, error) {
		if args.Pinned == nil && args.Sensitive == nil {
			return "", memory.Errorf(memory.Invalid, "pinned or sensitive is required; set either to true or false")
		}
		h, err := find(&w.Reader, args.Type, args.ID)
		if err != nil {
			return "", err
		}
		published := h.Kind == memory.KindDocument && w.Publication(h).Visibility != memory.Private
		marks := w.Mark(h, args.change())
		return "Marked " + w.Ref(h).String() + ": " + when(!marks.Pinned, "not ") + "pinned, " + when(!marks.Sensitive, "not ") + "sensitive." +
			when(published && marks.Sensitive, " It is unpublished, and its links no longer work."), nil
	})
}

type forgetArgs struct {
	Type memory.Kind `arg:"type,required" enum:"message,document,fact,entity,task,attachment,mindfile" doc:"The first half of the ref, or mindfile."`
	ID   string      `arg:"id,required" doc:"The second half of the ref, an entity's name or alias, or a mind file's name."`
}

func (s *set) forget() *tool.Tool {
	return tool.New(tool.Spec{
		Name:  "forget",
		Title: "Forget an item for good",
		Description: "Destroy one item with its history, index terms, links and copies. There is no undo, and no import brings it back, so call it only when the person asks. " +
			"A document and the mind file that mirrors it go together. Other items that say the same thing remain: search afterwards to check. To correct a fact use remember; to hide something use mark with sensitive.",
		Effect: tool.Effect{Destructive: true, Idempotent: true},
	}, func(ctx context.Context, args forgetArgs) (string, error) {
		ref := memory.Ref{Kind: args.Type, ID: args.ID}
		result, err := s.Vault.Forget(ctx, ref)
		if err != nil {
			return "", explainMiss(err, args.ID)
		}
		text := "That " + string(args.Type) + " was already forgotten."
		if len(result.Gone) > 0 {
			ref = result.Gone[0]
			text = "Forgot " + ref.String()
			for _, also := range result.Gone[1:] {
				text += " and, with it, " + also.String()
			}
			text += "."
		}
		return text + s.forgetOutside(ref) + when(!result.Scrubbed, " No tool can show it now, but the last step is pending: another reader of the vault is blocking the erasure of old pages. "+
			"Mycelium finishes that by itself later; call forget again to confirm.") + s.backupWarning(ctx) + s.asideWarning(), nil
	})
}

// backupWarning says what forgetting cannot reach. In doubt it warns.
func (s *set) backupWarning(ctx context.Context) string {
	backedUp := false
	err := s.Vault.Read(context.WithoutCancel(ctx), func(r *vault.Reader) error {
		backedUp = r.BackedUp()
		return nil
	})
	return when(backedUp || err != nil, " Older backups still hold it, and restoring one would bring it back: to be rid of it there too, make a new backup and delete the older ones.")
}

// asideWarning names the copies beside the vault, which forgetting cannot reach either.
func (s *set) asideWarning() string {
	if s.SetAside == nil {
		return ""
	}
	names := s.SetAside()
	return when(len(names) > 0, " A copy of the vault from before a restore or a repair may still hold it; to be rid of it there too, delete from the vault's folder: "+
		reply.Short(strings.Join(names, ", "), briefSize)+".")
}
