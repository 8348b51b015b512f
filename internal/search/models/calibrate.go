package models

import (
	"context"
	"math"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/store/index/vectors"
	"mycelium/internal/store/vault"
)

// strangers are everyday texts, no two on one subject.
var strangers = strings.Split(`The train to the airport was cancelled, so we took a taxi.
How long should I roast a whole chicken?
This function returns nil when the file does not exist.
My sister is moving to Canada in the autumn.
Can you recommend a film for a rainy evening?
The invoice is due at the end of the month.
I have had a sore throat since Friday.
We painted the hallway pale green.
What caused the First World War?
The team lost on penalties after extra time.
I feel calmer when I write in my diary.
Please move our meeting to half past two.
Bees tell each other where flowers are by dancing.
Which lens is best for portraits?
The new law changes how votes are counted.
I bought a warm coat and a pair of boots.
Here are three ways to solve a quadratic equation.
Our choir is rehearsing for a concert.
Snow is forecast in the mountains this week.
I forgot the password to my email.
The toddler finally learned to use a spoon.
Is it too late to sow tomatoes?
She finished her doctorate in linguistics.
The museum has a room full of Egyptian pottery.
I joined a gym and go swimming on Wednesdays.
Our customers keep asking for a cheaper plan.
The cat hides under the bed during fireworks.
Do you think people have free will?
I beat the last level of that video game.
He apologised for forgetting my birthday.
Volcanic ash makes very fertile ground.
My passport expires soon and the form is confusing.`, "\n")

// sameVector is a similarity that no working model gives unrelated texts.
const sameVector = 0.999

// Calibrate describes the embedder's space. Models differ widely in where their
// vectors gather and in how alike unrelated texts seem, so both are measured, on
// fixed texts: nothing of the vault's outlives a forget in them.
func (e *Embedder) Calibrate(ctx context.Context, threads int) (vault.Space, error) {
	space := vault.Space{Model: e.ID, Centre: make([]float32, e.Dim), Witness: e.witness}
	documents, err := e.Embed(ctx, strangers, Document, threads)
	if err != nil {
		return space, err
	}
	queries, err := e.Embed(ctx, strangers, Query, threads)
	if err != nil {
		return space, err
	}
	if slices.ContainsFunc(slices.Concat(documents, queries), func(v []float32) bool { return v == nil }) {
		return space, memory.Errorf(memory.Unavailable,
			"the embedder refuses plain English sentences; check that its model makes embeddings")
	}
	var sum, squares, pairs float64
	for i, document := range documents {
		for d, x := range document {
			space.Centre[d] += x / float32(len(documents))
		}
		for j, query := range queries {
			if i != j {
				similarity := float64(vectors.Dot(query, document))
				sum, squares, pairs = sum+similarity, squares+similarity*similarity, pairs+1
			}
		}
	}
	space.Chance = sum / pairs
	if space.Chance > sameVector {
		return space, memory.Errorf(memory.Unavailable,
			"the embedder gives the same vector for every text; check that its model makes embeddings")
	}
	space.Spread = math.Sqrt(max(0, squares/pairs-space.Chance*space.Chance))
	return space, nil
}
