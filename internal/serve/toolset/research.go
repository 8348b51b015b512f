package toolset

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"slices"
	"sort"
	"strconv"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

// Research says whether to offer the pair of tools that ChatGPT's deep research needs.
type Research struct{ ResearchTools bool }

func (s *set) researchTools() []*tool.Tool {
	if !s.ResearchTools {
		return nil
	}
	return []*tool.Tool{s.search(), s.fetch()}
}

// source is an item as deep research sees it: a hit, or a part of its text.
type source struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Text  string `json:"text"`
	URL   string `json:"url"`
	// Metadata tells of a text that comes in parts.
	Metadata map[string]string `json:"metadata,omitempty"`
}

// Deep research passes nothing but an id, so a later part has an id of its own:
// the item's ref, and then this and the offset in characters.
const offsetMark = "?offset="

// sourceOf describes an item. Its URL serves as a citation, and leads nowhere:
// the item is private.
func sourceOf(item memory.Item, head string) source {
	ref := item.Ref
	title := capital(string(ref.Kind)) + when(ref.Kind == memory.KindFact, " "+ref.ID) + ":" +
		strings.TrimPrefix(head, ref.String())
	return source{
		ID:    ref.String(),
		Title: reply.Short(title, 10*titleSize), // roomy, as it may end in the sensitive mark
		Text:  item.Text,
		URL:   "mycelium://" + string(ref.Kind) + "/" + (&url.URL{Path: ref.ID}).EscapedPath(),
	}
}

func asJSON(value any) string {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings, numbers and booleans always encode
	return strings.TrimSuffix(b.String(), "\n")
}

type researchArgs struct {
	Query string `arg:"query,required" limit:"query" doc:"What to find: a question, a few words or an identifier. \"Quoted phrases\" must match."`
	service.AskArg
}

// researchHits is how many hits of each kind a search gives.
const researchHits = 10

func (s *set) search() *tool.Tool {
	return tool.New(tool.Spec{
		Name:  "search",
		Title: "Search for research",
		Description: "Search the person's messages, documents, facts and entities. " +
			"Gives JSON: results, each with an id, a title, a url to cite and the passage that matched as text. " +
			"Read one in full with fetch. Made for deep research; to filter or page, use searchMindscape.",
		Effect: tool.Effect{ReadOnly: true, Idempotent: true},
	}, func(ctx context.Context, args researchArgs) (text string, err error) {
		prepared, err := s.PrepareSearch(ctx, service.SearchArgs{
			Query: args.Query, Scope: "all", Limit: researchHits, Page: 1, AskArg: args.AskArg,
		})
		if err != nil {
			return "", err
		}
		err = s.Read(ctx, func(r *vault.Reader) error {
			found, err := prepared.Run(r)
			text = researchReply(r, found)
			return err
		})
		return text, err
	})
}

func researchReply(r *vault.Reader, found service.Found) string {
	hits, more := bestOfEach(found.Groups, found.Weak)
	ranking := found.Ranking
	note := when(found.Weak, noStrongMatch+" ") +
		when(ranking.Shortfall != "" || ranking.Waiting > 0, rankingNote(ranking)+" ") +
		when(len(hits) > 0, zoneNote(r.Now)) + when(more, " More items match; search again with more telling words.") +
		" " + withheldNote(r, true)
	return asJSON(struct {
		Results []source `json:"results"`
		Note    string   `json:"note,omitempty"`
	}{hits, strings.TrimSpace(note)})
}

// bestOfEach lets the kinds take turns, since their scores do not compare, until
// the reply is full. more reports whether any hit was left out.
func bestOfEach(kinds []service.HitGroup, weak bool) (hits []source, more bool) {
	hits = []source{}
	room := reply.Budget
	for rank := range researchHits + 1 {
		for _, results := range kinds {
			if rank >= results.Count {
				continue
			}
			found := results.At(rank)
			hit := sourceOf(found.Item, hitHead(found, weak))
			if room -= len(asJSON(hit)) + len(","); room < 0 || rank == researchHits {
				return hits, true
			}
			hits = append(hits, hit)
		}
	}
	return hits, false
}

type fetchArgs struct {
	ID string `arg:"id,required" doc:"The id of a search result, or the one that a partial text ends with."`
}

