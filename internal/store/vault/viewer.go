package vault

// This file and viewer_grant.go decide what each viewer sees. Every listing, look-up,
// count and search asks them, so a caller is only ever handed what its viewer may see.
//
//   - The owner sees everything.
//   - An assistant sees what its grant holds. A sensitive item is withheld and
//     counted, until the assistant names it by its ref or asks for sensitive
//     items. Credentials are masked, until it asks for them.
//   - An answerer, or an assistant whose grant says so, cannot ask. To it a
//     sensitive item does not exist.
//   - The public sees nothing but the pages of [Reader.published].
//   - Nobody stores an item where they could not see it, except a message.
//   - What came from outside is shown only to a viewer who looks for it.

import (
	"cmp"
	"crypto/subtle"
	"iter"
	"slices"

	"mycelium/internal/credentials"
	"mycelium/internal/memory"
	"mycelium/internal/store/index"
)

// verdict is what a viewer gets of an item.
type verdict int

const (
	shown    verdict = iota
	withheld         // until the viewer asks for it
	hidden
)

// sight is a viewer, with what it has asked for.
type sight struct {
	viewer    memory.Viewer
	asked     bool // for sensitive items
	revealing bool // credentials
	unasked   bool // the reply is offered to a model that did not search
	withheld  map[Handle]bool
	rules     map[memory.Kind]func(index.Item) verdict
}

func newSight(viewer memory.Viewer) sight {
	owner := viewer.Audience == memory.AudienceOwner
	return sight{viewer: viewer, asked: owner, revealing: owner, withheld: map[Handle]bool{}}
}

// Viewer returns who is reading.
func (r *Reader) Viewer() memory.Viewer { return r.viewer }

// mayAsk reports whether the viewer can get at sensitive items at all.
func (r *Reader) mayAsk() bool {
	return r.viewer.Audience >= memory.AudienceAssistant && !r.viewer.Grant.NoSensitive
}

// with returns the same transaction, seen in another way.
func (r *Reader) with(change func(*sight)) *Reader {
	other := *r
	other.rules = nil
	change(&other.sight)
	return &other
}

// Asking returns a view that also shows sensitive items, if ask is set and the viewer may.
func (r *Reader) Asking(ask bool) *Reader {
	return r.with(func(s *sight) { s.asked = s.asked || ask && r.mayAsk() })
}

// Revealing is [Reader.Asking] for sensitive items and for credentials.
func (r *Reader) Revealing(ask bool) *Reader {
	return r.Asking(ask).with(func(s *sight) { s.revealing = s.revealing || ask && r.mayAsk() })
}

// Unasked returns the view for what is offered without a search. It leaves out
// what came from outside.
func (r *Reader) Unasked() *Reader { return r.with(func(s *sight) { s.unasked = true }) }

// everything returns the view that the vault's own bookkeeping needs.
func (r *Reader) everything() *Reader { return r.with(func(s *sight) { *s = newSight(memory.Owner) }) }

// Withheld counts the sensitive items that this transaction has passed over,
// and that its viewer could ask for.
func (r *Reader) Withheld() int { return len(r.withheld) }

// Withhold adds an item that [Reader.Withholds] accepted to that count.
func (r *Reader) Withhold(h Handle) { r.withheld[h] = true }

// Sees returns the test that a search puts to indexed items. It does not use the reader.
func (r *Reader) Sees(kind memory.Kind) func(index.Item) bool { return r.test(kind, shown) }

// Withholds is [Reader.Sees] for the items that the viewer would see by asking.
// It is nil if there are none.
func (r *Reader) Withholds(kind memory.Kind) func(index.Item) bool {
	if r.asked || !r.mayAsk() || r.int("SELECT 1 FROM "+KindOf(kind).table+" WHERE sensitive LIMIT 1") == 0 {
		return nil
	}
	return r.test(kind, withheld)
}

func (r *Reader) test(kind memory.Kind, want verdict) func(index.Item) bool {
	rule := r.rule(KindOf(kind))
	return func(item index.Item) bool { return rule(item) == want }
}

// rule returns the judge of a kind's items.
func (r *Reader) rule(k *Kind) func(index.Item) verdict {
	if rule := r.rules[k.Name]; rule != nil {
		return rule
	}
	ifSensitive := hidden
	if r.asked {
		ifSensitive = shown
	} else if r.mayAsk() {
		ifSensitive = withheld
	}
	reaches := r.reach(k)
	if r.rules == nil {
		r.rules = map[memory.Kind]func(index.Item) verdict{}
	}
	r.rules[k.Name] = func(item index.Item) verdict {
		switch {
		case reaches != nil && !reaches(item):
			return hidden
		case item.Sensitive:
			return ifSensitive
		}
		return shown
	}
	return r.rules[k.Name]
}

