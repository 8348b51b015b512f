package service

import (
	"sync"

	"mycelium/internal/memory"
)

// maxSeen is how many of the latest reads and writes are sure to be remembered.
const maxSeen = 20_000

// seenRevisions remembers the revision of each document that each connection
// last read or wrote. The zero value is ready.
type seenRevisions struct {
	mu sync.Mutex
	// When recent is full it becomes older, and what was older is dropped.
	recent, older map[seenKey]int
}

type seenKey struct {
	connection any
	path       string
}

// of returns nil if the viewer's connection has not seen the document.
func (s *seenRevisions) of(viewer memory.Viewer, path string) *int {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, seen := range []map[seenKey]int{s.recent, s.older} {
		if revision, ok := seen[seenKey{viewer.Connection, path}]; ok {
			return &revision
		}
	}
	return nil
}

// note records that the viewer's connection has seen d, and returns how to take that back.
func (s *seenRevisions) note(viewer memory.Viewer, d memory.Document) (undo func()) {
	if viewer.Connection == nil {
		return func() {}
	}
	before := s.of(viewer, d.Path)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.recent == nil || len(s.recent) >= maxSeen {
		s.recent, s.older = map[seenKey]int{}, s.recent
	}
	s.recent[seenKey{viewer.Connection, d.Path}] = d.Revision
	return func() {
		if s.drop(viewer, d.Path); before != nil {
			s.note(viewer, memory.Document{Path: d.Path, Revision: *before})
		}
	}
}

func (s *seenRevisions) drop(viewer memory.Viewer, path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.recent, seenKey{viewer.Connection, path})
	delete(s.older, seenKey{viewer.Connection, path})
}
