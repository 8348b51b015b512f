package service

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"mycelium/internal/memory"
	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/words"
	"mycelium/internal/store/vault"
	"mycelium/internal/wishes"
)

// How much of each sort the briefing offers.
const (
	sourcesNamed       = 6
	conversationsShown = 8
	themesShown        = 8
	turnsSampled       = 120
	customShown        = 3
	instructionsShown  = 50
	preferencesShown   = 40
	tastesShown        = 10
)

// holdings says what the vault holds.
func holdings(r *vault.Reader) (items []memory.Item) {
	held := r.Holdings()
	sources := slices.SortedFunc(maps.Keys(held.Sources), func(a, b string) int {
		return cmp.Or(cmp.Compare(held.Sources[b], held.Sources[a]), strings.Compare(a, b))
	})
	total, named := 0, []string{}
	for i, source := range sources {
		if total += held.Sources[source]; i < sourcesNamed {
			named = append(named, fmt.Sprintf("%.30s %s", source, humanize.Comma(int64(held.Sources[source]))))
		}
	}
	if total > 0 {
		span := held.First.Format(time.DateOnly) + " to " + cmp.Or(held.Last, held.First).Format(time.DateOnly)
		items = append(items, memory.Item{
			Title: english.Plural(total, "message", ""), Notes: []string{span}, Text: strings.Join(named, ", "),
		})
	}
	if held.Documents > 0 {
		items = append(items, memory.Item{Title: english.Plural(held.Documents, "document", "")})
	}
	return items
}

// themes returns what the person keeps coming back to.
func themes(r *vault.Reader) (items []memory.Item) {
	m := r.Map()
	if m == nil {
		return recurringWords(r)
	}
	clusters := m.Clusters[mindscape.Theme]
	if len(clusters) < themesShown/2 {
		clusters = m.Territories()
	}
	for _, c := range clusters { // the largest first
		if c.Named() && !c.IsSmallTalk() && !c.CatchAll && c.Last > c.First && len(items) < themesShown {
			items = append(items, memory.Item{
				Title: c.Name(), Notes: []string{
					english.Plural(c.Size, "message", ""), c.First.String() + " to " + c.Last.String(),
				},
			})
		}
	}
	return items
}

// recurringWords stands in for the themes until there is a mindscape.
func recurringWords(r *vault.Reader) []memory.Item {
	occasions := map[string][]string{}
	for _, m := range r.SampleOwnTurns(turnsSampled) {
		key := cmp.Or(m.Conversation, m.Time.Format(time.DateOnly))
		prose, _, _ := strings.Cut(m.Content, "```")
		occasions[key] = append(occasions[key], strings.ToLower(m.Title), fmt.Sprintf("%.400s", prose))
	}
	var texts [][]string
	for _, key := range slices.Sorted(maps.Keys(occasions)) {
		texts = append(texts, occasions[key])
	}
	terms := words.Recurring(texts, 2*themesShown)
	if len(terms) == 0 {
		return nil
	}
	return []memory.Item{{Title: "Words that recur in their turns", Text: strings.Join(terms, ", ")}}
}

func instructions(r *vault.Reader) []memory.Item {
	return append(r.CustomInstructions(customShown), r.Wishes(wishes.Instruction, instructionsShown)...)
}

func preferences(r *vault.Reader) []memory.Item {
	plain := r.Wishes(wishes.Preference, preferencesShown)
	return append(plain, r.Wishes(wishes.Taste, min(tastesShown, preferencesShown-len(plain)))...)
}
