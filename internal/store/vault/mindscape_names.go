package vault

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"mycelium/internal/credentials"
	"mycelium/internal/memory"
	"mycelium/internal/mindscape"
	"mycelium/internal/mindscape/space"
)

// storedName is one naming of a topic.
type storedName struct {
	mindscape.GivenName
	named     time.Time
	sensitive int // of its anchors
}

// storedNames returns the owner's names, newest first.
func (r *Reader) storedNames() (names []storedName) {
	const query = `SELECT level, name, named, message, sensitive FROM topic_names CROSS JOIN messages ON num = message
		ORDER BY named DESC, level, name, message`
	for row := range r.rows(query) {
		level, name, named := mindscape.Level(row.text()), row.text(), row.time(time.UTC)
		last := len(names) - 1
		if last < 0 || names[last].Level != level || names[last].Name != name || !names[last].named.Equal(named) {
			names = append(names, storedName{GivenName: mindscape.GivenName{Level: level, Name: name}, named: named})
			last++
		}
		if names[last].Anchors = append(names[last].Anchors, row.num()); row.bool() {
			names[last].sensitive++
		}
	}
	return names
}

// shownNames leaves out a name while most of its anchors are sensitive, as it tells what they are about.
func (r *Reader) shownNames() (names []mindscape.GivenName) {
	for _, name := range r.storedNames() {
		if 2*name.sensitive <= len(name.Anchors) {
			name.Name = credentials.Mask(name.Name)
			names = append(names, name.GivenName)
		}
	}
	return names
}

const insertTopicName = `INSERT INTO topic_names (message, level, name, named) VALUES (?, ?, ?, ?)
	ON CONFLICT DO UPDATE SET name = excluded.name, named = excluded.named`

// NameTopic gives a cluster of the mindscape a name. An empty name brings back the one that was found.
func (w *Writer) NameTopic(level mindscape.Level, id int, name string) (*mindscape.Cluster, error) {
	m, members := w.storedMap(), w.allMembers()
	if m == nil || m.Cluster(level, id) == nil {
		return nil, cmp.Or(w.err, memory.Errorf(memory.NotFound,
			"that topic is no longer on the map, which has been drawn again; look for it on the new one"))
	}
	c := m.Cluster(level, id)
	var nums []uint32
	for _, member := range m.MembersOf(c, members) {
		nums = append(nums, member.Num)
	}
	anchors := w.steadiest(slices.Clone(nums), m.Leading)
	if len(anchors) == 0 && name != "" {
		return nil, memory.Errorf(memory.Invalid,
			"every message of this topic is sensitive, and assistants would see its name, so it cannot have one")
	}
	// An earlier name that lies mostly here goes too, or it would surface when this one is removed.
	slices.Sort(nums)
	for _, old := range w.storedNames() {
		here := len(slices.DeleteFunc(slices.Clone(old.Anchors), func(num uint32) bool {
			_, inside := slices.BinarySearch(nums, num)
			return !inside
		}))
		if old.Level == level && (here > 0 && old.isOf(c) || 2*here >= len(old.Anchors)) {
			w.tieName(old, nil)
		}
	}
	if name != "" {
		w.tieName(storedName{GivenName: mindscape.GivenName{Level: level, Name: name}, named: w.Now}, anchors)
	}
	w.saveClusters(m, members)
	return c, w.err
}

func (n storedName) isOf(c *mindscape.Cluster) bool {
	return n.Level == c.Level && credentials.Mask(n.Name) == c.GivenName
}

// tieName replaces the anchors of a name by some of nums. With none, the name is gone.
func (w *Writer) tieName(name storedName, nums []uint32) {
	level := string(name.Level)
	w.exec("DELETE FROM topic_names WHERE (level, name, named) = (?, ?, ?)", level, name.Name, name.named)
	for _, num := range space.Thin(nums, mindscape.MostAnchors) {
		w.exec(insertTopicName, num, level, name.Name, name.named)
	}
}

// steadiest returns the messages that are not sensitive and, if there are any,
// only the leading ones: those are placed first when a map is drawn anew.
func (r *Reader) steadiest(nums []uint32, leading mindscape.Role) []uint32 {
	sensitive := r.sensitiveMessages()
	nums = slices.DeleteFunc(nums, func(num uint32) bool { return sensitive[num] })
	nums = space.Thin(nums, 16*mindscape.MostAnchors)
	leaders := slices.DeleteFunc(slices.Clone(nums), func(num uint32) bool { return r.mapText(num).role > leading })
	if len(leaders) == 0 {
		return nums
	}
	return leaders
}

func topicNameSection() Section {
	return section("topic-names", func(r *Reader) iter.Seq[*memory.TopicName] {
		var records []*memory.TopicName
		for _, name := range r.storedNames() {
			record := &memory.TopicName{Level: string(name.Level), Name: name.Name, Named: name.named}
			for _, num := range name.Anchors {
				record.Messages = append(record.Messages, r.keyOf(Handle{memory.KindMessage, num}))
			}
			records = append(records, record)
		}
		return slices.Values(records)
	}, (*Reader).planTopicName)
}

// planTopicName ties a name to those of its messages that are here, and have no later name.
func (r *Reader) planTopicName(t *memory.TopicName) plan {
	const hasLater = "SELECT 1 FROM topic_names WHERE message = ? AND level = ? AND named >= ?"
	var anchors []uint32
	outcome := Forgotten
	for _, id := range t.Messages {
		if h, exists := r.stored(memory.KindMessage, id); exists {
			if outcome = Duplicate; r.int(hasLater, h.Num, t.Level, t.Named) == 0 {
				anchors = append(anchors, h.Num)
			}
		}
	}
	if len(anchors) == 0 {
		return plan{outcome: outcome}
	}
	return plan{Added, step(func(w *Writer) {
		for _, num := range anchors {
			w.exec(insertTopicName, num, t.Level, t.Name, t.Named)
		}
		if m := w.storedMap(); m != nil {
			w.saveClusters(m, w.allMembers())
		}
	})}
}
