package importer

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/memory"
)

// The types in this file accept any JSON value and keep what they can use, so
// that one wrongly typed field costs that field and not its conversation.

// scalar is a string, or a number or boolean as it was written.
type scalar string

func (s *scalar) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	switch dec.PeekKind() {
	case '"', '0', 't', 'f':
		token, err := dec.ReadToken()
		if err == nil {
			*s = scalar(token.String())
		}
		return err
	}
	return dec.SkipValue()
}

// word returns s in the form in which keywords are compared.
func (s scalar) word() string { return strings.ToLower(strings.TrimSpace(string(s))) }

func (s scalar) isTrue() bool { return s.word() == "true" || s == "1" }

// endOfTime is the year 10000 in Unix seconds.
const endOfTime = 253402300800

// time reads Unix seconds or milliseconds, or a date that is in UTC unless it
// says otherwise. It returns zero for anything else.
func (s scalar) time() time.Time {
	if s == "" {
		return time.Time{}
	}
	var t time.Time
	if n, err := strconv.ParseFloat(s.word(), 64); err == nil {
		if n >= 1e11 {
			n /= 1000
		}
		if n > 0 && n < endOfTime {
			t = time.UnixMicro(int64(math.Round(n * 1e6)))
		}
	} else if m, err := memory.ParseMoment("time", string(s), time.Time{}); err == nil {
		t = m.Start // "today" lands in the year 1
	}
	if t.Unix() <= 0 {
		return time.Time{}
	}
	return t.UTC().Truncate(time.Millisecond)
}

// object is a JSON object read into T.
type object[T any] struct {
	value   T
	present bool
	// other is what stood in the object's place, unless that was null.
	other    scalar
	mistyped bool
}

func (o *object[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	kind := dec.PeekKind()
	if kind != '{' {
		o.mistyped = kind != 'n'
		return o.other.UnmarshalJSONFrom(dec)
	}
	o.present = true
	return json.UnmarshalDecode(dec, &o.value)
}

// list is an array, or one value standing in for an array of one. It is nil
// only if it was absent or null.
type list[T any] []T

func (l *list[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	switch dec.PeekKind() {
	case 'n':
		return dec.SkipValue()
	case '[':
		return json.UnmarshalDecode(dec, (*[]T)(l))
	}
	*l = make(list[T], 1)
	return json.UnmarshalDecode(dec, &(*l)[0])
}

// members is an object's members in the order of the file. It is nil only if
// the value was not an object.
type members[T any] []member[T]

type member[T any] struct {
	name  scalar
	value T
}

func (m *members[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return dec.SkipValue()
	}
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	*m = members[T]{}
	for dec.PeekKind() != '}' {
		var next member[T]
		if err := next.name.UnmarshalJSONFrom(dec); err != nil {
			return err
		}
		if err := json.UnmarshalDecode(dec, &next.value); err != nil {
			return err
		}
		*m = append(*m, next)
	}
	_, err := dec.ReadToken()
	return err
}
