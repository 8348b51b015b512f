package main

import (
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

func init() {
	benchmarks["briefing"] = func(flags *flag.FlagSet) func(workspace) error {
		path := flags.String("chats", "", "the labelled chats, such as BEAM's")
		half := flags.Int("half", 2, "1 for the chats that the rules were written on, 2 for the others")
		show := flags.Bool("show", false, "print each briefing, to judge its lists by eye")
		return func(w workspace) error { return measureBriefing(w, *path, *half, *show) }
	}
}

// wishCategories are the kinds of question whose evidence is a standing wish.
var wishCategories = []string{"instruction_following", "preference_following"}

var wishSections = regexp.MustCompile(`(?s)## (?:Standing instructions|Preferences)\n.*?\n\n`)

// measureBriefing reports how much of the labelled wishes a new vault's briefing holds.
func measureBriefing(w workspace, path string, half int, show bool) error {
	chats, err := readChats(path)
	if err != nil {
		return err
	}
	type tally struct{ questions, hit, evidence, held float64 }
	tallies := make([]tally, len(wishCategories))
	var measured, listed, size float64
	for i := half - 1; i >= 0 && i < len(chats); i += 2 {
		briefing, err := briefingOf(w, fmt.Sprint("briefing", i), chats[i])
		if err != nil {
			return err
		}
		if show {
			fmt.Println(briefing)
		}
		wishes := hitsIn(strings.Join(wishSections.FindAllString(briefing, -1), ""))
		measured, listed, size = measured+1, listed+float64(len(wishes)), size+float64(len(briefing))
		for _, q := range chats[i].Questions {
			category := slices.Index(wishCategories, fmt.Sprint(q.Category))
			if category < 0 {
				continue
			}
			held := slices.DeleteFunc(slices.Clone(q.Evidence), func(id string) bool {
				return !slices.Contains(wishes, id)
			})
			t := &tallies[category]
			t.questions, t.hit = t.questions+1, t.hit+float64(min(len(held), 1))
			t.evidence, t.held = t.evidence+float64(len(q.Evidence)), t.held+float64(len(held))
		}
	}
	if measured == 0 {
		return errors.New("no chat is in that half; give -half 1 or 2")
	}
	for i, t := range tallies {
		fmt.Printf("%-22s %.0f of %.0f questions have evidence in the briefing; it holds %.0f of %.0f evidence turns\n",
			wishCategories[i], t.hit, t.questions, t.held, t.evidence)
	}
	fmt.Printf("A briefing lists %.1f wishes and takes %.0f bytes, over %.0f chats.\n", listed/measured,
		size/measured, measured)
	return nil
}

func briefingOf(w workspace, vault string, chat labelledChat) (briefing string, err error) {
	s, err := w.start(vault)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	if _, err := s.call(request("importMessages", map[string]any{"messages": chat.Messages})); err != nil {
		return "", err
	}
	return s.call(request("getContext", map[string]any{}))
}
