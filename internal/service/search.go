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
	Source          string `arg:"source" limit:"name" doc:"Only messages of this source, such as chatgpt. If none has that name, of those that start with it."`
	Conversation    string `arg:"conversationId" limit:"name" doc:"Only messages of this conversation."`
	Agent           string `arg:"agent" limit:"name" doc:"Only messages by this author or agent id."`
	Role            string `arg:"role" enum:"user,assistant,other" doc:"Only messages by the person (user), an assistant, or other people."`
	Sort            string `arg:"sort" enum:"relevance,newest,oldest" default:"relevance" doc:"The order of the hits."`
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
	q := &Search{args: args}
	q.filter = search.Filter{Source: args.Source, Agent: args.Agent, Role: args.Role, Conversation: args.Conversation}
	now := s.Vault.Now()
	if q.filter.From, q.filter.To, err = memory.ParseRange(args.From, args.To, now); err != nil {
		return nil, err
	}
	switch {
	case q.filter.MessagesOnly() && !slices.Contains([]string{"all", "messages", "conversations"}, args.Scope):
		return nil, memory.Errorf(memory.Invalid,
			"source, conversationId, agent and role apply only to messages; leave them out, or use scope messages")
	case strings.TrimSpace(args.Query) != "":
		q.query = search.Parse(args.Query, now)
	case strings.TrimSpace(args.RelatedTo) != "":
		q.query = search.RelatedTo(args.RelatedTo)
	case slices.Contains([]string{"facts", "entities", "conversations"}, args.Scope):
		return q, nil
	default:
		return nil, memory.Errorf(memory.Invalid,
			"query or relatedTo is required, except to list scope facts, entities "+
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
	// Weak is set if nothing bears on the query. Groups then holds only the few nearest items.
	Weak bool
	// LeftOut lists the kinds with matches that were too weak to show beside the rest.
	LeftOut []memory.Kind
	// Respelled lists the query's words that matched only by their start or a near spelling.
	Respelled []string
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
	// Total is how many hits there are on all pages. If Uncounted is set, there are more.
	Total     int
	Uncounted bool
}

// Hit is an item that a search found. Its Text is the passage that matched.
type Hit struct {
	memory.Item
	Excerpt search.Excerpt
	// Nearby is set for a message that matched only through its neighbours.
	Nearby bool
	// Earlier is set if the query asks how things are now, and a later hit speaks of the same.
	Earlier bool
	// Partner, if set, returns the other half of a message's exchange: its answer, or the turn that it answers.
	Partner func() Hit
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
	request := search.Request{Filter: q.filter, Sort: search.Sort(q.args.Sort), Limit: q.args.Page*q.args.Limit + 1}
	var answer search.Answer
	if q.args.Scope == "conversations" {
		answer, err = q.findConversations(r, request)
	} else {
		request.Kinds = kindsIn(q.args.Scope, related)
		answer, err = search.Find(r, q.query, request)
	}
	found = Found{Ranking: q.query.Ranking(), Weak: answer.Weak, LeftOut: answer.LeftOut}
	for _, g := range answer.Groups {
		found.Groups = append(found.Groups, HitGroup{
			Kind: vault.KindOf(g.Kind), Count: len(g.Hits), Total: g.Total, Uncounted: g.Uncounted,
			At: func(i int) Hit { return describe(r, g, g.Hits[i]) },
		})
		found.Respelled = q.query.Respelled()
	}
	return found, err
}

// kindsIn returns the kinds that a scope searches, in the order to show them.
func kindsIn(scope string, related bool) (kinds []memory.Kind) {
	for _, name := range slices.Concat(shortFirst, memory.Kinds) {
		kind := vault.KindOf(name)
		inAll := scope == "all" && (!related || name != memory.KindConversation)
		if kind.Searched() && (inAll || scope == kind.Plural) && !slices.Contains(kinds, name) {
			kinds = append(kinds, name)
		}
	}
	return kinds
}

func (q *Search) list(r *vault.Reader) []vault.Handle {
	switch f := q.filter; q.args.Scope {
	case "facts":
		return f.Within(r, r.Facts())
	case "entities":
		return f.Within(r, r.Entities())
	default:
		return slices.Collect(r.Conversations(vault.ConversationFilter{
			From: f.From, To: f.To, Source: f.Source, Agent: f.Agent,
		}))
	}
}

// describe cuts a hit's passage from its text, whose credentials are masked by then.
func describe(r *vault.Reader, results *search.Group, found search.Hit) Hit {
	hit := Hit{Item: r.Item(found.Handle), Nearby: found.Nearby, Earlier: found.Earlier}
	hit.Linked = func() memory.Listing { return memory.Listing{} }
	if found.Partner != nil {
		hit.Partner = func() Hit { return describe(r, results, *found.Partner) }
	}
	if hit.Summary != "" && !results.Matches(hit.Text) && (results.Matches(hit.Summary) || !found.Alike) {
		hit.Excerpt = results.Excerpt(search.Hit{}, hit.Summary)
		hit.Excerpt.Offset = 0 // offsets are into the text
	} else {
		hit.Excerpt = results.Excerpt(found, hit.Text)
	}
	hit.Text, hit.Summary = hit.Excerpt.Text, ""
	if hit.Conversation != "" {
		hit.ConversationTitle = r.ConversationTitle(hit.Conversation)
	}
	if found.Kind == memory.KindEntity {
		hit.Linked = func() memory.Listing { return r.Listing(r.LinkedItems(found.Handle)) }
	}
	return hit
}
