package vault

import (
	"slices"

	"mycelium/internal/credentials"
	"mycelium/internal/memory"
	"mycelium/internal/mindscape"
)

// MapWithdrawals changes whenever a message or a title is forgotten or marked
// sensitive. A drawing of messages read before such a change must not be saved.
func (r *Reader) MapWithdrawals() int { return r.int("SELECT withdrawals FROM map") }

// withdrawFromMap removes the words of messages, and of their conversations'
// titles, from the mindscape. nums must be in ascending order. If the messages
// are about to be destroyed, it removes them too.
func (w *Writer) withdrawFromMap(nums []uint32, destroyed bool) {
	w.withdraw(nums, w.conversationsOf(nums), destroyed)
}

// withdrawTitles removes from the mindscape the words of titles that are about to go.
func (w *Writer) withdrawTitles(conversations ...uint32) { w.withdraw(nil, conversations, false) }

// allMembers returns all that is on the map, whoever is writing.
func (w *Writer) allMembers() mindscape.Membership { return w.everything().MapMembers() }

// returnToMap follows the removal of a sensitive mark, after which messages may be counted and named again.
func (w *Writer) returnToMap(messages int) {
	if m := w.storedMap(); m != nil {
		m.Withdrawn += messages
		w.saveClusters(m, w.allMembers())
	}
}

func (w *Writer) withdraw(nums, conversations []uint32, destroyed bool) {
	w.exec("UPDATE map SET withdrawals = withdrawals + 1")
	members := w.allMembers()
	if len(members) == 0 {
		return
	}
	titles, titled := topicTitles{}, w.titlesByMessage(conversations)
	for _, conversation := range conversations {
		titles[conversation] = "" // so that it vouches for none of its own words
	}
	leaving, fedBy := map[int][]uint32{}, map[int][]string{} // each territory's withdrawn messages and titles
	for territory, list := range members {
		members[territory] = slices.DeleteFunc(list, func(m mindscape.Member) bool {
			if title, has := titled[m.Num]; has {
				fedBy[territory] = append(fedBy[territory], title)
			}
			_, found := slices.BinarySearch(nums, m.Num)
			if found {
				leaving[territory] = append(leaving[territory], m.Num)
			}
			return found
		})
	}
	if len(leaving)+len(fedBy) == 0 {
		return
	}
	m := w.storedMap()
	if m == nil {
		w.fail(errBadMap)
		return
	}
	for territory := range members {
		texts := slices.Compact(fedBy[territory])
		for _, num := range leaving[territory] {
			texts = append(texts, w.mapText(num).opening)
		}
		if len(texts) > 0 {
			m.Withdrawn += len(texts)
			for _, c := range m.Withdraw(texts, territory, members, w.namingTexts(m.Leading, titles)) {
				w.withdrawName(c, leaving[territory])
			}
		}
		if destroyed && len(leaving[territory]) > 0 {
			w.saveMembers(territory, members[territory])
		}
	}
	if destroyed {
		m.Recount(members)
		for _, num := range nums {
			w.exec("DELETE FROM topic_names WHERE message = ?", num)
		}
	} else {
		members = w.allMembers()
	}
	if m.Points == 0 {
		w.exec("DELETE FROM map_figures")
	}
	w.saveClusters(m, members)
}

// withdrawName ties a cluster's given name to the withdrawn messages that hold its
// words, so that it is hidden, forgotten or brought back with them.
func (w *Writer) withdrawName(c *mindscape.Cluster, nums []uint32) {
	for _, name := range w.storedNames() {
		if name.isOf(c) {
			w.tieName(name, nums)
		}
	}
}

// titlesByMessage gives each message of some conversations their title, if they have one.
func (r *Reader) titlesByMessage(conversations []uint32) map[uint32]string {
	titles := map[uint32]string{}
	for _, num := range conversations {
		h := Handle{memory.KindConversation, num}
		if title := credentials.Blank(r.conversationRow(h).Title); title != "" {
			for _, message := range r.messagesOf(h) {
				titles[message.Num] = title
			}
		}
	}
	return titles
}
