package service

import (
	"context"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/search"
	"mycelium/internal/store/vault"
)

// SearchArgs are the arguments of [Service.PrepareSearch].
type SearchArgs struct {
	Query           string `arg:"query" limit:"query" doc:"What to find: a question, a few words or an identifier. \"Quoted phrases\" must match."`
	RelatedTo       string `arg:"relatedTo" limit:"relatedTo" doc:"Instead of query: the current turn, pasted whole. Gives only strong matches."`
	Scope           string `arg:"scope" enum:"all,messages,conversations,facts,entities,documents,territories,realms,themes" default:"all" doc:"Which kind of item. With no query, facts, entities and conversations list them all."`
	Limit           int    `arg:"limit" clamp:"1,50" default:"5" doc:"Hits of each kind on a page."`
	From            string `arg:"from" doc:"Only items from this date or time on."`
	To              string `arg:"to" doc:"Only items up to and including this date or time."`
	Source          string `arg:"source" limit:"name" doc:"Only messages of this source, such as chatgpt, or of those that start with it."`
	Conversation    string `arg:"conversationId" limit:"name" doc:"Only messages of this conversation."`
	Agent           string `arg:"agent" limit:"name" doc:"Only messages by this author or agent id."`
	Mode            string `arg:"mode" enum:"keyword,hybrid,best" doc:"keyword ranks by words; hybrid adds meaning; best also reranks. Default: the best available. The reply says when it was keyword-only."`
	IncludeTopology bool   `arg:"includeTopology" doc:"With territories, also list those that appear together with them."`
	Page            int    `arg:"page" clamp:"1,1000" default:"1" doc:"Which page of the hits."`
	AskArg
}

// Search is a search that the models have read, and that is ready to run.
type Search struct {
	args   SearchArgs
	filter search.Filter
	query  *search.Query // nil for a listing
}

// PrepareSearch checks a search, and has the models read it. Call it outside any
// transaction, and then [Search.Run] inside one.
func (s *Service) PrepareSearch(ctx context.Context, args SearchArgs) (_ *Search, err error) {
	q := &Search{args: args, filter: search.Filter{Source: args.Source, Agent: args.Agent, Conversation: args.Conversation}}
	now := s.Vault.Now()
	if q.filter.From, q.filter.To, err = memory.ParseRange(args.From, args.To, now); err != nil {
		return nil, err
	}
	switch {
	case q.filter.MessagesOnly() && !slices.Contains([]string{"all", "messages", "conversations"}, args.Scope):
		return nil, memory.Errorf(memory.Invalid,
			"source, conversationId and agent apply only to messages; leave them out, or use scope messages")
	case strings.TrimSpace(args.Query) != "":
		q.query = search.Parse(args.Query, now)
	case strings.TrimSpace(args.RelatedTo) != "":
		q.query = search.RelatedTo(args.RelatedTo)
	case slices.Contains([]string{"facts", "entities", "conversations"}, args.Scope):
		return q, nil
	default:
		return nil, memory.Errorf(memory.Invalid, "query or relatedTo is required, except to list scope facts, entities "+
			"or conversations; to list messages, use getDailyMessages")
	}
	s.Searcher.Prepare(ctx, q.query, search.Mode(args.Mode))
	return q, nil
}

// Found is the result of a search, valid in the transaction that gave it.
type Found struct {
	// Groups holds the hits of each kind that has any, in the order to show them.
	Groups  []HitGroup
	Ranking search.Ranking
	// Listed is set, and Listing in place of Groups, if there was nothing to look for.
	Listed  bool
	Listing memory.Listing
}

// HitGroup is the hits of one kind, best first. It holds one more than the pages
// asked for can, if there is one more.
type HitGroup struct {
	Kind  *vault.Kind
	Count int
	At    func(i int) Hit
}

// Hit is an item that a search found. Its Text is the passage that matched.
type Hit struct {
	memory.Item
	Excerpt search.Excerpt
	// Nearby is set for a message that matched only through its neighbours.
	Nearby bool
	// ConversationTitle is that of a message's conversation, if it has one.
	ConversationTitle string
	// Linked lists what is linked to an entity.
	Linked func() memory.Listing
}

