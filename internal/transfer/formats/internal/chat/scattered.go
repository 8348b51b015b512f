package chat

import (
	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// AddScattered stores a message of a conversation that is spread over several
// files, or mixed with others, and is ordered by time alone. The first such
// message of an import takes the title, and counts the conversation.
func AddScattered(out *importer.Output, place string, m memory.Message, title string) error {
	begun := importer.Shared(out, "scattered conversations", func() map[string]bool { return map[string]bool{} })
	if !begun[m.Conversation] {
		m.Title = words.ShortName(title)
	}
	stored, err := out.Message(place, m)
	if stored && !begun[m.Conversation] {
		begun[m.Conversation] = true
		out.Report.Conversations++
	}
	return err
}
