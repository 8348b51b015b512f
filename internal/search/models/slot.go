package models

import (
	"context"
	"sync"
	"time"

	"mycelium/internal/encoder"
	"mycelium/internal/memory"
)

// retryGap is how long a failure stands for callers who will not wait.
const retryGap = 30 * time.Second

// ErrLoading is the answer to a caller who will not wait for a model.
var ErrLoading = memory.Errorf(memory.Unavailable, "the models are still loading")

// slot loads a model once, in a goroutine of its own, however many ask for it.
type slot[T any] struct {
	// check, if set, says cheaply why there is nothing to load. Its answer never
	// stands, so a model that another process downloads is used at once.
	check func() error
	load  func() (*T, error)
	// files, if set, gives the files that a value runs from.
	files func(*T) *encoder.Model
	loads *sync.WaitGroup

	mu      sync.Mutex
	value   *T
	err     error // why there is no value
	failed  time.Time
	loading chan struct{} // nil unless a load is under way
}

// get returns the model, and starts to load it if need be.
func (s *slot[T]) get(ctx context.Context, wait bool) (*T, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.value != nil && s.files != nil && s.files(s.value).Stale() {
		stale := s.files(s.value)
		s.value, s.failed = nil, time.Time{}
		s.loads.Go(func() { _ = stale.Close() }) // it was only read
	}
	if s.value == nil && s.check != nil {
		if err := s.check(); err != nil {
			return nil, err
		}
	}
	if s.value == nil && s.loading == nil && (wait || time.Since(s.failed) >= retryGap) {
		done := make(chan struct{})
		s.loading = done
		s.loads.Go(func() {
			defer close(done)
			value, err := s.load()
			s.mu.Lock()
			defer s.mu.Unlock()
			s.value, s.err, s.failed, s.loading = value, err, time.Now(), nil
		})
	}
	if loading := s.loading; wait && loading != nil {
		s.mu.Unlock()
		select {
		case <-loading:
		case <-ctx.Done():
		}
		if s.mu.Lock(); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if s.value == nil && s.err == nil {
		return nil, ErrLoading
	}
	return s.value, s.err
}

// preload waits for a first load, and for no retry.
func (s *slot[T]) preload(ctx context.Context) { _, _ = s.get(ctx, s.failure() == nil) }

// failure returns why the last load failed, if it did.
func (s *slot[T]) failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// close frees the model. No load may be under way.
func (s *slot[T]) close() error {
	if s.value == nil || s.files == nil {
		return nil
	}
	return s.files(s.value).Close()
}

// drop gives up a model that has failed. With no err, the next caller loads anew.
func (s *slot[T]) drop(value *T, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.value != value {
		return
	}
	if s.value, s.err, s.failed = nil, err, (time.Time{}); err != nil {
		s.failed = time.Now()
	}
}
