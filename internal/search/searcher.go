package search

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
	"unicode"

	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/search/models"
	"mycelium/internal/store/vault"
)

// Mode says what a search ranks by. The zero value asks for the best that is at hand.
type Mode string

// The modes. Each adds to the one before.
const (
	Keyword Mode = "keyword"
	Hybrid  Mode = "hybrid" // words and meaning
	Best    Mode = "best"   // and the leaders read again by a cross-encoder
)

// Ranking says how a query's hits were ranked.
type Ranking struct {
	Mode Mode `json:"mode"`
	// Shortfall says why the mode is not the one that was wanted, if it is not.
	Shortfall string `json:"shortfall,omitempty"`
	// Waiting counts the items that are found by keyword alone until they are embedded.
	Waiting int `json:"waiting"`
}

// Ranking reports how the query has been ranked.
func (q *Query) Ranking() Ranking { return q.ranking }

// meaning is what the models make of a query.
type meaning struct {
	vector []float32
	voiced []float32 // of the query in its authors' voice, if that differs
	space  vault.Embedding
	// rerank scores passages as answers to the query. It is nil except in [Best].
	rerank func(passages []string) ([]float32, error)
}

func (m *meaning) vectorFor(kind memory.Kind) []float32 {
	if kind == memory.KindMessage && m.voiced != nil {
		return m.voiced
	}
	return m.vector
}

// How long an outside embedder has to answer a query.
const (
	defaultPatience = 2 * time.Second
	namedPatience   = 8 * time.Second // when the caller named the mode
)

// Searcher adds meaning to queries. It is safe for concurrent use.
type Searcher struct {
	Vault *vault.Vault
	// Models is nil when search by meaning is switched off.
	Models *models.Models

	// cold is set while a process that serves has yet to load the vectors. One
	// that only answers and exits is never cold: it waits for what it needs.
	cold    atomic.Bool
	serving atomic.Bool
}

// Warm makes queries that name no mode answer at once, with what is loaded. It
// returns the work of loading, which runs until ctx ends.
func (s *Searcher) Warm(ctx context.Context) (run func()) {
	s.cold.Store(true)
	s.serving.Store(true)
	return func() {
		ctx := vault.InBackground(ctx)
		// The first pause leaves start-up, and a first keyword search, the whole machine.
		for pause := 200 * time.Millisecond; s.Models != nil; pause = 2 * time.Second {
			select {
			case <-time.After(pause):
			case <-ctx.Done():
				return
			}
			var embedded bool
			_ = s.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) error { // a search would meet the same error
				if embedded = r.Embedding().Items > 0; embedded {
					r.LoadCodes()
				}
				return nil
			})
			if s.cold.Store(false); embedded {
				s.Models.Preload(ctx)
			}
		}
	}
}

// Prepare has the models read a query, so that [Find] ranks it in the mode asked
// for. If they cannot, it is ranked by keyword and [Query.Ranking] says why. Call
// it outside any transaction.
func (s *Searcher) Prepare(ctx context.Context, q *Query, mode Mode) {
	switch {
	case mode == Keyword:
	case s == nil || s.Models == nil:
		if mode != "" {
			q.ranking.Shortfall = "no embedding model is available while " + config.DisableEmbed + " is set"
		}
	default:
		defer s.Vault.Attend(ctx)()
		if err := s.prepare(ctx, q, mode); err != nil {
			q.ranking.Shortfall = reasonOf(err)
		}
	}
}

func reasonOf(err error) string {
	if known, ok := errors.AsType[*memory.Error](err); ok {
		return known.Message
	}
	return "a model failed"
}

func shortfall(reason string) error { return memory.Errorf(memory.Unavailable, "%s", reason) }

var (
	errSlow       = shortfall("the embedder at " + config.EmbedURL + " is too slow")
	errOtherSpace = shortfall("the vault's vectors are from another model; `mycelium enrich` replaces them")
)

func (s *Searcher) prepare(ctx context.Context, q *Query, mode Mode) error {
	m := new(meaning)
	var failures []vault.JobFailure
	voiced := q.subject
	err := s.Vault.Read(ctx, memory.Owner, func(r *vault.Reader) (err error) {
		if m.space, failures = r.Embedding(), r.JobFailures(); m.space.Items > 0 && q.related == nil {
			voiced, err = inOwnVoice(r, q.subject)
		}
		return err
	})
	wait := mode != "" || !s.serving.Load()
	switch {
	case err != nil:
		return err
	case m.space.Items == 0:
		for _, failure := range failures {
			if failure.Job == EmbeddingJob {
				return shortfall("nothing is embedded yet: " + failure.Reason)
			}
		}
		return shortfall("nothing is embedded yet (`mycelium enrich` does it now)")
	case !wait && s.cold.Load():
		return models.ErrLoading
	}
	if m.vector, err = s.embed(ctx, q.subject, m.space.Space, wait); err == nil && voiced != q.subject {
		m.voiced, err = s.embed(ctx, voiced, m.space.Space, wait)
	}
	if err != nil {
		return err
	}
	q.meaning, q.ranking.Mode, q.ranking.Waiting = m, Hybrid, m.space.Waiting
	if mode == Hybrid || q.related != nil {
		return nil
	}
	reranker, err := s.Models.Reranker(ctx, wait)
	if err != nil {
		if mode == "" && memory.CodeOf(err) == memory.NotFound {
			return nil
		}
		return err
	}
	q.ranking.Mode = Best
	m.rerank = func(passages []string) ([]float32, error) { return reranker.Rerank(ctx, q.subject, passages) }
	return nil
}

// EmbeddingJob is the name of the job that makes the vectors.
const EmbeddingJob = "embedding"

func (s *Searcher) embed(ctx context.Context, text string, space vault.Space, wait bool) ([]float32, error) {
	if s.Models.Outside() {
		patience := defaultPatience
		if wait {
			patience = namedPatience
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, patience, errSlow)
		defer cancel()
	}
	e, err := s.Models.Embedder(ctx, wait)
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, err
	case !e.Fills(space):
		return nil, errOtherSpace
	case e.English && !mostlyLatin(text):
		return nil, shortfall("the embedding model reads only English; " + config.EmbedModel +
			"=multilingual reads more")
	}
	vector, err := e.EmbedQuery(ctx, text)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if e.Outside && memory.CodeOf(err) == memory.Unavailable {
		s.Models.Rest(e, err)
	}
	if err == nil && vector == nil {
		err = shortfall("the embedder refused the text")
	}
	return vector, err
}

func mostlyLatin(text string) bool {
	lead := 0
	for _, r := range text {
		if unicode.Is(unicode.Latin, r) {
			lead++
		} else if unicode.IsLetter(r) {
			lead--
		}
	}
	return lead >= 0
}
