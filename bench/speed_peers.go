package main

import (
	"errors"
	"fmt"
	"time"
)

// Peers are slow, so they answer fewer questions and start fewer times.
const (
	peerQuestionStep = 5
	peerStartCount   = 3
	peerCaptures     = 11
)

// rivalry measures the peers at each size that they can manage.
type rivalry struct {
	installed string
	patience  time.Duration
	rates     map[string]float64 // of each peer's latest import
}

func (v *rivalry) race(r *race) error {
	if v.installed == "" {
		return nil
	}
	if v.rates == nil {
		v.rates = map[string]float64{}
	}
	for _, p := range peers {
		if rate, tried := v.rates[p.name]; tried && float64(r.size)/rate > v.patience.Seconds() {
			continue
		}
		store, err := r.newPeerStore(p, v.installed)
		if err == nil {
			err = v.measure(r, store)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return nil
}

func (v *rivalry) measure(r *race, store *peerStore) error {
	history := newCorpus()
	err := serving(store.start, func(s server) error {
		if _, err := s.call(store.modes[len(store.modes)-1].search("warm up")); err != nil { // loads its model
			return err
		}
		var seconds float64
		for store.stored < r.size && seconds < v.patience.Seconds() {
			took, err := store.add(s, history.take(min(store.batch, r.size-store.stored)))
			if seconds += took; err != nil {
				return err
			}
		}
		v.rates[store.name] = float64(store.stored) / seconds
		if store.stored < r.size {
			r.add(importRate, fmt.Sprint(store.name, ", stopped at ", store.stored), v.rates[store.name])
			return errTooSlow
		}
		r.add(importRate, store.name, v.rates[store.name])
		return nil
	})
	if errors.Is(err, errTooSlow) {
		return nil
	}
	if err == nil {
		r.add(diskSize, store.name, diskMegabytes(store.home))
		err = r.timeStarts(store.name+" "+store.modes[0].name, peerStartCount, store.start, store.modes[0].search)
	}
	if err != nil {
		return err
	}
	return serving(store.start, func(s server) error {
		for _, mode := range store.modes {
			var result searches
			for i := 0; i < len(r.questions); i += peerQuestionStep {
				reply, took, err := s.timed(mode.search(r.questions[i].text))
				if err != nil {
					return err
				}
				result.add(r.questions[i], took, store.hitsIn(reply))
			}
			r.addSearches(store.name+" "+mode.name, result)
		}
		r.add(searchPeak, store.name, s.megabytes("VmHWM"))
		seconds := make([]float64, peerCaptures)
		for i := range seconds {
			if seconds[i], err = store.add(s, history.take(1)); err != nil {
				return err
			}
		}
		r.add(captureTime, store.name, percentile(seconds, 50))
		return nil
	})
}

var errTooSlow = errors.New("the import outlasted the benchmark's patience")
