package portal

import (
	"net/url"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/store/vault"
)

const (
	// turnsAround is how many messages show on each side of the one opened.
	turnsAround = 15
	// turnSize is how many bytes of each of those show.
	turnSize = 6000
)

type conversationView struct {
	Title          string
	Opened         card
	Turns          []turn
	Earlier, Later string
}

type turn struct {
	card
	Role, Attachment string
	Opened, Cut      bool
}

func conversation(r *vault.Reader, q url.Values) (any, error) {
	opened, err := find(r, memory.KindMessage, q)
	if err != nil {
		return nil, err
	}
	return turnsNear(r, opened), nil
}

// conversationStart opens a conversation at its first message.
func conversationStart(r *vault.Reader, q url.Values) (any, error) {
	h, err := find(r, memory.KindConversation, q)
	if err != nil {
		return nil, err
	}
	return turnsNear(r, r.Turns(h)[0]), nil
}

func turnsNear(r *vault.Reader, opened vault.Handle) conversationView {
	before, after := r.Neighbours(opened, turnsAround+1)
	slices.Reverse(before)
	var v conversationView
	if len(before) > turnsAround {
		v.Earlier, before = cardOf(r.Item(before[0])).Link(), before[1:]
	}
	if len(after) > turnsAround {
		v.Later, after = cardOf(r.Item(after[turnsAround])).Link(), after[:turnsAround]
	}
	for _, h := range slices.Concat(before, []vault.Handle{opened}, after) {
		m := r.Message(h)
		t := turn{card: cardOf(r.Item(h)), Role: m.Role, Attachment: m.Attachment, Opened: h == opened}
		text := m.Content
		if t.Opened {
			v.Title, v.Opened = r.ConversationTitle(m.Conversation), t.card
		} else if t.Cut = len(text) > turnSize; t.Cut {
			text = reply.Prefix(text, turnSize) + "…"
		}
		if t.card = t.showing(text); t.markdown && !hidesText(text) {
			t.Body, _ = prose(text)
		}
		v.Turns = append(v.Turns, t)
	}
	return v
}

// hidesText reports whether rendering Markdown would leave words out, which an
// assistant would still read.
func hidesText(text string) bool {
	text = strings.TrimPrefix(text, "\ufeff")
	return strings.Contains(text, "<!--") || strings.Contains(text, "%%") ||
		strings.HasPrefix(text, "---") || strings.HasPrefix(text, "+++") || strings.Contains(text, "]:")
}
