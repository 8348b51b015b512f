package index

import (
	"bytes"
	"maps"
	"slices"
)

// mapStore is the simplest store that could work.
type mapStore map[string][]byte

func (s mapStore) keys(keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(key string) bool { return !keep(key) })
}

func (s mapStore) Get(key []byte) ([]byte, error) { return bytes.Clone(s[string(key)]), nil }

func (s mapStore) First(from, to []byte) (key, value []byte, err error) {
	for _, k := range s.keys(func(k string) bool { return k >= string(from) && k < string(to) }) {
		return []byte(k), bytes.Clone(s[k]), nil
	}
	return nil, nil, nil
}

func (s mapStore) Last(from, to []byte) (key, value []byte, err error) {
	for _, k := range slices.Backward(s.keys(func(k string) bool { return k >= string(from) && k <= string(to) })) {
		return []byte(k), bytes.Clone(s[k]), nil
	}
	return nil, nil, nil
}

func (s mapStore) NextKey(after, to []byte) ([]byte, error) {
	key, _, err := s.First(append(bytes.Clone(after), 0), to)
	return key, err
}

func (s mapStore) Put(key, value []byte) error {
	s[string(key)] = bytes.Clone(value)
	return nil
}

func (s mapStore) Delete(key []byte) error {
	delete(s, string(key))
	return nil
}

// holds reports whether any key or value holds text.
func (s mapStore) holds(text string) bool {
	for key, value := range s {
		if bytes.Contains([]byte(key), []byte(text)) || bytes.Contains(value, []byte(text)) {
			return true
		}
	}
	return false
}
