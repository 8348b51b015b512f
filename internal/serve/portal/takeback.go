package portal

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

// othersShown is how many items that are not messages a preview shows, besides its sample.
const othersShown = 12

type takeBackView struct {
	Query   url.Values
	Sources []string
	Asked   bool
	Problem string
	// Pending is the address of the preview, if this page is without it.
	Pending string
	// Reach says how much is selected, and Digest stands for exactly those items.
	Reach, Digest string
	Titles        int
	Sample        []card
}

// takeBack previews what meets the conditions in the query.
func takeBack(r *vault.Reader, q url.Values) (any, error) {
	v := takeBackView{Query: q, Sources: slices.Sorted(maps.Keys(r.SourceCounts()))}
	args := service.SelectionArgs{
		Source: q.Get("source"), Author: q.Get("author"), Path: q.Get("path"),
		From: q.Get("from"), To: q.Get("to"), Matching: q.Get("matching"),
	}
	if v.Asked = args != (service.SelectionArgs{}); !v.Asked {
		return v, nil
	}
	// A preview may read every item, so the page shows at once and then fetches it.
	if !q.Has("now") {
		v.Pending = "/takeback" + amend(q, "now", "1")
		return v, nil
	}
	chosen, err := service.Select(r, args)
	if err != nil {
		v.Problem = forPage(err.Error())
		return v, nil
	}
	preview := service.PreviewOf(r, chosen)
	v.Reach, v.Digest, v.Titles = reach(preview), digestOf(chosen), len(chosen.Titles)
	// A document or a person must not go unseen among a thousand messages.
	for _, ref := range chosen.Items {
		if ref.Kind != memory.KindMessage && len(v.Sample) < othersShown {
			h, _ := r.Exactly(ref) // it was chosen in this view
			v.Sample = append(v.Sample, cardOf(r.Item(h)))
		}
	}
	for _, item := range preview.Sample {
		if c := cardOf(item); !slices.ContainsFunc(v.Sample, func(shown card) bool { return shown.Key() == c.Key() }) {
			v.Sample = append(v.Sample, c)
		}
	}
	return v, nil
}

func digestOf(chosen service.Chosen) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", chosen)))
}

// reach says in words how much a change reaches, such as "3 messages and 1 fact".
func reach(preview service.Preview) string {
	var parts []string
	for _, kind := range memory.Kinds {
		if n := preview.Counts[kind]; n > 0 {
			parts = append(parts, countOf(n, kind))
		}
	}
	if n := len(preview.Titles); n > 0 {
		parts = append(parts, count(n, "conversation title"))
	}
	return series(parts)
}

// manyArgs name the items that were ticked, or else the conditions that were previewed.
type manyArgs struct {
	Items []string `arg:"items"`
	service.SelectionArgs
	Digest string `arg:"digest"`
	service.MarksArg
}

// choose returns the items of a change in bulk. They are never more than were shown.
func (a manyArgs) choose(r *vault.Reader) (chosen service.Chosen, err error) {
	if a.Digest != "" {
		if chosen, err = service.Select(r, a.SelectionArgs); err == nil && digestOf(chosen) != a.Digest {
			err = service.ErrChanged
		}
		return chosen, err
	}
	for _, key := range a.Items {
		if h, err := r.Find(refOf(key)); err == nil {
			chosen.Items = append(chosen.Items, r.Ref(h))
		}
	}
	if chosen.Items == nil {
		err = memory.Errorf(memory.NotFound, "nothing that you selected is in the vault any longer")
	}
	return chosen, err
}

func (p *Portal) chosen(ctx context.Context, args manyArgs) (chosen service.Chosen, err error) {
	err = p.Read(ctx, func(r *vault.Reader) error {
		chosen, err = args.choose(r)
		return err
	})
	return chosen, err
}

func (p *Portal) previewMany(ctx context.Context, args manyArgs) (result outcome, err error) {
	err = p.Read(ctx, func(r *vault.Reader) error {
		chosen, err := args.choose(r)
		result.Note = "This reaches " + reach(service.PreviewOf(r, chosen)) + "."
		return err
	})
	return result, err
}

func (p *Portal) markMany(ctx context.Context, args manyArgs) (outcome, error) {
	chosen, err := p.chosen(ctx, args)
	if err != nil {
		return outcome{}, err
	}
	return outcome{}, p.MarkAll(ctx, chosen, args.MarksArg)
}

func (p *Portal) forgetMany(ctx context.Context, args manyArgs) (outcome, error) {
	chosen, err := p.chosen(ctx, args)
	if err != nil {
		return outcome{}, err
	}
	return forgotten(p.ForgetAll(ctx, chosen))
}

func forgotten(result service.Forgotten, err error) (outcome, error) {
	return outcome{Note: strings.Join(result.Caveats(), " ")}, err
}

func (p *Portal) forget(ctx context.Context, args service.RefArg) (outcome, error) {
	return forgotten(p.Forget(ctx, args))
}

func (p *Portal) mark(ctx context.Context, args service.MarkArgs) (outcome, error) {
	marked, err := p.Mark(ctx, args)
	switch {
	case marked.Inherited:
		return outcome{Note: "It still counts as sensitive, because its conversation, " +
			"or all that is in it, is marked."}, err
	case marked.Withdrawn:
		return outcome{Note: "Its page and its links no longer work."}, err
	}
	return outcome{}, err
}

// companionsNamed is how many of the items that go with a forgotten one are named.
const companionsNamed = 4

// previewForget says what would be destroyed together with an item.
func (p *Portal) previewForget(ctx context.Context, args service.RefArg) (result outcome, err error) {
	err = p.Read(ctx, func(r *vault.Reader) error {
		h, err := find(r, args.Type, url.Values{"id": {args.ID}})
		if err != nil {
			return err
		}
		parts, counts := historyOf(r, h, "its"), map[memory.Kind]int{}
		for i, other := range r.Companions([]vault.Handle{h}) {
			if other.Kind == memory.KindMessage || other.Kind == memory.KindAttachment || i >= companionsNamed {
				counts[other.Kind]++
				continue
			}
			parts = append(parts, "the "+kindNames[other.Kind][0]+" “"+r.Ref(other).ID+"”")
			parts = append(parts, historyOf(r, other, "that one's")...)
		}
		if reached := reach(service.Preview{Counts: counts}); reached != "" {
			parts = append(parts, reached)
		}
		if parts != nil {
			result.Note = "This also destroys " + series(parts) + "."
		}
		return nil
	})
	return result, err
}

// historyOf names what an item owns, and what would go with it.
func historyOf(r *vault.Reader, h vault.Handle, whose string) (parts []string) {
	add := func(n int, noun string) {
		if n > 0 {
			parts = append(parts, whose+" "+count(n, noun))
		}
	}
	switch h.Kind { //nolint:exhaustive // the other kinds have no history
	case memory.KindDocument:
		add(r.Document(h).Revision-1, "earlier revision")
		if audienceOf(r.Publication(h), r.Now) != memory.Private {
			parts = append(parts, whose+" published page")
		}
	case memory.KindFact:
		add(len(slices.Collect(r.FactHistory(h))), "earlier value")
	case memory.KindEntity:
		add(len(r.PastSummaries(h)), "earlier description")
		add(len(r.LinkedItems(h)), "link")
	case memory.KindMindFile:
		add(len(r.SnapshotsOf(r.Ref(h).ID)), "daily snapshot")
	}
	return parts
}
