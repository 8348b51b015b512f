package vault

import (
	"encoding/binary"
	"math"

	"mycelium/internal/credentials"
	"mycelium/internal/memory"
)

// Space describes the embedder whose vectors the vault holds.
type Space struct {
	// Model tags the vectors. It is empty until the first are made.
	Model string
	// Centre is the mean vector of some fixed texts, and gives the dimension.
	Centre []float32
	// Chance is the mean similarity of unrelated texts, and Spread its standard deviation.
	Chance, Spread float64
	// Witness is an outside embedder's vector for one fixed text.
	Witness []float32
}

// Embedding says which vectors the vault holds, and how many it lacks.
type Embedding struct {
	Space
	// Generation changes whenever the space does.
	Generation int
	Messages   int // that have vectors
	Items      int // of any kind that have vectors
	Waiting    int // items that await them
}

// Embedding reads one row, so it is cheap.
func (r *Reader) Embedding() (e Embedding) {
	const query = "SELECT space, messages, items, waiting, model, chance, spread, centre, witness FROM embedding"
	for row := range r.rows(query) {
		e = Embedding{Generation: row.int(), Messages: row.int(), Items: row.int(), Waiting: row.int()}
		e.Space = Space{
			Model: row.text(), Chance: row.float(), Spread: row.float(), Centre: row.floats(), Witness: row.floats(),
		}
	}
	return e
}

func (r *row) floats() []float32 {
	data := r.bytes()
	values := make([]float32, len(data)/4)
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
	}
	return values
}

func floatBytes(values []float32) []byte {
	data := []byte{}
	for _, x := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x))
	}
	return data
}

// UseSpace changes the embedder. Earlier vectors are ignored from now on, and
// every item awaits new ones.
func (w *Writer) UseSpace(s Space) {
	if w.Embedding().Generation > 0 { // before the first, every item is waiting already
		w.exec("DELETE FROM unembedded")
		w.exec("UPDATE embedding SET waiting = 0")
		for _, k := range kindsWith((*Kind).Embedded) {
			w.exec(`INSERT INTO unembedded (kind, block, mask, newest)
				SELECT ?, num / 32, sum(1 << (num % 32)), max(`+k.time+") FROM "+k.table+" GROUP BY 2", k.Name)
			w.exec("UPDATE embedding SET waiting = waiting + ?", w.Stored(k.Name))
		}
		w.exec(`UPDATE unembedded SET later = (
			SELECT coalesce(sum(1 << (m.num % 32)), 0) FROM messages m CROSS JOIN speakers s ON s.num = m.speaker
			WHERE m.num BETWEEN 32 * block AND 32 * block + 31 AND s.role != ?) WHERE kind = ?`,
			memory.RoleUser, memory.KindMessage)
	}
	w.exec(`UPDATE embedding SET space = space + 1, messages = 0, items = 0,
		model = ?, chance = ?, spread = ?, centre = ?, witness = ?`,
		s.Model, s.Chance, s.Spread, floatBytes(s.Centre), floatBytes(s.Witness))
}

// Wording is an item as a model should read it. It holds no other item's words,
// so that forgetting one item never calls for embedding another again.
type Wording struct {
	// Label says whose or what the text is, and goes before each of its passages.
	Label string
	// Text is a message's or document's content, a fact's value or an entity's summary.
	Text      string
	Sensitive bool
}

// Wording returns an item of an embedded kind as a model should read it. Its
// credentials are blanked out, byte for byte.
func (r *Reader) Wording(h Handle) Wording {
	item, text := r.Indexed(h)
	return Wording{
		credentials.Blank(h.kind().label(text)), credentials.BlankNamed(r.nameOfText(h), text.Fields[0]),
		item.Sensitive,
	}
}
