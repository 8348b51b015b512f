package mindscape

import (
	"slices"

	"mycelium/internal/mindscape/space"
	"mycelium/internal/mindscape/words"
)

const (
	// namedFrom is how many of a territory's messages its names are drawn from.
	namedFrom = 400
	// A theme or realm is small talk when under this share of it is anything else.
	leastTopical = 0.25
)

// name labels every cluster. One that inherited a title may keep it.
func (d *drawer) name() error {
	territories := d.tiers[Territory].clusters
	texts := map[*Cluster][]words.Text{}
	for _, m := range d.fitted {
		if m.territory >= 0 && !m.point.Sensitive && !m.point.Outside {
			c := territories[m.territory]
			texts[c] = append(texts[c], slices.Concat(m.words, m.title))
		}
	}
	var all []words.Text
	for _, c := range territories {
		texts[c] = space.Thin(texts[c], namedFrom)
		all = append(all, texts[c]...)
	}
	namer := d.corpus.Namer(all)
	for _, level := range slices.Backward(Levels) {
		titles := map[string]bool{}
		for _, c := range d.Clusters[level] {
			if err := d.machine.Rest(); err != nil {
				return err
			}
			// Small talk gives terms to a theme or realm only if that holds nothing else.
			var topical, smallTalk []words.Text
			topicalSize := 0
			for _, t := range d.inside(c) {
				if t.SmallTalk {
					smallTalk = append(smallTalk, texts[t]...)
				} else {
					topical, topicalSize = append(topical, texts[t]...), topicalSize+t.Size
				}
			}
			if topicalSize == 0 {
				topical = smallTalk
			}
			if c.Label = namer.Label(topical, c.Title); level != Territory {
				c.SmallTalk = float64(topicalSize) < leastTopical*float64(c.Size)
			}
			c.Distinguish(titles)
		}
	}
	d.sortClusters()
	return nil
}
