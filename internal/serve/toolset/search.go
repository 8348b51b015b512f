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
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

const (
	entitiesWithLinks = 3 // how many matching entities show their linked items
	hitsWithPartners  = 5 // how many messages show the other half of their exchange
	linksShown        = 5
	linkTextSize      = 160
	partnerTextSize   = 160              // of the other half of an exchange, if it has no word of the query
	clusterRoom       = reply.Budget / 4 // of the first page
)

func (s *set) searchMindscape() *tool.Tool {
	return tool.New(tool.Spec{
		Name:  "searchMindscape",
		Title: "Search memory",
		Description: "Search everything the person has stored: messages, conversations, documents, " +
			"facts and entities. " +
			"Call it before answering anything that may rest on the past. " +
			"Pass query to look something up, or relatedTo with the current turn to recall what bears on it. " +
			"Each hit is one line with its ref, date and matching passage, best first; " +
			"call getItem on a ref, with the offset if one is given, to read on.",
		Effect: tool.Effect{ReadOnly: true, Idempotent: true},
	}, func(ctx context.Context, args service.SearchArgs) (string, error) {
		if slices.Contains([]string{"territories", "themes", "realms"}, args.Scope) {
			return s.answer(ctx, true, func(r *vault.Reader) (string, error) { return clusterSearch(r, &args) })
		}
		prepared, err := s.PrepareSearch(ctx, args)
		if err != nil {
			return "", err
		}
		return s.answer(ctx, true, func(r *vault.Reader) (string, error) {
			found, err := prepared.Run(r)
			switch list := found.Listing; {
			case err != nil:
				return "", err
			case !found.Listed:
				return searchReply(r, found, &args), nil
			case list.Count == 0:
				hint := when(args.Scope != "conversations", " Store some with remember.")
				return "No " + args.Scope + " found." + hint, nil
			}
			return fmt.Sprintf("## %s (%d)\n%s\n\n%s", capital(args.Scope), found.Listing.Count, zoneNote(r.Now),
				linesOf(found.Listing, uncutSize).Page(args.Page, args.Limit, reply.Budget)), nil
		})
	})
}

// capital starts a plain word with a capital letter.
func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// group is the hits of one kind, and how many of them have been shown.
type group struct {
	service.HitGroup
	shown int
}

func searchReply(r *vault.Reader, found service.Found, args *service.SearchArgs) string {
	var groups []*group
	for _, hits := range found.Groups {
		groups = append(groups, &group{HitGroup: hits})
	}
	hasMore := func(g *group) bool { return g.shown < g.Count }
	footer := totalNote(found) + siftingNote(found) + rankingNote(found.Ranking) + " " + zoneNote(r.Now)
	explicit := strings.TrimSpace(args.Query) != ""
	var clusters string
	if explicit && !found.Weak && args.Scope == "all" && args.Source+args.Agent+args.Role+args.Conversation == "" {
		if clusters = clusterHits(r, args); len(clusters) > clusterRoom {
			clusters = clusters[:strings.LastIndexByte(clusters[:clusterRoom], '\n')+1] + "\n"
		}
	}

	var text string
	for page := 1; page <= args.Page; page++ {
		switch {
		case slices.ContainsFunc(groups, hasMore) || clusters != "":
			text = nextPage(groups, args.Limit, reply.Budget-len(clusters)-len(footer), found.Weak) + clusters
			clusters = ""
		case page > 1:
			return fmt.Sprintf("There is no page %d; the last is page %d.", args.Page, page-1)
		case explicit:
			return noStrongMatch + " No matches at all: try fewer or other words, or drop a filter. " + footer
		default:
			return "Nothing related. " + footer
		}
	}
	more := when(slices.ContainsFunc(groups, hasMore), fmt.Sprintf(" For more, call again with page=%d.", args.Page+1))
	return when(found.Weak, weakNote+"\n\n") + text + footer + more
}

const (
	noStrongMatch = "No strong match."
	weakNote      = noStrongMatch + " These are the nearest, and may have nothing to do with the query."
)

