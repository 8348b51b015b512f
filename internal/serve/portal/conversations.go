package portal

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/store/vault"
)

type conversationsView struct {
	Query    url.Values
	Total    int
	Filtered bool
	Sources  []string
	Problem  string
	Groups   []run
	Pager    pager
}

// conversations lists conversations, latest first.
func conversations(r *vault.Reader, q url.Values) (any, error) {
	v := conversationsView{
		Query: q, Total: r.Count(memory.KindConversation), Sources: slices.Sorted(maps.Keys(r.SourceCounts())),
	}
	filter := vault.ConversationFilter{Source: q.Get("source"), Words: strings.TrimSpace(q.Get("q"))}
	var err error
	if filter.From, filter.To, err = memory.ParseRange(q.Get("from"), q.Get("to"), r.Now); err != nil {
		v.Problem = forPage(err.Error())
		return v, nil
	}
	v.Filtered = filter != vault.ConversationFilter{}
	var found []vault.Handle
	wanted := queryInt(q, "page", 1, 1, 100_000) * pageSize
	for h := range r.Conversations(filter) {
		if found = append(found, h); len(found) > wanted {
			break
		}
	}
	if found, v.Pager = paged(found, q, pageSize); !v.Filtered {
		v.Pager.Total = v.Total
	} else if v.Pager.Next != "" {
		v.Pager.Total = 0
	}
	for _, h := range found {
		c, _ := conversationCard(r, h)
		v.Groups = grouped(v.Groups, period(c.Time, r.Now), c)
	}
	return v, nil
}

// period names the stretch of the list that a time falls in.
func period(t, now time.Time) string {
	switch {
	case date(t) == date(now), date(t) == date(memory.AddDays(now, -1)):
		return dayName(t, now)
	case t.Before(now) && !t.Before(memory.AddDays(now, -7)):
		return "The last 7 days"
	}
	return t.Format("January 2006")
}

func conversationCard(r *vault.Reader, h vault.Handle) (card, memory.Conversation) {
	c, outside := r.ConversationOutline(h)
	return cardOf(memory.Item{
		Ref: c.Ref(), When: memory.Moment{Start: c.Last}, Title: cmp.Or(c.Title, "Untitled conversation"),
		Notes: []string{c.Source, count(c.Messages, "message"), reply.Short(c.Project, 60)}, Outside: outside,
		Marks: c.Marks,
	}), c
}

// titleOf returns what the list calls a conversation, or "" if there is none of that id.
func titleOf(r *vault.Reader, id string) string {
	h, ok := r.Lookup(memory.KindConversation, id)
	if !ok {
		return ""
	}
	c, _ := r.ConversationOutline(h)
	return c.Title
}
