package service

import (
	"context"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// SelectionArgs pick items for a change in bulk, as [vault.Selection] describes.
type SelectionArgs struct {
	Conversation string `arg:"conversation"`
	Source       string `arg:"source"`
	Author       string `arg:"author"`
	Path         string `arg:"path"`
	From         string `arg:"from"`
	To           string `arg:"to"`
	Matching     string `arg:"matching"`
}

// Chosen is the items of a change in bulk. It names them by ref, so that what is
// changed is exactly what was shown.
type Chosen struct {
	Items []memory.Ref
	// Titles are conversations that match by title alone. Forgetting takes only
	// the title, but the whole conversation must be marked to hide it.
	Titles []memory.Ref
}

// Preview describes a change in bulk before it is made.
type Preview struct {
	Chosen
	// Counts holds how many items of each kind it reaches, with those that go along.
	Counts map[memory.Kind]int
	Sample []memory.Item
}

// sampleSize is how many items a preview shows.
const sampleSize = 5

var errOwnerOnly = memory.Errorf(memory.Forbidden,
	"only the owner may change items in bulk, in the portal or on the command line")

// Select returns the items that meet every condition given.
func Select(r *vault.Reader, args SelectionArgs) (chosen Chosen, err error) {
	s := vault.Selection{
		Conversation: args.Conversation, Source: strings.TrimSpace(args.Source), Author: strings.TrimSpace(args.Author),
		Path: strings.TrimSpace(args.Path), Matching: strings.TrimSpace(args.Matching),
	}
	if s.From, s.To, err = memory.ParseRange(args.From, args.To, r.Now); err != nil {
		return chosen, err
	}
	if s == (vault.Selection{}) {
		return chosen, memory.Errorf(memory.Invalid,
			"nothing is selected; give a conversation, source, author, path, date or phrase")
	}
	if h, err := r.Find(memory.Ref{Kind: memory.KindConversation, ID: s.Conversation}); err == nil {
		s.Conversation = r.Ref(h).ID // it may have been copied from a ref
	}
	for _, h := range r.Select(s) {
		if h.Kind == memory.KindConversation && s.Matching != "" {
			chosen.Titles = append(chosen.Titles, r.Ref(h))
		} else {
			chosen.Items = append(chosen.Items, r.Ref(h))
		}
	}
	return chosen, nil
}

// PreviewOf counts and samples what a change to the chosen items would reach.
func PreviewOf(r *vault.Reader, chosen Chosen) Preview {
	p, items := Preview{Chosen: chosen, Counts: map[memory.Kind]int{}}, stillThere(r, chosen.Items)
	items = append(items, r.Companions(items)...)
	items = append(items, r.FactsRestingOn(items)...)
	for _, h := range items {
		p.Counts[h.Kind]++
	}
	// The sample is spread over the whole, so that a selection that is too wide shows.
	for i := range min(sampleSize, len(items)) {
		p.Sample = append(p.Sample, r.Item(items[i*len(items)/min(sampleSize, len(items))]))
	}
	return p
}

func stillThere(r *vault.Reader, refs []memory.Ref) (items []vault.Handle) {
	for _, ref := range refs {
		if h, exists := r.Exactly(ref); exists {
			items = append(items, h)
		}
	}
	return items
}

// ForgetAll forgets the chosen items together. It is for the owner alone.
func (s *Service) ForgetAll(ctx context.Context, chosen Chosen) (Forgotten, error) {
	if memory.ViewerOf(ctx).Audience != memory.AudienceOwner {
		return Forgotten{}, errOwnerOnly
	}
	return s.forget(ctx, nil, func(w *vault.Writer) ([]vault.Handle, error) {
		for _, h := range stillThere(&w.Reader, chosen.Titles) {
			w.ForgetTitle(h)
		}
		return stillThere(&w.Reader, chosen.Items), nil
	})
}

// MarkAll changes the marks of the chosen items together. It is for the owner alone.
func (s *Service) MarkAll(ctx context.Context, chosen Chosen, marks MarksArg) error {
	if memory.ViewerOf(ctx).Audience != memory.AudienceOwner {
		return errOwnerOnly
	}
	return s.Vault.Write(ctx, memory.ViewerOf(ctx), func(w *vault.Writer) error {
		items := stillThere(&w.Reader, slices.Concat(chosen.Items, chosen.Titles))
		if w.Mark(marks.change(), items...); marks.Sensitive != nil && !*marks.Sensitive {
			// A conversation is cleared together with the marks that its messages have of their own.
			w.Mark(vault.MarkChange{Sensitive: marks.Sensitive}, w.Companions(stillThere(&w.Reader, chosen.Items))...)
		}
		return nil
	})
}
