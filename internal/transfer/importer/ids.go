package importer

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strconv"
	"strings"

	"mycelium/internal/memory"
)

// Vaults tell a repeated or forgotten message by its id, so nothing that this
// file computes may ever change.

var lowerBase32 = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567")

// digest returns n characters of a hash of the fields.
func digest(n int, fields ...string) string {
	var joined []byte
	for _, f := range fields {
		joined = fmt.Appendf(joined, "%d:%s", len(f), f)
	}
	sum := sha256.Sum256(joined)
	return lowerBase32.EncodeToString(sum[:])[:n]
}

// stableID returns the export's id for c or, failing that, one made from what
// neither a rename nor more messages change.
func (c *conversation) stableID() string {
	if !isBlank(c.id) {
		return usableID(c.id)
	}
	fields := []string{strconv.FormatInt(c.created.UnixMilli(), 10)}
	for _, t := range c.turns {
		if t.hasRecords() {
			fields = append(fields, t.key, t.fingerprint())
			break
		}
	}
	return "derived-" + digest(16, fields...)
}

// usableID returns id, or a stand-in if it cannot be stored.
func usableID(id string) string {
	if memory.CheckName("id", id) == nil {
		return id
	}
	return "derived-" + digest(16, id)
}

func (t *turn) fingerprint() string {
	fields := []string{t.role, strconv.FormatInt(t.time.UnixMilli(), 10), t.text}
	for _, a := range t.attachments {
		fields = append(fields, a.text)
	}
	return digest(16, fields...)
}

// namer gives the messages of one conversation their ids. These share a
// prefix, which keeps them together in an index.
type namer struct {
	prefix string
	uses   map[string]int   // by key
	owners map[string]*turn // by id
}

func newNamer(source, conversation string) *namer {
	return &namer{source + "-" + digest(10, conversation), map[string]int{}, map[string]*turn{}}
}

// name returns t's id, or false if t only repeats an earlier turn.
func (n *namer) name(t *turn) (string, bool) {
	key := t.key
	if key == "" {
		key = t.fingerprint()
	}
	id := n.prefix + digest(8, key)
	if first := n.owners[id]; first != nil && t.key != "" && first.key == t.key && first.same(t) {
		return "", false
	}
	for n.owners[id] != nil {
		n.uses[key]++
		id = n.prefix + digest(8, key, strconv.Itoa(n.uses[key]))
	}
	n.owners[id] = t
	return id, true
}

// maxFileName leaves room in a path for its folders and a number.
const maxFileName = 150

// fileName makes name fit to be the last segment of a path, and unlike the
// names counted in taken.
func fileName(name string, taken map[string]int) string {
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
