package chat

import (
	"fmt"
	"strconv"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Vaults know a repeated or forgotten message by its id, so nothing that this
// file computes may ever change.

// StableID returns the export's id for c or, failing that, one made from its
// start, which stays the same when it is renamed or continued.
func (c *Conversation) StableID() string {
	if !words.IsBlank(c.ID) {
		return UsableID(c.ID)
	}
	fields := []string{strconv.FormatInt(c.Created.UnixMilli(), 10)}
	for _, t := range c.liveFirst() {
		if t.HasRecords() {
			fields = append(fields, t.Key, t.Fingerprint())
			break
		}
	}
	return "derived-" + importer.Digest(16, fields...)
}

// UsableID returns id, or a stand-in if it cannot be stored.
func UsableID(id string) string {
	if memory.CheckName("id", id) == nil {
		return id
	}
	return "derived-" + importer.Digest(16, id)
}

// Fingerprint stands in for the id of a turn that has none.
func (t *Turn) Fingerprint() string {
	fields := []string{t.Role, strconv.FormatInt(t.Time.UnixMilli(), 10), t.Text}
	for _, a := range t.Attachments {
		fields = append(fields, a.Text)
	}
	return importer.Digest(16, fields...)
}

// idMaker gives the messages of one conversation their ids. These share a
// prefix, which keeps them together in an index.
type idMaker struct {
	prefix string
	uses   map[string]int   // by key
	owners map[string]*Turn // by id
}

func newIDMaker(source, conversation string) *idMaker {
	return &idMaker{source + "-" + importer.Digest(10, conversation), map[string]int{}, map[string]*Turn{}}
}

// next returns t's id, or false if t only repeats an earlier turn.
func (n *idMaker) next(t *Turn) (string, bool) {
	key := t.Key
	if key == "" {
		key = t.Fingerprint()
	}
	id := n.prefix + importer.Digest(8, key)
	if first := n.owners[id]; first != nil && t.Key != "" && first.Key == t.Key && first.same(t) {
		return "", false
	}
	for n.owners[id] != nil {
		n.uses[key]++
		id = n.prefix + importer.Digest(8, key, strconv.Itoa(n.uses[key]))
	}
	n.owners[id] = t
	return id, true
}

// maxFileName leaves room in a path for its folders and a number.
const maxFileName = 150

// FileName makes name fit to be the last segment of a path, and unlike the
// names counted in taken.
func FileName(name string, taken map[string]int) string {
	runes := []rune(name)
	runes = runes[:min(len(runes), maxFileName)]
	for i, r := range runes {
		if r == '/' || r == '\\' || memory.IsControl(r) {
			runes[i] = '_'
		}
	}
	base := strings.TrimSpace(string(runes))
	if strings.Trim(base, ".") == "" {
		base = "attachment"
	}
	name = base
	for taken[name] > 0 {
		taken[base]++
		name = fmt.Sprintf("%s (%d)", base, taken[base])
	}
	taken[name] = 1
	return name
}
