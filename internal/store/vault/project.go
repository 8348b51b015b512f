package vault

import "mycelium/internal/memory"

// ProjectMessages returns the n latest messages of the conversations held in or under a folder, newest first.
func (r *Reader) ProjectMessages(folder string, n int) (messages []Handle) {
	const latest = "conversation = ? AND num NOT IN postdated ORDER BY position DESC, num DESC"
	for c := range r.Conversations(ConversationFilter{Project: folder}) {
		messages = append(messages, take(n-len(messages), r.each(memory.KindMessage, latest, c.Num))...)
		if len(messages) >= n {
			break
		}
	}
	return messages
}
