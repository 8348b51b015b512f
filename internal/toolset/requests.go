package toolset

import (
	"mycelium/internal/memory"
	"mycelium/internal/tool"
)

// Bridge connects the tools to the muse bridge.
type Bridge struct{}

func (s *set) requestTools() []*tool.Tool { return nil }

// requestsSection is the briefing's count of waiting questions.
func (s *set) requestsSection() section { return section{} }

// forgetOutside deletes the bridge's files of an item that was forgotten, now or
// before. It returns a sentence for the reply if that failed.
func (s *set) forgetOutside(memory.Ref) string { return "" }
