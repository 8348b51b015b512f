package words

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"mycelium/internal/mindscape/space"
)

const (
	dimensions = 128
	// The axes are fitted on so many messages, and so many of their commonest stems.
	fittedTexts = 20_000
	fittedStems = 12_000
	axisRounds  = 4
)

// weighted is a stem's TF-IDF weight in one text.
type weighted struct {
	column int32
	weight float32
}

// weigher turns texts into sparse TF-IDF rows.
type weigher struct {
	columns  []int32 // of each word of the corpus, or −1
	rarities []float64
}

func (c *Corpus) weigher(texts []Text) weigher {
	holders, seen := map[string]int{}, map[string]bool{}
	for _, text := range texts {
		clear(seen)
		for _, t := range text {
			if stem := c.words[t.word()].stem; !seen[stem] && !c.addressed(t.word()) {
				seen[stem] = true
				holders[stem]++
			}
		}
	}
	maps.DeleteFunc(holders, func(_ string, n int) bool { return n < LeastMessages })
	stems := slices.SortedFunc(maps.Keys(holders), func(a, b string) int {
		return cmp.Or(holders[b]-holders[a], strings.Compare(a, b))
	})
	w, columns := weigher{columns: make([]int32, len(c.words))}, map[string]int32{}
	for i, stem := range stems[:min(len(stems), fittedStems)] {
		columns[stem] = int32(i + 1)
		w.rarities = append(w.rarities, 1+math.Log(float64(len(texts))/float64(holders[stem])))
	}
	for place, word := range c.words {
		w.columns[place] = columns[word.stem] - 1
	}
	return w
}

// row returns a text's weights, at unit length.
func (w *weigher) row(text Text) []weighted {
	var columns []int32
	for _, t := range text {
		if t.known() && w.columns[t.word()] >= 0 {
			columns = append(columns, w.columns[t.word()])
		}
	}
	slices.Sort(columns)
	var row []weighted
	var squares float64
	for from, to := 0, 0; from < len(columns); from = to {
		for to < len(columns) && columns[to] == columns[from] {
			to++
		}
		weight := (1 + math.Log(float64(to-from))) * w.rarities[columns[from]]
		row, squares = append(row, weighted{columns[from], float32(weight)}), squares+weight*weight
	}
	for i := range row {
		row[i].weight /= float32(math.Sqrt(squares))
	}
	return row
}

func project(row []weighted, axis space.Sum) (along float64) {
	for _, x := range row {
		along += float64(x.weight) * axis[x.column]
	}
	return along
}

// Projection turns texts into TF-IDF vectors, reduced to their leading 128 directions.
type Projection struct {
	weigher
	axes []space.Sum
}

// Projection finds the leading directions of texts.
func (c *Corpus) Projection(m space.Machine, texts []Text) (*Projection, error) {
	sample := space.Thin(texts, fittedTexts)
	w, rows := c.weigher(sample), make([][]weighted, len(sample))
	if len(w.rarities) == 0 {
		return &Projection{weigher: w}, nil
	}
	for i, text := range sample {
		rows[i] = w.row(text)
	}
	axes, err := m.Axes(min(dimensions, len(w.rarities)), len(w.rarities), axisRounds, func(out, in space.Sum) {
		for _, row := range rows {
			along := project(row, in)
			for _, x := range row {
				out[x.column] += along * float64(x.weight)
			}
		}
	})
	return &Projection{w, axes}, err
}

// Vector returns the zero value for a text that shares no word with the others.
func (p *Projection) Vector(text Text) space.Vector {
	row, reduced := p.row(text), make([]float32, len(p.axes))
	for k, axis := range p.axes {
		reduced[k] = float32(project(row, axis))
	}
	vector, _ := space.NewVector(reduced)
	return vector
}