// totalNote says how many hits there are on all pages.
func totalNote(found service.Found) string {
	var totals []string
	for _, g := range found.Groups {
		totals = append(totals, when(g.Uncounted, "over ")+count(g.Total, string(g.Kind.Name)))
	}
	return when(totals != nil && !found.Weak, "Total: "+strings.Join(totals, ", ")+". ")
}

// siftingNote says which words were read loosely, and which matches were left out.
func siftingNote(found service.Found) (note string) {
	if found.Respelled != nil {
		words := reply.Short(strings.Join(found.Respelled, ", "), titleSize)
		note = "Matched by its start or a near spelling, as nothing has it as typed: " + words + ". "
	}
	var scopes []string
	for _, kind := range found.LeftOut {
		scopes = append(scopes, vault.KindOf(kind).Plural)
	}
	return note + when(scopes != nil, "Weaker matches are left out; scope "+strings.Join(scopes, " or ")+
		" shows them. ")
}

// rankingNote says how the hits were ranked, and what held that back.
func rankingNote(ranking search.Ranking) string {
	note := map[search.Mode]string{
		search.Keyword: "Ranked by keyword only",
		search.Hybrid:  "Ranked by words and meaning" + when(ranking.Shortfall != "", " but not reranked"),
		search.Best:    "Ranked by words and meaning, and reranked",
	}[ranking.Mode]
	reason := when(ranking.Shortfall != "", ", as "+reply.Short(strings.TrimSuffix(ranking.Shortfall, "."), briefSize))
	return note + reason + "." + when(ranking.Waiting > 0,
		" Embedding is incomplete: "+count(ranking.Waiting, "item")+" can be found only by keyword so far.")
}

// nextPage shows up to limit further hits of each group. The groups take turns,
// so that when space runs out each has shown its best.
func nextPage(groups []*group, limit, room int, weak bool) string {
	lines := make([][]reply.Line, len(groups))
fill:
	for range limit {
		for i, g := range groups {
			if g.shown == g.Count {
				continue
			}
			hit := g.At(g.shown)
			block := []reply.Line{line("- "+hitHead(hit, weak)+offsetNote(hit), hit.Text, uncutSize)}
			if hit.Partner != nil && g.shown < hitsWithPartners && !weak {
				block = append(block, partnerLine(hit.Partner()))
			}
			if g.shown < entitiesWithLinks {
				block = append(block, linkLines(hit.Linked())...)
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
			b.WriteString("## " + capital(g.Kind.Plural) + "\n" + reply.Render(lines[i], reply.Budget) + "\n")
		}
	}
	return b.String()
}

// hitHead is [headOf] for a hit, which also names a message's conversation.
func hitHead(hit service.Hit, weak bool) string {
	conversation := memory.Ref{Kind: memory.KindConversation, ID: hit.Conversation}
	title := when(hit.ConversationTitle != "", " “"+reply.Short(hit.ConversationTitle, labelSize)+"”")
	return headOf(hit.Item) + when(hit.Conversation != "", " in "+conversation.String()+title) +
		notes(when(weak, "weak"), when(hit.Earlier, "earlier"), when(hit.Nearby, "next to a match"))
}

// offsetNote says where in its item a passage starts, as getItem counts.
func offsetNote(hit service.Hit) string {
	return when(hit.Excerpt.Offset > 0, fmt.Sprintf(" (offset %d)", hit.Excerpt.Offset))
}

// partnerLine shows the other half of an exchange, indented beneath the half that matched better.
func partnerLine(hit service.Hit) reply.Line {
	if len(hit.Excerpt.Matches()) == 0 {
		hit.Text = reply.Short(hit.Text, partnerTextSize)
	}
	return line("  - "+headOf(hit.Item)+offsetNote(hit), hit.Text, uncutSize)
}

// linkLines shows the latest items linked to an entity, indented beneath it.
func linkLines(linked memory.Listing) (lines []reply.Line) {
	for _, item := range linked.Slice(0, linksShown) {
		lines = append(lines, lineOf("  ", item, linkTextSize))
	}
	if linked.Count > linksShown {
		lines = append(lines, reply.NewLine("  - more are linked; getItem lists them", "", 0))
	}
	return lines
}