func (s *set) fetch() *tool.Tool {
	return tool.New(tool.Spec{
		Name:  "fetch",
		Title: "Fetch for research",
		Description: "Read one result of search in full: a document, a message with the turns around it, " +
			"a fact with its earlier values, or an entity with its linked items. " +
			"Gives JSON: id, title, text and url. " +
			"A long text comes in parts, and each ends with the id that fetches the next.",
		Effect: tool.Effect{ReadOnly: true, Idempotent: true},
	}, func(ctx context.Context, args fetchArgs) (text string, err error) {
		ref, offset, err := parseSource(args.ID)
		if err != nil {
			return "", err
		}
		err = s.Read(ctx, func(r *vault.Reader) error {
			d, err := s.Item(r, service.ItemArgs{RefArg: ref, Around: 2, OffsetArg: service.OffsetArg{Offset: offset}})
			if err == nil {
				d.Text = inFull(d) + when(r.Withheld() > 0, "\n\n"+withheldNote(r, false))
				text, err = partAsJSON(sourceOf(d.Item, headOf(d.Item)), offset)
			}
			return err
		})
		return text, err
	})
}

// parseSource reads a ref, with or without its brackets, or a source's URL.
func parseSource(id string) (ref service.RefArg, offset int, err error) {
	id = strings.TrimSpace(id)
	if end := strings.LastIndex(id, "]"+offsetMark) + 1; end > 0 {
		if offset, err = strconv.Atoi(id[end+len(offsetMark):]); err != nil || offset < 0 {
			return ref, 0, memory.Errorf(memory.Invalid,
				"id has an offset that is not a count of characters; copy the id from the end of the part before")
		}
		id = id[:end]
	}
	kind, _, _ := strings.Cut(strings.TrimPrefix(id, "["), ":")
	if u, err := url.Parse(id); err == nil && u.Scheme == "mycelium" {
		kind = u.Host
		id = memory.Ref{Kind: memory.Kind(kind), ID: strings.TrimPrefix(u.Path, "/")}.String()
	}
	if !slices.Contains(memory.Kinds, memory.Kind(kind)) {
		return ref, 0, memory.Errorf(memory.Invalid, "id must be one that search gave, such as [document:notes/travel]")
	}
	return service.RefArg{Type: memory.Kind(kind), ID: id}, offset, nil
}

// inFull returns an item's whole text, followed by what getItem shows around it.
func inFull(d memory.Detail) string {
	if d.Ref.Kind == memory.KindDocument { // its revisions cannot be fetched
		return d.Text
	}
	section := func(heading, lines string) string {
		return when(lines != "", "\n\n## "+heading+"\n"+strings.TrimSuffix(lines, "\n"))
	}
	var related strings.Builder
	for i := range d.Related.Count {
		related.WriteString(reply.Render([]reply.Line{relatedLines(d.Related).Line(i)}, reply.Budget))
	}
	return d.Text + transcript(d.Members, 1, math.MaxInt) + section("Before", neighbours(d.Before, true)) +
		section("After", neighbours(d.After, false)) + section(d.RelatedHeading, related.String())
}

// partAsJSON encodes as much of a source's text, from offset, as fits a reply.
// Escapes can make it six times longer, so the encoding is what is measured.
func partAsJSON(item source, offset int) (string, error) {
	longest, err := reply.PartOf(item.Text, offset, memory.MaxReply)
	if err != nil {
		return "", err
	}
	encode := func(size int) string {
		part, _ := reply.PartOf(longest.Text, 0, size) // no text ends before 0
		part.Start, part.End, part.Total = offset, offset+part.End, longest.Total
		s := item
		if s.Text = part.Warning() + part.Text; part.Warning() != "" {
			s.Metadata = map[string]string{"part": fmt.Sprintf("characters %d to %d of %d", part.Start,
				part.End, part.Total)}
		}
		if part.End < part.Total {
			s.Metadata["next"] = item.ID + offsetMark + strconv.Itoa(part.End)
			s.Text += "\n\n(For the rest, call fetch with id " + s.Metadata["next"] + ")"
		}
		return asJSON(s)
	}
	if all := encode(len(longest.Text)); len(all) <= memory.MaxReply {
		return all, nil
	}
	return encode(sort.Search(len(longest.Text), func(size int) bool {
		return len(encode(size+1)) > memory.MaxReply
	})), nil
}