// verdicts judges the items of a kind that pass a condition, which may go on
// with an ORDER BY.
func (r *Reader) verdicts(kind memory.Kind, condition string, args ...any) iter.Seq2[Handle, verdict] {
	k := KindOf(kind)
	rule := r.rule(k)
	query := "SELECT num, sensitive, " + cmp.Or(k.spoken, "0, 0") + " FROM " + k.table +
		" t WHERE " + k.where() + " AND " + condition
	return func(yield func(Handle, verdict) bool) {
		for row := range r.rows(query, args...) {
			item := index.Item{Num: row.num(), Sensitive: row.bool(), Speaker: row.num(), Thread: row.num()}
			if !yield(Handle{kind, item.Num}, rule(item)) {
				return
			}
		}
	}
}

// each yields those of [Reader.verdicts] that are shown, and counts those withheld.
func (r *Reader) each(kind memory.Kind, condition string, args ...any) iter.Seq[Handle] {
	return func(yield func(Handle) bool) {
		for h, verdict := range r.verdicts(kind, condition, args...) {
			if verdict == withheld {
				r.Withhold(h)
			} else if verdict == shown && !yield(h) {
				return
			}
		}
	}
}

// list collects [Reader.each].
func (r *Reader) list(kind memory.Kind, condition string, args ...any) []Handle {
	return slices.Collect(r.each(kind, condition, args...))
}

func (r *Reader) verdictOn(h Handle) verdict {
	for _, verdict := range r.verdicts(h.Kind, "num = ?", h.Num) {
		return verdict
	}
	return hidden
}

// Shows reports whether a listing would show an item.
func (r *Reader) Shows(h Handle) bool { return r.verdictOn(h) == shown }

// shownAmong keeps the items that a listing would show, and counts those withheld.
func (r *Reader) shownAmong(items []Handle) []Handle {
	return slices.DeleteFunc(items, func(h Handle) bool { return len(r.list(h.Kind, "num = ?", h.Num)) == 0 })
}

// reaches reports whether the viewer may read or change an item that it names.
func (r *Reader) reaches(h Handle) bool { return r.verdictOn(h) != hidden }

var errOutOfReach = memory.Errorf(memory.Forbidden,
	"that would change a part of the vault that this client may not see, so nothing was changed; "+
		"the owner can do it, or allow it with `mycelium clients set`")

// Count returns how many items of a kind the viewer sees or could ask for.
func (r *Reader) Count(kind memory.Kind) (n int) {
	if !r.seesAll(kind) {
		for _, verdict := range r.verdicts(kind, "true") {
			if verdict != hidden {
				n++
			}
		}
		return n
	}
	if k := KindOf(kind); !r.mayAsk() {
		n = -r.int("SELECT count(*) FROM " + k.table + " t WHERE sensitive AND " + k.where())
	}
	return n + r.Stored(kind)
}

// masked returns a text without its credentials, unless the viewer has asked for them.
func (r *Reader) masked(text string) string { return r.maskedNamed("", text) }

// maskedNamed is [Reader.masked] for a text that its name may show to be a credential.
func (r *Reader) maskedNamed(name, text string) string {
	if r.revealing {
		return text
	}
	return credentials.MaskNamed(name, text)
}

// ForEditing returns a text that a viewer may edit and save back. A mask would then
// replace the credential, so it is masked only for one who may neither write nor ask.
func (r *Reader) ForEditing(text string) string {
	if r.mayEdit() {
		return text
	}
	return credentials.Mask(text)
}

func (r *Reader) mayEdit() bool {
	return r.mayAsk() || r.viewer.Audience == memory.AudienceAssistant && !r.viewer.Grant.ReadOnly
}

// seesLinkTokens reports whether the viewer may learn share links. One who could
// not make a link must not be able to hand one out.
func (r *Reader) seesLinkTokens() bool {
	return r.viewer.Audience >= memory.AudienceAssistant && !r.viewer.Grant.ReadOnly
}

// published returns the document that a visitor may read at a slug. An empty
// token asks for a public page; any other must be that of a live share link.
func (r *Reader) published(slug, token string) (Handle, bool) {
	const query = `SELECT num, visibility FROM publications JOIN documents ON num = document
		WHERE slug = ? AND NOT sensitive`
	for row := range r.rows(query, slug) {
		h, visibility := Handle{memory.KindDocument, row.num()}, memory.Visibility(row.text())
		if token == "" {
			return h, visibility == memory.Public
		}
		opens := func(link memory.ShareLink) bool {
			return link.Live(r.Now) && subtle.ConstantTimeCompare([]byte(link.Token), []byte(token)) == 1
		}
		return h, visibility != memory.Private && slices.ContainsFunc(r.shareLinks(h), opens)
	}
	return Handle{}, false
}
