package search

import (
	"iter"
)

// An exchange is a person's turn with what an assistant answered. It takes one
// place in a list, and each half is scored with the other. A message that the
// reader may not see is in no exchange, so it lends neither its score nor its words.
const (
	// longestExchange is how far an answer may be from its turn. An agent can write
	// hundreds of messages for one request, and all those must not share one place.
	longestExchange = 8
	// partnerShare is what a half gains of the other's score. It is under 1 so that the better half is shown.
	partnerShare = 0.9
)

// opener returns the person's turn that an item answers, or else the item itself.
func (f *finder) opener(num uint32) uint32 {
	if !f.scores.IsAssistant(num) {
		return num
	}
	answer := f.scores.Item(num)
	for at, steps := f.scores.Before(num), 0; at != 0 && steps < longestExchange; at = f.scores.Before(at) {
		if steps++; f.scores.IsAssistant(at) {
			continue
		}
		turn := f.scores.Item(at)
		if turn.Superseded && !answer.Superseded { // the turn that replaced it is further back
			continue
		}
		if turn.Superseded == answer.Superseded && f.visible(turn) && f.visible(answer) {
			return at
		}
		break
	}
	return num
}

// partners yields the turn that an answer is to, or the answers to a turn.
func (f *finder) partners(num uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		if f.scores.IsAssistant(num) {
			if opener := f.opener(num); opener != num {
				yield(opener)
			}
			return
		}
		for at, steps := f.scores.After(num), 0; at != 0 && steps < longestExchange; at = f.scores.After(at) {
			if steps++; f.scores.IsAssistant(at) {
				if f.opener(at) == num && !yield(at) {
					return
				}
			} else if !f.scores.Item(at).Superseded {
				return
			}
		}
	}
}

// bestPartner returns the partner with the most of the query's words, or 0 if there is none.
func (f *finder) bestPartner(num uint32) (best uint32) {
	for partner := range f.partners(num) {
		if best == 0 || f.own(partner) > f.own(best) {
			best = partner
		}
	}
	return best
}
