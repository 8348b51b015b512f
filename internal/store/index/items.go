package index

import (
	"encoding/binary"
	"maps"
	"slices"
)

// chunkSize is how many items are stored, and cached, together.
const chunkSize = 1024

type chunk [chunkSize]Item

const (
	flagPresent = 1 << iota
	flagSensitive
	flagAssistant
	flagSuperseded
	flagBits = iota
)

// encode writes a flags byte for each slot up to the last one in use, and for
// each item its length, speaker, position less time, and the change in time and
// thread from the item before.
func (c *chunk) encode() []byte {
	var data []byte
	var before Item
	used := 0
	for _, item := range c {
		if !item.present {
			data = append(data, 0)
			continue
		}
		flags := byte(flagPresent)
		if item.Sensitive {
			flags |= flagSensitive
		}
		if item.Assistant {
			flags |= flagAssistant
		}
		if item.Superseded {
			flags |= flagSuperseded
		}
		data = binary.AppendUvarint(append(data, flags), uint64(item.Length))
		data = binary.AppendUvarint(data, uint64(item.Speaker))
		data = binary.AppendVarint(data, item.Position-item.Time)
		data = binary.AppendVarint(data, item.Time-before.Time)
		data = binary.AppendVarint(data, int64(item.Thread)-int64(before.Thread))
		before, used = item, len(data)
	}
	return data[:used]
}

func (x *Index) readChunk(r Reader, n int) (*chunk, error) {
	data, err := r.Get(x.chunkKey(n))
	if err != nil {
		return nil, err
	}
	col, err := decodeColumns(data)
	items := new(chunk)
	for slot := range items {
		items[slot] = col.item(uint32(slot))
	}
	return items, err
}

// head lists when each chunk last changed, so that a process reloads only what
// another has rewritten. It is stored as a varint count of changes, then the
// count at each chunk's last change.
type head struct {
	changes uint64
	stamps  []uint64
}

func decodeHead(data []byte) (head, error) {
	var h head
	c := cursor{data: data}
	if c.more() {
		h.changes = c.uint()
	}
	for c.more() {
		h.stamps = append(h.stamps, c.uint())
	}
	return h, c.err()
}

func (h head) encode() []byte {
	data := binary.AppendUvarint(nil, h.changes)
	for _, stamp := range h.stamps {
		data = binary.AppendUvarint(data, stamp)
	}
	return data
}

// itemEdit gathers changes to items, to write each chunk once.
type itemEdit struct {
	x      *Index
	w      Writer
	chunks map[int]*chunk
}

func (x *Index) editItems(w Writer) *itemEdit { return &itemEdit{x, w, map[int]*chunk{}} }

// at returns the slot of an item, to be changed in place.
func (e *itemEdit) at(num uint32) (*Item, error) {
	n := int(num / chunkSize)
	if e.chunks[n] == nil {
		c, err := e.x.readChunk(e.w, n)
		if err != nil {
			return nil, err
		}
		e.chunks[n] = c
	}
	return &e.chunks[n][num%chunkSize], nil
}

func (e *itemEdit) save() error {
	data, err := e.w.Get(e.x.headKey())
	if err != nil {
		return err
	}
	h, err := decodeHead(data)
	if err != nil {
		return err
	}
	h.changes++
	for _, n := range slices.Sorted(maps.Keys(e.chunks)) {
		for len(h.stamps) <= n {
			h.stamps = append(h.stamps, 0)
		}
		h.stamps[n] = h.changes
		if err := putOrDelete(e.w, e.x.chunkKey(n), e.chunks[n].encode()); err != nil {
			return err
		}
	}
	return e.w.Put(e.x.headKey(), h.encode())
}

func putOrDelete(w Writer, key, value []byte) error {
	if len(value) == 0 {
		return w.Delete(key)
	}
	return w.Put(key, value)
}

// SetSensitive changes that flag of indexed items.
func (x *Index) SetSensitive(w Writer, nums []uint32, sensitive bool) error {
	edit := x.editItems(w)
	for _, num := range nums {
		item, err := edit.at(num)
		if err != nil {
			return err
		}
		item.Sensitive = sensitive
	}
	return edit.save()
}
