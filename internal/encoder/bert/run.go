package bert

import (
	"context"
	"errors"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"mycelium/internal/encoder/tokenizer"
)

// An Output is what a network makes of a sequence.
type Output int

// The outputs.
const (
	Mean  Output = iota // the mean of its tokens' vectors
	First               // its first token's vector
	Score               // one number, from a network that [Network.Scores]
)

// batchTokens is the size of batch that fills its panels and still fits in cache.
const batchTokens = 256

// Run returns the output for each sequence, using up to threads threads. A
// sequence's result does not depend on the others, or on the threads.
func (n *Network) Run(
	ctx context.Context, sequences []tokenizer.Sequence, output Output, threads int,
) ([][]float32, error) {
	if err := n.check(sequences); err != nil {
		return nil, err
	}
	results, batches := make([][]float32, len(sequences)), divide(sequences, threads)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(threads)
	for _, b := range batches {
		group.Go(func() error {
			p, ok := n.passes.Get().(*pass)
			if !ok {
				p = &pass{Network: n}
			}
			defer n.passes.Put(p)
			return p.run(ctx, results[b.start:b.end], sequences[b.start:b.end], output, max(1, threads/len(batches)))
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, result := range results {
		if slices.ContainsFunc(result, func(x float32) bool { return math.IsNaN(float64(x - x)) }) {
			return nil, errors.New("the weights give results that are not numbers")
		}
	}
	return results, nil
}

func (n *Network) check(sequences []tokenizer.Sequence) error {
	for _, s := range sequences {
		if len(s.IDs) == 0 || len(s.IDs) > n.MaxTokens() || slices.Min(s.IDs) < 0 ||
			int(slices.Max(s.IDs)) >= n.Vocabulary ||
			slices.Min(s.Segments) < 0 || int(slices.Max(s.Segments)) >= n.Segments {
			return errors.New("the tokenizer does not fit the weights")
		}
	}
	return nil
}

type span struct{ start, end int }

// divide cuts sequences into batches of about equal size, as many for each thread.
func divide(sequences []tokenizer.Sequence, threads int) (batches []span) {
	total := 0
	for _, s := range sequences {
		total += len(s.IDs)
	}
	count := min(ceil(total, batchTokens*threads)*threads, ceil(total, batchTokens/2))
	tokens, last := 0, -1
	for i, s := range sequences {
		if batch := (tokens + len(s.IDs)/2) / ceil(total, count); batch != last {
			batches, last = append(batches, span{start: i}), batch
		}
		batches[len(batches)-1].end = i + 1
		tokens += len(s.IDs)
	}
	return batches
}

func ceil(a, b int) int { return (a + b - 1) / b }
