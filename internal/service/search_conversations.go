package service

import (
	"cmp"
	"slices"

	"mycelium/internal/memory"
	"mycelium/internal/search"
	"mycelium/internal/store/vault"
)

// messagesPerConversation is how many message hits are read for each conversation wanted.
const messagesPerConversation = 10

// findConversations returns those that match by title, and then those that match by their messages.
func (q *Search) findConversations(r *vault.Reader, request search.Request) (search.Answer, error) {
	wanted := request.Limit
	request.Kinds, request.Limit = []memory.Kind{memory.KindConversation, memory.KindMessage},
		wanted*messagesPerConversation
	answer, err := search.Find(r, q.query, request)
	if len(answer.Groups) == 0 {
		return answer, err
	}
	var hits []search.Hit
	times, uncounted := map[uint32]int64{}, false // by conversation
	for _, g := range answer.Groups {
		uncounted = uncounted || g.Uncounted || g.Total > len(g.Hits)
		for _, hit := range g.Hits {
			item, _ := r.Indexed(hit.Handle)
			h := vault.Handle{Kind: memory.KindConversation, Num: hit.Num}
			if g.Kind == memory.KindMessage {
				h.Num = item.Thread
			}
			if _, known := times[h.Num]; !known && r.Shows(h) {
				hits, times[h.Num] = append(hits, search.Hit{Handle: h}), item.Time
			}
		}
	}
	if sign := map[search.Sort]int{search.Oldest: 1, search.Newest: -1}[request.Sort]; sign != 0 {
		slices.SortStableFunc(hits, func(a, b search.Hit) int { return sign * cmp.Compare(times[a.Num], times[b.Num]) })
	}
	g := answer.Groups[0]
	g.Kind, g.Hits, g.Total, g.Uncounted = memory.KindConversation, hits[:min(wanted, len(hits))], len(hits), uncounted
	if answer.Groups, answer.LeftOut = []*search.Group{g}, nil; len(hits) == 0 {
		answer.Groups = nil
	}
	return answer, err
}
