package tokenizer

import (
	"errors"
	"fmt"
)

// A Sequence is the input of an encoder: for each token, its id and the
// segment it belongs to.
type Sequence struct{ IDs, Segments []int32 }

// A template lays out texts and the markers around them.
type template []slot

// A slot holds the text numbered text, counting from 1, or else a marker.
type slot struct {
	text        int
	id, segment int32
}

// Markers returns how many tokens [Tokenizer.Encode] adds to a text.
func (t *Tokenizer) Markers() int { return len(t.single) - 1 }

// Encode returns text with its markers, cut to limit tokens in all.
func (t *Tokenizer) Encode(text string, limit int) Sequence {
	return t.single.fill(t.Tokens(text, max(0, limit-t.Markers())))
}

// EncodePair returns two texts with their markers, cut to limit tokens in all.
// The longer text gives way first.
func (t *Tokenizer) EncodePair(first, second string, limit int) Sequence {
	room := max(0, limit-(len(t.pair)-2))
	a, b := t.Tokens(first, limit), t.Tokens(second, limit)
	short, long := &a, &b
	if len(a) > len(b) {
		short, long = long, short
	}
	if len(a)+len(b) > room {
		*short = (*short)[:min(len(*short), room/2)]
		*long = (*long)[:room-len(*short)]
	}
	return t.pair.fill(a, b)
}

func (t template) fill(texts ...[]int32) (s Sequence) {
	for _, slot := range t {
		if slot.text == 0 {
			s.IDs = append(s.IDs, slot.id)
		} else {
			s.IDs = append(s.IDs, texts[slot.text-1]...)
		}
		for len(s.Segments) < len(s.IDs) {
			s.Segments = append(s.Segments, slot.segment)
		}
	}
	return s
}

type templateDef struct {
	Type     string
	Single   []slotDef
	Pair     []slotDef
	Markers  map[string]struct{ IDs []int32 } `json:"special_tokens"`
	CLS, SEP [2]any
}

type slotDef struct {
	SpecialToken, Sequence struct {
		ID      string
		Segment int32 `json:"type_id"`
	}
}

func (d templateDef) build() (single, pair template, err error) {
	clsID, _ := d.CLS[1].(float64)
	sepID, _ := d.SEP[1].(float64)
	cls, sep := slot{id: int32(clsID)}, slot{id: int32(sepID)}
	switch d.Type {
	case "BertProcessing":
		return template{cls, {text: 1}, sep}, template{
			cls, {text: 1}, sep, {text: 2, segment: 1}, {id: sep.id, segment: 1},
		}, nil
	case "RobertaProcessing":
		return template{cls, {text: 1}, sep}, template{cls, {text: 1}, sep, sep, {text: 2}, sep}, nil
	case "TemplateProcessing":
		single, errSingle := d.slots(d.Single, "A")
		pair, errPair := d.slots(d.Pair, "AB")
		if errSingle != nil {
			return nil, nil, errSingle
		}
		return single, pair, errPair
	}
	return nil, nil, fmt.Errorf("the post-processor %.30q is not supported", d.Type)
}

// slots reads a template, which must hold the texts named by the letters of want.
func (d templateDef) slots(defs []slotDef, want string) (t template, err error) {
	texts := ""
	for _, def := range defs {
		if def.Sequence.ID != "" {
			texts += def.Sequence.ID
			t = append(t, slot{text: len(texts), segment: def.Sequence.Segment})
			continue
		}
		for _, id := range d.Markers[def.SpecialToken.ID].IDs {
			if t = append(t, slot{id: id, segment: def.SpecialToken.Segment}); len(t)-len(texts) > maxMarkers {
				return nil, fmt.Errorf("the post-processor adds over %d markers", maxMarkers)
			}
		}
	}
	places := 0
	for _, slot := range t {
		places += min(slot.text, 1)
	}
	if texts != want || places != len(want) || len(t) == places {
		return nil, errors.New("the post-processor must put markers around each text")
	}
	return t, nil
}
