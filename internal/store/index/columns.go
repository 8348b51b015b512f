package index

// columns is a chunk as searches hold it. Scoring a common word reads most
// weights and nothing else, so they lie together.
type columns struct {
	lags     *[chunkSize]int64 // position less time; nil while all are 0
	weights  [chunkSize]weight
	times    [chunkSize]int64
	speakers [chunkSize]uint32
}

// weight is what scoring needs of an item. It is zero for an empty slot.
type weight struct {
	marked uint32 // the length, shifted left past the flags
	thread uint32
}

func (w weight) length() uint32  { return w.marked >> flagBits }
func (w weight) present() bool   { return w.marked&flagPresent != 0 }
func (w weight) sensitive() bool { return w.marked&flagSensitive != 0 }

// noColumns stands for a chunk without items.
var noColumns columns

func decodeColumns(data []byte) (*columns, error) {
	col, c := new(columns), cursor{data: data}
	var time, thread int64
	for i := 0; i < chunkSize && c.more(); i++ {
		flags := c.uint()
		if flags&flagPresent == 0 {
			continue
		}
		length, speaker, lag := c.uint(), c.uint(), c.int()
		time += c.int()
		thread += c.int()
		col.weights[i] = weight{uint32(length<<flagBits | flags&(flagPresent|flagSensitive)), uint32(thread)}
		col.times[i], col.speakers[i] = time, uint32(speaker)
		if lag != 0 {
			if col.lags == nil {
				col.lags = new([chunkSize]int64)
			}
			col.lags[i] = lag
		}
	}
	return col, c.err()
}

func (c *columns) position(slot uint32) int64 {
	if c.lags == nil {
		return c.times[slot]
	}
	return c.times[slot] + c.lags[slot]
}

func (c *columns) item(slot uint32) Item {
	w := c.weights[slot]
	return Item{c.times[slot], c.position(slot), w.thread, c.speakers[slot], w.length(), w.sensitive(), w.present()}
}
