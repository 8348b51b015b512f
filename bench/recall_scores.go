package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// score counts questions by how much of their evidence was in the first ten hits.
type score struct {
	questions, any, all int
	found               float64 // the sum of each question's share
	reciprocalRanks     float64 // the sum of one over the place of each question's first evidence
}

func (s *score) add(evidence, hits []string) {
	found := 0
	for i, id := range hits[:min(10, len(hits))] {
		if slices.Contains(evidence, id) {
			if found++; found == 1 {
				s.any, s.reciprocalRanks = s.any+1, s.reciprocalRanks+1/float64(i+1)
			}
		}
	}
	s.questions++
	if s.found += float64(found) / float64(len(evidence)); found >= len(evidence) {
		s.all++
	}
}

func (s *score) percent(n float64) float64 { return 100 * n / float64(s.questions) }

func (s *score) print(label string) {
	fmt.Printf("%-20s %9d %7.1f %7.1f\n", label, s.questions, s.percent(float64(s.any)), s.percent(float64(s.all)))
}

// share counts how often something was so.
type share struct{ so, of int }

func (s *share) add(so bool) {
	if s.of++; so {
		s.so++
	}
}

// contender is the results of one way to search, on one file of chats.
type contender struct {
	name       string
	all        score
	categories map[string]*score
	// halves are the first, third and so on of the chats, which weights are chosen on, and the rest.
	halves  [2]score
	quoted  score
	seconds []float64
	// How often a query was told "No strong match", and relatedTo had nothing to say.
	weakAnswerable, weakUnrelated, silentOwn, silentUnrelated share
}

func (c *contender) add(half int, category any, evidence, hits []string) {
	name := fmt.Sprint(category)
	c.categories[name] = cmp.Or(c.categories[name], new(score))
	c.categories[name].add(evidence, hits)
	c.halves[half].add(evidence, hits)
	c.all.add(evidence, hits)
}

// printContenders prints a column for each, and leaves out the rows that nothing was measured for.
func printContenders(title string, contenders []*contender) {
	fmt.Printf("\n%-44s %5s", title, "n")
	for _, c := range contenders {
		fmt.Printf(" %8s", c.name)
	}
	row := func(label string, figure func(*contender) (value float64, n int)) {
		var cells string
		most := 0
		for _, c := range contenders {
			if value, n := figure(c); n > 0 {
				cells, most = cells+fmt.Sprintf(" %8.1f", value), max(most, n)
			} else {
				cells += fmt.Sprintf(" %8s", "-")
			}
		}
		if most > 0 {
			fmt.Printf("\n%-44s %5d%s", label, most, cells)
		}
	}
	scored := func(label string, of func(*contender) (*score, float64)) {
		row(label, func(c *contender) (float64, int) {
			s, sum := of(c)
			return s.percent(sum), s.questions
		})
	}
	shared := func(label string, of func(*contender) share) {
		row(label, func(c *contender) (float64, int) { return 100 * float64(of(c).so) / float64(of(c).of), of(c).of })
	}
	scored("hit@10", func(c *contender) (*score, float64) { return &c.all, float64(c.all.any) })
	for i, name := range []string{"  in chats 1, 3, 5 and so on", "  in chats 2, 4, 6 and so on"} {
		scored(name, func(c *contender) (*score, float64) { return &c.halves[i], float64(c.halves[i].any) })
	}
	for _, name := range slices.Sorted(maps.Keys(contenders[0].categories)) {
		scored("  "+name, func(c *contender) (*score, float64) {
			return c.categories[name], float64(c.categories[name].any)
		})
	}
	scored("recall@10", func(c *contender) (*score, float64) { return &c.all, c.all.found })
	scored("all@10", func(c *contender) (*score, float64) { return &c.all, float64(c.all.all) })
	scored("mean reciprocal rank, x100", func(c *contender) (*score, float64) { return &c.all, c.all.reciprocalRanks })
	scored("quoted answers found", func(c *contender) (*score, float64) { return &c.quoted, float64(c.quoted.any) })
	shared("no strong match: answerable questions", func(c *contender) share { return c.weakAnswerable })
	shared("no strong match: unrelated questions", func(c *contender) share { return c.weakUnrelated })
	shared("relatedTo silent: the chat's own turns", func(c *contender) share { return c.silentOwn })
	shared("relatedTo silent: unrelated turns", func(c *contender) share { return c.silentUnrelated })
	row("p50, ms", func(c *contender) (float64, int) {
		if c.seconds == nil {
			return 0, 0
		}
		return percentile(c.seconds, 50), len(c.seconds)
	})
	fmt.Println()
}
