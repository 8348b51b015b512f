package index

// columns is a chunk as searches hold it. Scoring a common word reads most
// weights and nothing else, so they lie together.
type columns struct {
	lags     *[chunkSize]int64 // position less time; nil while all are 0
	weights  [chunkSize]weight
	times    [chunkSize]int64
	speakers [chunkSize]uint32
	// assistants has a bit for each item of an assistant's, so that counting them is quick.
	assistants [chunkSize / 64]uint64
}

// weight is what scoring needs of an item. It is zero for an empty slot.
type weight struct {
	marked uint32 // the length, shifted left past the flags
	thread uint32
}

func (w weight) length() uint32  { return w.marked >> flagBits }
func (w weight) present() bool   { return w.marked&flagPresent != 0 }
func (w weight) sensitive() bool { return w.marked&flagSensitive != 0 }

// side is 1 for an assistant's item and 0 for any other.
func (w weight) side() uint32 { return w.marked / flagAssistant & 1 }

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
		col.weights[i] = weight{uint32(length<<flagBits | flags&(1<<flagBits-1)), uint32(thread)}
		col.assistants[i/64] |= uint64(col.weights[i].side()) << (i % 64)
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

func (c *columns) item(num uint32) Item {
	slot := num % chunkSize
	w := c.weights[slot]
	return Item{
		Num: num, Time: c.times[slot], Position: c.position(slot), Thread: w.thread, Speaker: c.speakers[slot],
		Length: w.length(), Sensitive: w.sensitive(), present: w.present(),
		Assistant: w.marked&flagAssistant != 0, Superseded: w.marked&flagSuperseded != 0,
	}
}
