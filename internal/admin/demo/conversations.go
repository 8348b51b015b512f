package demo

import (
	_ "embed"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"time"

	"mycelium/internal/memory"
)

// script holds the subjects. Each starts with "# title | weeks since its peak |
// weeks that it lasts | area of life", and goes on with questions and answers by
// turns. In those, {a|b} is a choice.
//
//go:embed subjects.txt
var script string

const historyDays = 420

var (
	choice  = regexp.MustCompile(`\{[^}]*\}`)
	sources = []string{"claude-ai", "claude-desktop", "chatgpt"}
)

type subject struct {
	title, area  string
	peak, spread float64
	turns        []string
	told         int // how often it has come up
}

func subjects() (all []*subject, err error) {
	for block := range strings.SplitSeq(strings.TrimSpace(strings.ReplaceAll(script, "\r", "")), "\n\n") {
		lines := strings.Split(block, "\n")
		title, season, _ := strings.Cut(strings.TrimPrefix(lines[0], "# "), " | ")
		s := &subject{title: title, turns: lines[1:]}
		if _, err := fmt.Sscanf(season, "%f | %f | %s", &s.peak, &s.spread, &s.area); err != nil {
			return nil, fmt.Errorf("the demo's subject %q: %w", title, err)
		}
		all = append(all, s)
	}
	return all, nil
}

// pick favours the subjects that are in season.
func pick(all []*subject, weeksAgo float64, random *rand.Rand) *subject {
	for {
		s := all[random.IntN(len(all))]
		if off := (weeksAgo - s.peak) / s.spread; random.Float64() < .03+math.Exp(-off*off) {
			return s
		}
	}
}

// tell returns the subject's turns in a new wording. Choices of equal length go
// together, so an answer fits its question.
func (s *subject) tell() (turns []string) {
	s.told++
	for _, turn := range s.turns {
		turns = append(turns, choice.ReplaceAllStringFunc(turn, func(options string) string {
			list := strings.Split(strings.Trim(options, "{}"), "|")
			return list[s.told%len(list)]
		}))
	}
	return turns
}

func conversations(now time.Time, random *rand.Rand) (messages []memory.Message, vectors [][]float32, err error) {
	directions := compass{random, map[string][]float64{}}
	all, err := subjects()
	for ago := historyDays; ago >= 0 && err == nil; ago-- {
		at := memory.AddDays(now, -ago).Add(time.Duration(7*60+random.IntN(300)) * time.Minute)
		sittings := random.IntN(4)
		if ago < 3 {
			sittings = 3
		}
		for sitting := range sittings {
			s, source := pick(all, float64(ago)/7, random), sources[random.IntN(len(sources))]
			at = at.Add(time.Duration(20+random.IntN(200)) * time.Minute)
			id, title := fmt.Sprintf("demo-%d-%d", ago, sitting), s.title
			if at.Add(time.Hour).After(now) {
				break
			}
			for i, text := range s.tell() {
				at = at.Add(time.Duration(30+random.IntN(120)) * time.Second)
				messages = append(messages, memory.Message{
					ID: fmt.Sprint(id, "-", i), Role: []string{memory.RoleUser, memory.RoleAssistant}[i%2],
					Source: source, Conversation: id, Title: title, Time: at, Content: text,
				})
				title = ""
				exchange := fmt.Sprint(s.title, i/2)
				vectors = append(vectors,
					directions.blend(s.area, s.title, exchange, fmt.Sprint(exchange, "/", s.told%3)))
			}
		}
	}
	return messages, vectors, err
}
