package bert

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"mycelium/internal/encoder/kernel"
	"mycelium/internal/encoder/tokenizer"
)

const lanes = kernel.Lanes

// A pass takes one batch through the network. The batch's tokens lie end to
// end across panels, with no padding between sequences.
type pass struct {
	*Network
	team    *team
	sampled int // the tokens of a sample, during [Network.Round]

	tokens  []span // each sequence's tokens
	queries []span // those still being computed: in the end, perhaps only its first
	panels  []*panel
	live    int // panels that hold queries

	keys, values []float32 // a row for each feature, a column for each token
	stride       int
	scratch      [][]float32 // for each member of the team
}

// A panel is the state of 16 tokens.
type panel struct {
	state, mixed, inner activation
	spare               []float32 // the queries, and later what is to be added to state
	pending             atomic.Int64
}

// An activation is the input of a matrix, with its bytes if those are needed.
type activation struct {
	floats []float32
	bytes  kernel.Panel8
}

func (p *pass) run(
	ctx context.Context, results [][]float32, batch []tokenizer.Sequence, output Output, threads int,
) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p.team = newTeam(threads)
	defer p.team.dismiss()
	p.arrange(batch)
	if err := p.embed(batch); err != nil {
		return err
	}
	for i, l := range p.layers {
		if err := ctx.Err(); err != nil {
			return err
		}
		p.layer(l, output != Mean && i == len(p.layers)-1)
	}
	if output == Score {
		p.team.run(p.live, func(_, i int) { p.score(p.panels[i]) })
	}
	if p.team.faulted.Load() {
		return ErrChanged
	}
	for i, s := range p.queries {
		if output == Score {
			results[i] = []float32{p.panels[i/lanes].spare[i%lanes]}
		} else {
			results[i] = p.mean(s)
		}
	}
	return nil
}

// arrange places the sequences, and makes room for them.
func (p *pass) arrange(batch []tokenizer.Sequence) {
	total := 0
	p.tokens = p.tokens[:0]
	for _, s := range batch {
		p.tokens = append(p.tokens, span{total, total + len(s.IDs)})
		total += len(s.IDs)
	}
	p.queries, p.live = p.tokens, ceil(total, lanes)
	for len(p.panels) < p.live {
		rows := func(n int) []float32 { return make([]float32, n*lanes) }
		p.panels = append(p.panels, &panel{
			state: activation{floats: rows(p.Hidden)}, mixed: activation{floats: rows(p.Hidden)},
			inner: activation{floats: rows(p.Inner)}, spare: rows(p.Hidden),
		})
	}
	p.stride = (p.live | 1) * lanes // an odd number of cache lines spreads rows over the cache
	p.keys, p.values = resize(p.keys, p.Hidden*p.stride), resize(p.values, p.Hidden*p.stride)
	p.scratch = resize(p.scratch, p.team.size)
	for i, s := range p.scratch {
		p.scratch[i] = resize(s, (total+p.Hidden)*lanes)
	}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// embed looks up each token, its position and its segment.
func (p *pass) embed(batch []tokenizer.Sequence) error {
	clear(p.panels[p.live-1].state.floats)
	word, positions := p.scratch[0][:p.Hidden], p.keys
	longest := slices.MaxFunc(batch, func(a, b tokenizer.Sequence) int { return len(a.IDs) - len(b.IDs) })
	if err := p.positions.Read(positions[:len(longest.IDs)*p.Hidden], p.firstPosition()*p.Hidden); err != nil {
		return err
	}
	for i, s := range batch {
		for j, id := range s.IDs {
			if err := p.words.Read(word, int(id)*p.Hidden); err != nil {
				return err
			}
			token := p.tokens[i].start + j
			at, position, segment := p.panels[token/lanes], positions[j*p.Hidden:],
				p.segments[int(s.Segments[j])*p.Hidden:]
			for f, x := range word {
				at.state.floats[f*lanes+token%lanes] = x + segment[f] + position[f]
			}
		}
	}
	p.team.run(p.live, func(_, i int) {
		clear(p.panels[i].spare)
		p.addNorm(p.panels[i], p.inputNorm)
	})
	return nil
}

// keepFirsts drops all but the first token of each sequence.
func (p *pass) keepFirsts(reader *linear) {
	p.queries, p.live = make([]span, len(p.tokens)), ceil(len(p.tokens), lanes)
	for i, s := range p.tokens {
		p.queries[i] = span{i, i + 1}
		to, from := p.panels[i/lanes].state.floats[i%lanes:], p.panels[s.start/lanes].state.floats[s.start%lanes:]
		for f := range p.Hidden {
			to[f*lanes] = from[f*lanes]
		}
	}
	for _, at := range p.panels[:p.live] {
		p.round(&at.state, reader)
	}
}

func (p *pass) mean(s span) []float32 {
	sum, share := make([]float32, p.Hidden), 1/float32(s.end-s.start)
	for token := s.start; token < s.end; token++ {
		state := p.panels[token/lanes].state.floats[token%lanes:]
		for f := range sum {
			sum[f] += state[f*lanes] * share
		}
	}
	return sum
}

// score leaves each lane's score in the first row of spare.
func (p *pass) score(at *panel) {
	pooled := at.mixed.floats
	p.kernels.Dense(pooled, lanes, p.pooler.floats, p.pooler.bias, at.state.floats)
	for i, x := range pooled {
		pooled[i] = float32(math.Tanh(float64(x)))
	}
	p.kernels.Dense(at.spare, lanes, p.scorer.floats, p.scorer.bias, pooled)
}
