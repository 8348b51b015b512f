package sink

// A WhatsApp chat and a table of messages have no ids, so the ids that they are given
// change with a contact's name, a time zone or an order of dates. This file recognises
// them by what stays: a sample of their texts, at times that differ only by a zone.

import (
	"cmp"
	"slices"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/importer"
)

var orders = []importer.DateOrder{importer.DayFirst, importer.MonthFirst, importer.YearFirst}

// zones returns a zone for each offset from UTC that is in use.
func zones() (all []*time.Location) {
	minutes := []int{-570, -210, -150, 210, 270, 330, 345, 390, 525, 570, 630, 765, 825}
	for hour := -12; hour <= 14; hour++ {
		minutes = append(minutes, 60*hour)
	}
	for _, offset := range minutes {
		all = append(all, time.FixedZone("", 60*offset))
	}
	return all
}

// way is a [importer.Reading] without names.
type way struct {
	order importer.DateOrder
	shift time.Duration
}

func (w way) reading() importer.Reading { return importer.Reading{Order: w.order, Shift: w.shift} }

// hit is a stored message that has the text of a clue, at a time that some zone gives it.
type hit struct {
	clue  int
	order importer.DateOrder
	vault.StoredMessage
}

// recall is the search for one file.
type recall struct {
	vault *vault.Reader
	importer.Chat
	opts      importer.Options
	zones     []*time.Location
	forgotten func(key string) bool // nil if nothing is
	repeated  map[string]bool       // the texts that several clues have
}

// Recall implements [importer.Archive].
func (s *sink) Recall(chat importer.Chat) (past importer.Past, err error) {
	if len(chat.Clues) > 0 { // an earlier file of this import may hold the same chat
		if err := cmp.Or(s.flush(), s.wait()); err != nil {
			return past, err
		}
	}
	err = s.vault.Read(s.ctx, memory.Owner, func(r *vault.Reader) error {
		x := recall{r, chat, s.opts.Options, zones(), r.ForgottenMessages(), map[string]bool{}}
		for _, c := range chat.Clues {
			_, x.repeated[c.Content] = x.repeated[c.Content]
		}
		past = x.past()
		return nil
	})
	return past, err
}

// isOneChat reports whether the file is one conversation, in which names may have changed.
func (x *recall) isOneChat() bool { return x.Source != "" }

func (x *recall) past() (past importer.Past) {
	best := 0
	for conversation, hits := range x.hits() {
		if candidate, score := x.judge(conversation, hits); score > best ||
			score == best && score > 0 && candidate.Conversation < past.Conversation {
			past, best = candidate, score
		}
	}
	if best == 0 && x.isOneChat() {
		if stored, found := x.vault.ChatOf(x.Conversation, x.Source, x.Title); found {
			past = x.remembered([]vault.Handle{stored.Latest})
			past.Conversation, past.Compare = stored.ID, true
		}
	}
	if x.forgotten != nil {
		past.Compare = true
		x.findForgotten(&past, best > 0)
	}
	if undone := x.vault.UndoneMessages(); undone != nil {
		x.findUndone(&past, undone)
	}
	return past
}

// timesOf returns the times that a clue has in any zone.
func (x *recall) timesOf(c importer.Clue, order importer.DateOrder) (times []time.Time) {
	for _, zone := range x.zones {
		if at := c.Time(order, zone); !at.IsZero() && !slices.ContainsFunc(times, at.Equal) {
			times = append(times, at)
		}
	}
	return times
}

// hits groups the hits by conversation, if the file is one.
func (x *recall) hits() map[string][]hit {
	groups, sources := map[string][]hit{}, x.vault.SourceCounts()
	for i, c := range x.Clues {
		if sources[c.Source] == 0 {
			continue
		}
		found := map[time.Time][]vault.StoredMessage{} // several orders often give one time
		for _, order := range orders {
			day := c.Time(order, time.UTC)
			if _, asked := found[day]; !asked {
				found[day] = x.vault.MessagesSaying(c.Source, c.Content, x.timesOf(c, order))
			}
			for _, m := range found[day] {
				if x.isOneChat() {
					groups[m.Conversation] = append(groups[m.Conversation], hit{i, order, m})
				} else if m.Conversation == c.Conversation && m.Author == c.Author {
					groups[""] = append(groups[""], hit{i, order, m})
				}
			}
		}
	}
	return groups
}

// remembered returns the flags that some stored messages were last imported with.
func (x *recall) remembered(messages []vault.Handle) (past importer.Past) {
	flags := x.vault.FlagsOf(messages)
	if flags.Zone != "" && x.opts.Zone == nil {
		past.Zone, _ = time.LoadLocation(flags.Zone) // one that this system lacks is as good as none
	}
	past.Order = importer.DateOrder(flags.DateOrder)
	return past
}

func (x *recall) zoneOf(past *importer.Past) *time.Location {
	return cmp.Or(past.Zone, x.opts.Zone, x.vault.Now.Location())
}

