package toolset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/search"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
)

type searchArgs struct {
	Query           string `arg:"query" limit:"query" doc:"What to find: a question, a few words or an identifier. \"Quoted phrases\" must match."`
	RelatedTo       string `arg:"relatedTo" limit:"relatedTo" doc:"Instead of query: the current turn, pasted whole. Gives only strong matches, and nothing sensitive."`
	Scope           string `arg:"scope" enum:"all,messages,facts,entities,documents,territories,realms,themes" default:"all" doc:"Which kind of item. With no query, facts and entities list them all."`
	Limit           int    `arg:"limit" clamp:"1,50" default:"5" doc:"Hits of each kind on a page."`
	From            string `arg:"from" doc:"Only items from this date or time on."`
	To              string `arg:"to" doc:"Only items up to and including this date or time."`
	Source          string `arg:"source" limit:"name" doc:"Only messages whose source starts with this, such as chatgpt."`
	Conversation    string `arg:"conversationId" limit:"name" doc:"Only messages of this conversation."`
	Agent           string `arg:"agent" limit:"name" doc:"Only messages by this author or agent id."`
	Mode            string `arg:"mode" enum:"keyword,hybrid,best" doc:"keyword ranks by words; hybrid adds meaning; best also reranks. Default: the best available. The reply says when it was keyword-only."`
	IncludeTopology bool   `arg:"includeTopology" doc:"With territories, also list those that appear together with them."`
	Page            int    `arg:"page" clamp:"1,1000" default:"1" doc:"Which page of the hits."`
}

// scopes lists the searchable kinds, in the order that replies show them.
var scopes = []struct {
	name, heading string
	kind          memory.Kind
}{
	{"facts", "Facts", memory.KindFact},
	{"entities", "Entities", memory.KindEntity},
	{"messages", "Messages", memory.KindMessage},
	{"documents", "Documents", memory.KindDocument},
}

const (
	entitiesWithLinks = 3 // how many matching entities show their linked items
	linksShown        = 5
	linkTextSize      = 160
	clusterRoom       = reply.Budget / 4 // of the first page
)

func (s *set) searchMindscape() *tool.Tool {
	return tool.New(tool.Spec{
		Name:  "searchMindscape",
		Title: "Search memory",
		Description: "Search everything the person has stored: messages, documents, facts and entities. Call it before answering anything that may rest on the past. " +
			"Pass query to look something up, or relatedTo with the current turn to recall what bears on it. " +
			"Each hit is one line with its ref, date and matching passage, best first; call getItem on a ref for the whole item and the messages around it.",
		Effect: tool.Effect{ReadOnly: true, Idempotent: true},
	}, func(ctx context.Context, args searchArgs) (text string, err error) {
		filter := search.Filter{Source: args.Source, Agent: args.Agent, Conversation: args.Conversation}
		now := s.Vault.Now()
		if filter.From, filter.To, err = timeRange(args.From, args.To, now); err != nil {
			return "", err
		}
		var q *search.Query
		var answer func(*vault.Reader) string
		switch {
		case slices.Contains([]string{"territories", "themes", "realms"}, args.Scope):
			answer = func(r *vault.Reader) string { return clusterSearch(r, &args) }
		case filter.MessagesOnly() && args.Scope != "all" && args.Scope != "messages":
			return "", memory.Errorf(memory.Invalid, "source, conversationId and agent apply only to messages; leave them out, or use scope messages")
		case strings.TrimSpace(args.Query) != "":
			q = search.Parse(args.Query, now)
		case strings.TrimSpace(args.RelatedTo) != "":
			q, args.Query = search.RelatedTo(args.RelatedTo), ""
		case args.Scope == "facts":
			answer = func(r *vault.Reader) string { return listing(r, "Facts", r.Facts(true), filter, &args) }
		case args.Scope == "entities":
			answer = func(r *vault.Reader) string { return listing(r, "Entities", r.Entities(true), filter, &args) }
		default:
			return "", memory.Errorf(memory.Invalid, "query or relatedTo is required, except to list scope facts or entities; to list messages, use getDailyMessages")
		}
		if q != nil {
			s.Searcher.Prepare(ctx, q, search.Mode(args.Mode))
		}
		err = s.Vault.Read(ctx, func(r *vault.Reader) (err error) {
			if q == nil {
				text = answer(r)
			} else {
				text, err = searchReply(r, q, filter, &args)
			}
			return err
		})
		return text, err
	})
}

// listing shows the facts or entities that pass the filter.
func listing(r *vault.Reader, heading string, items []vault.Handle, filter search.Filter, args *searchArgs) string {
	if items = filter.Within(r, items); len(items) == 0 {
		return "No " + args.Scope + " found. Store some with remember."
	}
	return fmt.Sprintf("## %s (%d)\n%s\n\n%s", heading, len(items), zoneNote(r.Now),
		listOf(r, items, wholeSize).Page(args.Page, args.Limit, reply.Budget))
}