// shortFirst lists the kinds whose hits are shown before the others.
var shortFirst = []memory.Kind{memory.KindFact, memory.KindEntity, memory.KindConversation}

// Run searches one view of the vault.
func (q *Search) Run(r *vault.Reader) (found Found, err error) {
	if r = r.Asking(q.args.IncludeSensitive); q.query == nil {
		return Found{Listed: true, Listing: r.Listing(q.list(r))}, nil
	}
	related := strings.TrimSpace(q.args.Query) == ""
	if related {
		r = r.Unasked()
	}
	others := slices.DeleteFunc(slices.Clone(memory.Kinds), func(kind memory.Kind) bool { return slices.Contains(shortFirst, kind) })
	for _, name := range slices.Concat(shortFirst, others) {
		kind := vault.KindOf(name)
		if !kind.Searched() || q.args.Scope != kind.Plural && (q.args.Scope != "all" || related && name == memory.KindConversation) {
			continue
		}
		results, err := q.find(r, name, q.args.Page*q.args.Limit+1)
		if err != nil {
			return found, err
		}
		if len(results.Hits) > 0 {
			at := func(i int) Hit { return describe(r, results, results.Hits[i]) }
			found.Groups = append(found.Groups, HitGroup{kind, len(results.Hits), at})
		}
	}
	found.Ranking = q.query.Ranking()
	return found, nil
}

func (q *Search) list(r *vault.Reader) []vault.Handle {
	switch f := q.filter; q.args.Scope {
	case "facts":
		return f.Within(r, r.Facts())
	case "entities":
		return f.Within(r, r.Entities())
	default:
		return slices.Collect(r.Conversations(vault.ConversationFilter{From: f.From, To: f.To, Source: f.Source, Agent: f.Agent}))
	}
}

// messagesPerConversation is how many message hits are read for each conversation wanted.
const messagesPerConversation = 10

// find returns the n best items of a kind, and counts the sensitive ones that
// would have been found. When conversations alone are wanted, those that match
// by title are followed by those that match by their messages.
func (q *Search) find(r *vault.Reader, kind memory.Kind, n int) (search.Results, error) {
	results, err := search.Find(r, kind, q.query, q.filter, n)
	if err == nil && r.Withholds(kind) != nil {
		filter := q.filter
		filter.Withheld = true
		var withheld search.Results
		withheld, err = search.Find(r, kind, q.query, filter, n)
		for _, hit := range withheld.Hits {
			if !hit.Nearby {
				r.Withhold(hit.Handle)
			}
		}
	}
	if err != nil || kind != memory.KindConversation || q.args.Scope == "all" {
		return results, err
	}
	messages, err := q.find(r, memory.KindMessage, n*messagesPerConversation)
	for _, hit := range messages.Hits {
		item, _ := r.Indexed(hit.Handle)
		h := vault.Handle{Kind: kind, Num: item.Thread}
		known := slices.ContainsFunc(results.Hits, func(hit search.Hit) bool { return hit.Handle == h })
		if len(results.Hits) < n && !known && r.Shows(h) {
			results.Hits = append(results.Hits, search.Hit{Handle: h})
		}
	}
	return results, err
}

// describe cuts a hit's passage from its text, whose credentials are masked by then.
func describe(r *vault.Reader, results search.Results, found search.Hit) Hit {
	hit := Hit{Item: r.Item(found.Handle), Nearby: found.Nearby, Linked: func() memory.Listing { return memory.Listing{} }}
	if hit.Summary != "" && !results.Matches(hit.Text) && (results.Matches(hit.Summary) || !found.Alike) {
		hit.Text = hit.Summary
	}
	hit.Excerpt = results.Excerpt(found, hit.Text)
	hit.Text, hit.Summary = hit.Excerpt.Text, ""
	if hit.Conversation != "" {
		hit.ConversationTitle = r.ConversationTitle(hit.Conversation)
	}
	if found.Kind == memory.KindEntity {
		hit.Linked = func() memory.Listing { return r.Listing(r.LinkedItems(found.Handle)) }
	}
	return hit
}