// judge says how the file was read if hits are its own messages, and scores the evidence
// that they are. The score is 0 if that is too weak.
func (x *recall) judge(conversation string, hits []hit) (past importer.Past, score int) {
	var handles []vault.Handle
	for _, h := range hits {
		handles = append(handles, h.Handle)
	}
	past = x.remembered(handles)
	past.Conversation, past.Compare = conversation, true
	matched := x.fit(&past, hits)
	if len(matched) == 0 {
		return past, 0
	}
	stored, _ := x.vault.ChatOf(conversation, "", "")
	x.findNamings(&past, matched, stored.Title)
	zone, main := x.zoneOf(&past), past.Stored[0]
	var evidence []int
	for i, c := range x.Clues {
		if _, found := matched[i]; found || x.wasForgotten(c, &past) {
			evidence = append(evidence, i)
		}
	}
	if score = len(evidence); x.isOneChat() && conversation == x.Conversation {
		score += len(x.Clues)
	} else if x.isOneChat() && !x.isSameChat(stored, evidence, main, zone) ||
		!x.isOneChat() && main.Shift != 0 && !x.isSameTable(evidence) {
		return past, 0
	}
	if x.opts.DateOrder != "" && x.opts.Zone == nil && past.Zone == nil && main.Shift != 0 {
		x.keepClock(&past, matched)
	}
	return past, score
}

// fit finds the readings that explain the hits, and returns the stored message of each clue that they explain.
func (x *recall) fit(past *importer.Past, hits []hit) map[int]hit {
	matched, zone := map[int]hit{}, x.zoneOf(past)
	for {
		votes, ways := map[way]map[int]hit{}, []way(nil)
		for _, h := range hits {
			w := way{h.order, h.Time.Sub(x.Clues[h.clue].Time(h.order, zone))}
			if _, done := matched[h.clue]; done {
				continue
			} else if votes[w] == nil {
				votes[w], ways = map[int]hit{}, append(ways, w)
			}
			votes[w][h.clue] = h
		}
		// A text that recurs may fit by chance, unless it is at the very time that it has now.
		support := func(w way) (n int) {
			for i := range votes[w] {
				if w.shift == 0 && (len(matched) == 0 || x.isOneChat()) || !x.repeated[x.Clues[i].Content] {
					n++
				}
			}
			return n
		}
		preferred := cmp.Or(past.Order, x.opts.DateOrder)
		slices.SortStableFunc(ways, func(a, b way) int {
			return cmp.Or(support(b)-support(a), cmp.Compare(a.shift.Abs(), b.shift.Abs()),
				one(b.order == preferred)-one(a.order == preferred))
		})
		if len(ways) == 0 || support(ways[0]) < min(2, 1+len(matched)) {
			return matched
		}
		best := ways[0]
		isRival := func(w way) bool { return w.order != best.order && support(w) == support(best) }
		if len(matched) == 0 && past.Order == "" && !slices.ContainsFunc(ways, isRival) {
			past.Order = best.order
		}
		past.Stored = append(past.Stored, best.reading())
		for i, h := range votes[best] {
			matched[i] = h
		}
	}
}

func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// keepClock is for a correction of dates alone, where the zone of the first import was not recorded.
// It reads the file at the offset that the stored times have.
func (x *recall) keepClock(past *importer.Past, matched map[int]hit) {
	main, before := past.Stored[0], x.zoneOf(past)
	for i, c := range x.Clues {
		if h, found := matched[i]; found && main.At(c, before).Equal(h.Time) {
			offset := int(c.Time(main.Order, time.UTC).Sub(h.Time).Seconds())
			past.Zone = time.FixedZone(h.Time.In(time.FixedZone("", offset)).Format("UTC-07:00"), offset)
			break
		}
	}
	var hits []hit
	for _, h := range matched {
		hits = append(hits, h)
	}
	past.Stored, past.Named = nil, nil
	x.findNamings(past, x.fit(past, hits), "")
}

func (x *recall) authorsOf(clues []int) int {
	authors := map[string]bool{}
	for _, i := range clues {
		authors[x.Clues[i].Author] = true
	}
	return len(authors)
}

// isSameChat tells a renamed chat from another one that got the same words at the same time.
func (x *recall) isSameChat(stored vault.StoredChat, evidence []int, r importer.Reading, zone *time.Location) bool {
	// Words that one person sent to many are alike, but the answers are not.
	if x.authorsOf(evidence) < 2 && (stored.Authors > 1 || len(evidence) < min(2, len(x.Clues))) {
		return false
	}
	// Where the two overlap, most of the file must be stored, and most of what is stored be in the file.
	overlapping, opening := 0, 0
	for i, c := range x.Clues {
		if at := r.At(c, zone); !at.Before(stored.First) && !at.After(stored.Last) {
			overlapping++
		}
		opening += one(i < x.Opening && slices.Contains(evidence, i))
	}
	within := 0
	if x.Opening > 0 {
		within = x.vault.MessagesWithin(stored.ID, r.At(x.Clues[0], zone), r.At(x.Clues[x.Opening-1], zone))
	}
	return 2*len(evidence) > overlapping && within <= 2*opening
}

// isSameTable reports whether enough of a table's rows were met in another zone.
func (x *recall) isSameTable(evidence []int) bool {
	if len(evidence) == 1 {
		return len(x.Clues) == 1 && (x.opts.Zone != nil || x.opts.DateOrder != "")
	}
	return len(evidence) > 0 && 2*len(evidence) > evidence[len(evidence)-1]-evidence[0]+1
}
