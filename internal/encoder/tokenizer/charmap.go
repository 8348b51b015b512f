package tokenizer

import (
	"encoding/binary"
	"errors"
	"strings"

	"github.com/rivo/uniseg"
)

// A charMap is SentencePiece's table of replacements: a double-array trie whose
// values point into a run of strings, each ended by a zero.
type charMap struct {
	units        []uint32
	replacements string
}

func newCharMap(data []byte) (charMap, error) {
	if len(data) < 8 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return charMap{}, errors.New("precompiled_charsmap is cut short")
	}
	m := charMap{units: make([]uint32, binary.LittleEndian.Uint32(data)/4)}
	n, err := binary.Decode(data[4:], binary.LittleEndian, m.units)
	m.replacements = string(data[4+n:])
	return m, err
}

func (m charMap) unit(at uint32) uint32 {
	if uint64(at) >= uint64(len(m.units)) {
		return 0
	}
	return m.units[at]
}

// find returns the replacement for the shortest prefix of s that has one.
func (m charMap) find(s string) (string, bool) {
	offset := func(unit uint32) uint32 { return unit >> 10 << (unit & (1 << 9) >> 6) }
	at := offset(m.unit(0))
	for i := 0; i < len(s) && s[i] != 0; i++ {
		at ^= uint32(s[i])
		unit := m.unit(at)
		if unit&(1<<31|0xff) != uint32(s[i]) {
			break
		}
		if at ^= offset(unit); unit&(1<<8) != 0 {
			start := min(int(m.unit(at)&^(1<<31)), len(m.replacements))
			replacement, _, _ := strings.Cut(m.replacements[start:min(start+maxPiece, len(m.replacements))], "\x00")
			return replacement, true
		}
	}
	return "", false
}

// normalize follows the reference library rather than SentencePiece: a short
// grapheme is replaced whole, and any other one character at a time.
func (m charMap) normalize(s string) string {
	var out strings.Builder
	for state := -1; s != ""; {
		var grapheme string
		grapheme, s, _, state = uniseg.FirstGraphemeClusterInString(s, state)
		if replacement, ok := m.find(grapheme); ok && len(grapheme) < 6 {
			out.WriteString(replacement)
			continue
		}
		for _, r := range grapheme {
			if replacement, ok := m.find(string(r)); ok {
				out.WriteString(replacement)
			} else {
				out.WriteRune(r)
			}
		}
	}
	return out.String()
}
