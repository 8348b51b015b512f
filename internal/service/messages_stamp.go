package service

import (
	"cmp"
	"time"

	"mycelium/internal/memory"
)

// Stamped returns the message that [Service.Capture] would store at now. Its id and time are fixed, so it can be
// sent later, and more than once.
func (a *MessageArgs) Stamped(now time.Time) (memory.Message, error) {
	m, _, err := a.message("mcp", now)
	m.ID = cmp.Or(m.ID, memory.NewID())
	return m, cmp.Or(err, m.Check())
}

// Stamped is [MessageArgs.Stamped] for [Service.ImportMessages]. problems holds, for each message given, why it
// is skipped, or nil.
func (a *ImportArgs) Stamped(now time.Time) (messages []memory.Message, problems []error) {
	for i := range a.Messages {
		item := &a.Messages[i]
		m, dated, err := item.message("import", now)
		if m.ID == "" && dated {
			m.ID = m.DerivedID()
		} else if m.ID == "" {
			m.ID = memory.NewID()
		}
		m.Metadata = string(item.Metadata)
		messages, problems = append(messages, m), append(problems, cmp.Or(item.Problem, err, m.Check()))
	}
	return messages, problems
}
