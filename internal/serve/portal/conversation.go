package portal

import (
	"context"
	"net/url"
	"slices"

	"mycelium/internal/memory"
	"mycelium/internal/serve/public/markdown"
	"mycelium/internal/store/vault"
)

// A long conversation comes in parts, which the page fetches as the reader nears
// them. A part ends between messages, at whichever limit it reaches first.
const (
	partTurns = 60
	partBytes = 96 << 10
	// leadShare divides both limits for the messages before the one opened.
	leadShare = 4
)

type conversationView struct {
	// Card is the conversation's. Its ID is empty for a message that stands alone.
	Card         card
	Conversation memory.Conversation
	Turns        []turn
	// Earlier and Later lead to the messages on each side of these, and End to the last.
	Earlier, Later, End string
	Linked              []card
}

type turn struct {
	card
	Role, Attachment string
	// Own is set for the owner's words, and Named if the speaker has a name.
	Own, Named         bool
	Opened, Superseded bool
	// NewDay is set if the message before it is of another day.
	NewDay bool
}

// message shows a conversation around one of its messages.
func (p *Portal) message(ctx context.Context, q url.Values) (any, error) {
	return p.reading(func(r *vault.Reader, q url.Values) (any, error) {
		opened, err := find(r, memory.KindMessage, q)
		if err != nil {
			return nil, err
		}
		return turnsNear(r, opened, q, p.marker(ctx, r, q, memory.KindMessage)), nil
	})(ctx, q)
}

// conversation shows a conversation from its start.
func conversation(r *vault.Reader, q url.Values) (any, error) {
	h, err := find(r, memory.KindConversation, q)
	if err != nil {
		return nil, err
	}
	v := turnsNear(r, r.Turns(h)[0], q, nil)
	v.Turns[0].Opened = false
	return v, nil
}

// turnsNear shows a message with its neighbours. The query's part, if it has one,
// asks for those "before" or "after" it, or for it "only".
func turnsNear(r *vault.Reader, opened vault.Handle, q url.Values, mark marker) (v conversationView) {
	part := q.Get("part")
	before, after := r.Neighbours(opened, partTurns+1)
	// take reads messages up to a share of the limits, and returns the link to the next.
	take := func(side []vault.Handle, share int) (turns []turn, next string) {
		size := 0
		for _, h := range side {
			if len(turns) == partTurns/share || size >= partBytes/share {
				return turns, turnLink(spelling(r.Ref(h)), q)
			}
			t, bytes := turnOf(r, h, q, mark)
			turns, size = append(turns, t), size+bytes
		}
		return turns, ""
	}
	var earlier, later []turn
	switch part {
	case "":
		earlier, v.Earlier = take(before, leadShare)
		later, v.Later = take(after, 1)
	case "before":
		earlier, v.Earlier = take(before, 1)
	case "after":
		later, v.Later = take(after, 1)
	}
	middle, _ := turnOf(r, opened, q, mark)
	middle.Opened = part == ""
	slices.Reverse(earlier)
	v.Turns = slices.Concat(earlier, []turn{middle}, later)
	var day string
	if len(before) > len(earlier) {
		day = date(r.Message(before[len(earlier)]).Time)
	}
	for i := range v.Turns {
		t := &v.Turns[i]
		t.NewDay, day = date(t.Time) != day, date(t.Time)
	}
	if h, ok := r.Lookup(memory.KindConversation, r.Message(opened).Conversation); ok && part == "" {
		v.Card, v.Conversation = conversationCard(r, h)
		if v.Linked = cardsOf(r, r.LinkedEntities(h)); v.Conversation.Messages > partTurns/leadShare {
			turns := r.Turns(h)
			v.End = turnLink(spelling(r.Ref(turns[len(turns)-1])), q)
		}
	}
	return v
}

func turnLink(id string, q url.Values) string {
	return link("/message", "id", id, "q", q.Get("q"), "exact", q.Get("exact")) + "#here"
}

// turnOf renders a whole message, and returns the size of its text.
func turnOf(r *vault.Reader, h vault.Handle, q url.Values, mark marker) (turn, int) {
	m := r.Message(h)
	t := turn{
		card: cardOf(memory.Item{
			Ref: m.Ref(), When: memory.Moment{Start: m.Time}, Title: m.Speaker(), Outside: m.Outside, Marks: m.Marks,
		}),
		Role: m.Role, Attachment: m.Attachment, Own: m.Role == memory.RoleUser, Named: m.Author != "",
		Superseded: m.Superseded(),
	}
	t.address = turnLink(t.ID, q)
	switch {
	case q.Has("exact"):
		t.Body = mark.html(markdown.Verbatim(m.Content))
	case m.Role == memory.RoleAssistant:
		t.Body = mark.html(markdown.Answer(m.Content))
	default:
		t.Body = mark.html(markdown.Typed(m.Content))
	}
	return t, len(m.Content)
}

// Alone is the address at which the page fetches this message afresh.
func (t turn) Alone() string {
	address, _ := url.Parse(t.address) // turnLink made it
	return address.Path + amend(address.Query(), "part", "only")
}
