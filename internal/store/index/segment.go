package index

import (
	"bytes"
	"sort"
)

// editBlocks visits each block of a segment that holds, or would hold, a term
// of lists, and replaces it with what edit makes of it and of those lists.
func (x *Index) editBlocks(w Writer, segment uint32, lists block, edit func(stored, part block) block) error {
	low, high := x.blockKey(segment, ""), x.blockKey(segment+1, "")
	for len(lists) > 0 {
		key, data, err := w.Last(low, x.blockKey(segment, lists[0].term))
		if err == nil && key == nil {
			key, data, err = w.First(low, high) // the term comes before all others
		}
		if err != nil {
			return err
		}
		end := len(lists)
		if key != nil {
			next, err := w.NextKey(key, high)
			if err != nil {
				return err
			}
			if next != nil {
				limit := string(next[len(low):])
				end = sort.Search(len(lists), func(i int) bool { return lists[i].term >= limit })
			}
		}
		stored, err := decodeBlock(data)
		if err != nil {
			return err
		}
		if err := x.replaceBlock(w, segment, key, edit(stored, lists[:end])); err != nil {
			return err
		}
		lists = lists[end:]
	}
	return nil
}

// replaceBlock stores b in place of the block at key, if there is one. Keys
// always spell a block's first term, so none outlives the term it was named for.
func (x *Index) replaceBlock(w Writer, segment uint32, key []byte, b block) error {
	if key != nil && (len(b) == 0 || !bytes.Equal(key, x.blockKey(segment, b[0].term))) {
		if err := w.Delete(key); err != nil {
			return err
		}
	}
	for _, part := range b.split(x.layout.blockBytes) {
		if err := w.Put(x.blockKey(segment, part[0].term), part.encode()); err != nil {
			return err
		}
	}
	return nil
}

// eachBlockOf calls fn for each block of a segment or a run, in order.
func (x *Index) eachBlockOf(r Reader, segment uint32, fn func(key []byte, b block) error) error {
	return eachBlock(r, x.blockKey(segment, ""), x.blockKey(segment+1, ""), fn)
}

// eachBlock calls fn for each block with a key in [from, to), in order.
func eachBlock(r Reader, from, to []byte, fn func(key []byte, b block) error) error {
	for {
		key, data, err := r.First(from, to)
		if err != nil || key == nil {
			return err
		}
		b, err := decodeBlock(data)
		if err != nil {
			return err
		}
		if err := fn(key, b); err != nil {
			return err
		}
		from = append(key, 0)
	}
}
