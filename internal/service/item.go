package service

import (
	"context"
	"errors"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// ItemArgs are the arguments of [Service.Item].
type ItemArgs struct {
	RefArg
	Around   int `arg:"around" clamp:"0,20" default:"2" doc:"For a message: how many neighbours to show on each side."`
	Revision int `arg:"revision" doc:"For a document: the number of an earlier revision to read."`
	OffsetArg
	Page             int  `arg:"page" clamp:"1,100000" default:"1" doc:"Which page of a conversation, a fact's history, an entity's links or a document's links and revisions."`
	IncludeSensitive bool `arg:"includeSensitive" doc:"Also show credentials, and the sensitive items around it. Pass it only when the person asks for them."`
}

// Item reads one item in full.
func (s *Service) Item(r *vault.Reader, args ItemArgs) (memory.Detail, error) {
	r = r.Revealing(args.IncludeSensitive)
	h, err := r.Find(args.Ref())
	if args.Type == memory.KindDocument {
		h, err = r.FindDocument(args.ID)
	}
	if err != nil {
		return memory.Detail{}, err
	}
	if h.Kind == memory.KindDocument && args.Revision == 0 && args.Offset == 0 {
		s.seen.note(r.Viewer(), r.Document(h))
	}
	return r.Detail(h, vault.DetailOptions{Around: args.Around, Revision: args.Revision})
}

// SensitiveArg sets or clears the sensitive mark.
type SensitiveArg struct {
	Sensitive *bool `arg:"sensitive" doc:"A sensitive item is withheld until it is asked for. Left out, it stays as it is."`
}

// MarksArg sets or clears both marks.
type MarksArg struct {
	Pinned *bool `arg:"pinned" doc:"Pinned items come first in getContext. Left out, it stays as it is."`
	SensitiveArg
}

func (a MarksArg) change() vault.MarkChange {
	return vault.MarkChange{Pinned: a.Pinned, Sensitive: a.Sensitive}
}

// MarkArgs are the arguments of [Service.Mark].
type MarkArgs struct {
	RefArg
	MarksArg
}

// Marked is the result of [Service.Mark].
type Marked struct {
	Ref memory.Ref
	memory.Marks
	// Withdrawn is set for a document that was published until now.
	Withdrawn bool
	// Inherited is set if it stays sensitive because of other items.
	Inherited bool
}

// Mark changes an item's marks.
func (s *Service) Mark(ctx context.Context, args MarkArgs) (Marked, error) {
	if args.Pinned == nil && args.Sensitive == nil {
		return Marked{}, memory.Errorf(memory.Invalid, "pinned or sensitive is required; set either to true or false")
	}
	return write(ctx, s, func(w *vault.Writer) (Marked, error) {
		h, err := w.Find(args.Ref())
		if err != nil {
			return Marked{}, err
		}
		return mark(w, h, args.change()), nil
	})
}

func mark(w *vault.Writer, h vault.Handle, change vault.MarkChange) Marked {
	published := h.Kind == memory.KindDocument && w.Publication(h).Visibility != memory.Private
	w.Mark(change, h)
	marks := w.Marks(h)
	return Marked{
		Ref: w.Ref(h), Marks: marks, Withdrawn: published && marks.Sensitive,
		Inherited: marks.Sensitive && change.Sensitive != nil && !*change.Sensitive,
	}
}

// Forgotten is the result of forgetting. Gone is empty if it had been done before.
type Forgotten struct {
	vault.Forgetting
	// BridgeFilesLeft is set if the bridge's plain files of a message could not be deleted.
	BridgeFilesLeft bool
	// InBackups and SetAside say where copies may remain, which forgetting cannot reach.
	InBackups bool
	SetAside  []string
}

// Caveats says, in sentences for the owner, what forgetting has not reached.
func (f Forgotten) Caveats() (caveats []string) {
	add := func(holds bool, caveat string) {
		if holds {
			caveats = append(caveats, caveat)
		}
	}
	add(f.BridgeFilesLeft, "Its plain files in the bridge's folder could not be deleted; "+
		"make that folder writable, and forget it again.")
	add(!f.Scrubbed, "Nothing can show it now, but the last step is pending: another reader of the vault is blocking "+
		"the erasure of old pages. Mycelium finishes that by itself later; forget it again to confirm.")
	add(f.InBackups,
		"Older backups still hold it: to be rid of it there too, make a new backup and delete the older ones.")
	add(len(f.SetAside) > 0,
		"A copy of the vault from before a restore or a repair may still hold it; to be rid of it "+
			"there too, delete from the vault's folder: "+strings.Join(f.SetAside[:min(len(f.SetAside), 10)], ", ")+".")
	return caveats
}

// Forget destroys an item and all that was made from it.
func (s *Service) Forget(ctx context.Context, args RefArg) (Forgotten, error) {
	var messages []string
	if args.Type == memory.KindMessage { // if it is gone already, its files may not be
		messages = args.Ref().Spellings()
	}
	return s.forget(ctx, messages, vault.Named(args.Ref()))
}

// forget destroys what choose returns, and then the bridge's files of messages:
// those that went, or else those named.
func (s *Service) forget(ctx context.Context, messages []string, choose func(*vault.Writer) ([]vault.Handle, error),
) (result Forgotten, err error) {
	viewer := memory.ViewerOf(ctx)
	result.Forgetting, err = s.Vault.Forget(ctx, viewer, func(w *vault.Writer) ([]vault.Handle, error) {
		result.InBackups = w.BackedUp()
		return choose(w)
	})
	if err != nil {
		return Forgotten{}, err
	}
	if len(result.Gone) > 0 {
		messages = result.FromOutside
	}
	for _, ref := range slices.Concat(result.Gone, result.With) {
		if ref.Kind == memory.KindDocument {
			s.seen.drop(viewer, ref.ID)
		}
	}
	for i := 0; i < len(messages) && s.ForgetOutside != nil; i++ {
		err = errors.Join(err, s.ForgetOutside(messages[i]))
	}
	if result.BridgeFilesLeft = err != nil; s.SetAside != nil {
		result.SetAside = s.SetAside()
	}
	return result, nil
}
