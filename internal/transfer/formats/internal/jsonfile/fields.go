package jsonfile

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
// that a wrongly typed field costs only that field, not its record.

// Scalar is a string, or a number or boolean as it was written.
type Scalar string

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (s *Scalar) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	switch dec.PeekKind() {
	case '"', '0', 't', 'f':
		token, err := dec.ReadToken()
		if err == nil {
			*s = Scalar(token.String())
		}
		return err
	}
	return dec.SkipValue()
}

// Keyword returns s in the form in which keywords are compared.
func (s Scalar) Keyword() string { return strings.ToLower(strings.TrimSpace(string(s))) }

// IsTrue reports whether s is true or 1.
func (s Scalar) IsTrue() bool { return s.Keyword() == "true" || s == "1" }

// endOfTime is the year 10000 in Unix seconds.
const endOfTime = 253402300800

// Time reads Unix seconds or milliseconds, or a date that is in UTC unless it
// says otherwise. It returns zero for anything else.
func (s Scalar) Time() time.Time {
	if s == "" {
		return time.Time{}
	}
	var t time.Time
	if n, err := strconv.ParseFloat(s.Keyword(), 64); err == nil {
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

// Object is a JSON object read into T.
type Object[T any] struct {
	Value   T
	Present bool
	// Instead is what stood in the object's place, unless that was null.
	Instead   Scalar
	WrongType bool
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (o *Object[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	kind := dec.PeekKind()
	if kind != '{' {
		o.WrongType = kind != 'n'
		return o.Instead.UnmarshalJSONFrom(dec)
	}
	o.Present = true
	return json.UnmarshalDecode(dec, &o.Value)
}

// List is an array, or one value standing in for an array of one. It is nil
// only if it was absent or null.
type List[T any] []T

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (l *List[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	switch dec.PeekKind() {
	case 'n':
		return dec.SkipValue()
	case '[':
		return json.UnmarshalDecode(dec, (*[]T)(l))
	}
	*l = make(List[T], 1)
	return json.UnmarshalDecode(dec, &(*l)[0])
}

// Members is an object's members in the order of the file. It is nil only if
// the value was not an object.
type Members[T any] []Member[T]

// Member is a name and its value.
type Member[T any] struct {
	Name  Scalar
	Value T
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (m *Members[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() != '{' {
		return dec.SkipValue()
	}
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	*m = make(Members[T], 0, 8)
	for dec.PeekKind() != '}' {
		*m = append(*m, Member[T]{})
		next := &(*m)[len(*m)-1]
		if err := next.Name.UnmarshalJSONFrom(dec); err != nil {
			return err
		}
		if err := json.UnmarshalDecode(dec, &next.Value); err != nil {
			return err
		}
	}
	_, err := dec.ReadToken()
	return err
}
