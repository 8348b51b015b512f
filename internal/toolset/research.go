package toolset

import "mycelium/internal/tool"

// Research says whether to offer the pair of tools that ChatGPT's deep research needs.
type Research struct{}

func (s *set) researchTools() []*tool.Tool { return nil }
