package toolset

import (
	"fmt"
	"strings"

	"mycelium/internal/memory"
)

// leastPart is the least room in which a long message is begun.
const leastPart = 2000

// transcript returns one page of a conversation's messages, each whole and
// verbatim. A message that does not fit goes on in the next page.
func transcript(messages memory.Listing, page, room int) string {
	var b strings.Builder
	current, first := 1, 0
	for i := range messages.Count {
		m := messages.At(i)
		for rest, head := m.Text, "- "+headOf(m); rest != ""; {
			left := room - b.Len() - len(head) - len(" (continued)")
			if b.Len() > 0 && left < min(leastPart, len(rest)+4*longFence) {
				if current == page {
					return b.String() +
						fmt.Sprintf("\nShowing messages %d–%d of %d. For more, call again with page=%d.\n",
							first+1, i+min(1, len(m.Text)-len(rest)), messages.Count, page+1)
				}
				b.Reset()
				current, first = current+1, i
				continue
			}
			if len(rest) == len(m.Text) && len(rest) < left && !strings.ContainsFunc(rest, memory.IsControl) {
				b.WriteString(head + ": " + rest + "\n")
				break
			}
			part, text, _ := fencedPart(rest, 0, left) // no text ends before 0
			b.WriteString(head + when(len(rest) < len(m.Text), " (continued)") + ":\n" + text + "\n")
			rest = rest[len(part.Text):]
		}
	}
	if current < page {
		return fmt.Sprintf("There is no page %d; the last is page %d.\n", page, current)
	}
	return b.String() +
		when(page > 1, fmt.Sprintf("\nShowing messages %d–%d of %[2]d; that is all.\n", first+1, messages.Count))
}