// group is the hits of one kind that are yet to be shown.
type group struct {
	heading string
	search.Results
	shown int
}

func searchReply(r *vault.Reader, q *search.Query, filter search.Filter, args *searchArgs) (string, error) {
	var groups []*group
	for _, scope := range scopes {
		if args.Scope != "all" && args.Scope != scope.name {
			continue
		}
		// One more than the pages can hold tells whether there is another page.
		results, err := search.Find(r, scope.kind, q, filter, args.Page*args.Limit+1)
		if err != nil {
			return "", err
		}
		groups = append(groups, &group{heading: scope.heading, Results: results})
	}
	hasMore := func(g *group) bool { return g.shown < len(g.Hits) }
	footer := rankingNote(q.Ranking()) + " " + zoneNote(r.Now)
	explicit := args.Query != ""
	var clusters string
	if explicit && args.Scope == "all" && !filter.MessagesOnly() {
		if clusters = clusterHits(r, args); len(clusters) > clusterRoom {
			clusters = clusters[:strings.LastIndexByte(clusters[:clusterRoom], '\n')+1] + "\n"
		}
	}

	var text string
	for page := 1; page <= args.Page; page++ {
		switch {
		case slices.ContainsFunc(groups, hasMore) || clusters != "":
			text = nextPage(r, groups, args.Limit, reply.Budget-len(clusters)-len(footer), explicit) + clusters
			clusters = ""
		case page > 1:
			return fmt.Sprintf("There is no page %d; the last is page %d.", args.Page, page-1), nil
		case explicit:
			return "No matches. Try fewer or other words, or drop a filter. " + footer, nil
		default:
			return "Nothing related. " + footer, nil
		}
	}
	return text + footer + when(slices.ContainsFunc(groups, hasMore), fmt.Sprintf(" For more, call again with page=%d.", args.Page+1)), nil
}

// rankingNote says how the hits were ranked, and what held that back.
func rankingNote(ranking search.Ranking) string {
	note := map[search.Mode]string{
		search.Keyword: "Ranked by keyword only",
		search.Hybrid:  "Ranked by words and meaning" + when(ranking.Shortfall != "", " but not reranked"),
		search.Best:    "Ranked by words and meaning, and reranked",
	}[ranking.Mode] + when(ranking.Shortfall != "", ", as "+reply.Short(strings.TrimSuffix(ranking.Shortfall, "."), briefSize)) + "."
	return note + when(ranking.Waiting > 0, " Embedding is incomplete: "+count(ranking.Waiting, "item")+" can be found only by keyword so far.")
}

// nextPage shows up to limit further hits of each group. The groups take turns,
// so that when space runs out each has shown its best.
func nextPage(r *vault.Reader, groups []*group, limit, room int, explicit bool) string {
	lines := make([][]reply.Line, len(groups))
fill:
	for range limit {
		for i, g := range groups {
			if g.shown == len(g.Hits) {
				continue
			}
			hit := g.Hits[g.shown]
			block := []reply.Line{hitEntry(r, g.Results, hit).line(wholeSize)}
			if hit.Kind == memory.KindEntity && g.shown < entitiesWithLinks {
				block = append(block, linkLines(r, hit.Handle, explicit)...)
			}
			if room -= reply.Size(block); room < 0 {
				break fill
			}
			lines[i] = append(lines[i], block...)
			g.shown++
		}
	}
	var b strings.Builder
	for i, g := range groups {
		if len(lines[i]) > 0 {
			b.WriteString("## " + g.heading + "\n" + reply.Render(lines[i], reply.Budget) + "\n")
		}
	}
	return b.String()
}

// hitEntry describes a hit, with the passage that matched as its text.
func hitEntry(r *vault.Reader, results search.Results, hit search.Hit) entry {
	var e entry
	switch hit.Kind {
	case memory.KindMessage:
		m := r.Message(hit.Handle)
		e = messageEntry(m)
		e.head += when(hit.Nearby, " (next to a match)")
		if m.Title != "" && results.Matches(m.Title) {
			e.head += " (opens “" + reply.Short(m.Title, titleSize) + "”)"
		}
	case memory.KindDocument:
		d := r.Document(hit.Handle)
		if e = documentEntry(d); d.Summary == "" || results.Matches(d.Content) || !results.Matches(d.Summary) && hit.Alike {
			e.text = d.Content
		}
	default:
		e = entryOf(r, hit.Handle)
	}
	e.text = results.Excerpt(hit, e.text).Text
	return e
}

// linkLines shows the latest items linked to an entity, indented beneath it.
func linkLines(r *vault.Reader, entity vault.Handle, explicit bool) []reply.Line {
	var lines []reply.Line
	for _, item := range r.LinkedItems(entity) {
		if !explicit && !r.Unprompted(item) {
			continue
		}
		if len(lines) == linksShown {
			return append(lines, reply.NewLine("  - more are linked; getItem lists them", "", 0))
		}
		lines = append(lines, entryOf(r, item).indented("  ", linkTextSize))
	}
	return lines
}
