package tool

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/memory"
)

// CheckDepth refuses JSON nested past [memory.MaxDepth], without parsing it.
func CheckDepth(text []byte) error {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = closingQuote(text, i)
		case '[', '{':
			if depth++; depth > memory.MaxDepth {
				return memory.Errorf(memory.Invalid, "the JSON is nested past the limit of %d levels; flatten it",
					memory.MaxDepth)
			}
		case ']', '}':
			depth--
		}
	}
	return nil
}

// closingQuote returns where the string that opens at start ends, or the length of text if it does not.
func closingQuote(text []byte, start int) int {
	for at := start; ; {
		next := bytes.IndexByte(text[at+1:], '"')
		if next < 0 {
			return len(text)
		}
		before := text[at+1 : at+1+next]
		if at += 1 + next; (len(before)-len(bytes.TrimRight(before, `\`)))%2 == 0 {
			return at
		}
	}
}

// decodeArguments fills the struct v from a call's JSON arguments.
func decodeArguments(text []byte, root *Param, v reflect.Value) error {
	if err := memory.CheckSize("the request", len(text), memory.MaxRequest); err != nil {
		return err
	}
	if !utf8.Valid(text) {
		return memory.Errorf(memory.Invalid, "the arguments are not valid UTF-8; send the JSON as UTF-8")
	}
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
	if len(text) == 0 {
		text = []byte("{}")
	}
	return decodeText(text, root, "arguments", v)
}

// decodeText fills v from one whole JSON text.
func decodeText(text []byte, p *Param, name string, v reflect.Value) error {
	if err := CheckDepth(text); err != nil {
		return err
	}
	// JavaScript clients send lone surrogates when they cut a string.
	in := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true),
		jsontext.AllowInvalidUTF8(true))
	d := decoder{in: in, meanings: map[unknownKey]meaning{}}
	given, err := d.value(p, name, v)
	if _, end := d.in.ReadToken(); d.broken || !errors.Is(end, io.EOF) {
		return memory.Errorf(memory.Invalid, "%s is not valid JSON (near byte %d); send a JSON %s", name,
			d.in.InputOffset(), p.Type)
	}
	if !given { // null or a blank, in place of the arguments
		return decodeText([]byte("{}"), p, name, v)
	}
	return cmp.Or(d.refusal, err)
}

// decoder reads arguments in one pass. Each method consumes a whole value even
// when it refuses it, so that reading can go on after a bad item.
type decoder struct {
	in     *jsontext.Decoder
	broken bool // a syntax error was met; nothing more can be read
	// refusal reports a misnamed argument. It fails the whole call, even from inside a skippable item.
	refusal  error
	meanings map[unknownKey]meaning
}

func (d *decoder) token() jsontext.Token {
	t, err := d.in.ReadToken()
	d.broken = d.broken || err != nil
	return t
}

func (d *decoder) raw() []byte {
	raw, err := d.in.ReadValue()
	d.broken = d.broken || err != nil
	return raw
}

// more reports whether a value comes before the delimiter end, which it consumes.
func (d *decoder) more(end jsontext.Kind) bool {
	if kind := d.in.PeekKind(); kind == end || kind == jsontext.KindInvalid {
		d.token()
		return false
	}
	return !d.broken
}

// value reads the next value into v, and reports whether one was really given.
func (d *decoder) value(p *Param, name string, v reflect.Value) (given bool, err error) {
	switch kind := d.in.PeekKind(); {
	case kind == 'n' || kind == jsontext.KindInvalid:
		d.token()
		return false, nil
	case kind == '{' && p.Fields != nil:
		return true, d.object(p, v)
	case kind == '{' && p.Type == TypeObject:
		raw := d.raw()
		target(v).SetString(string(raw))
		return true, memory.CheckSize(name, len(raw), memory.MaxText)
	case kind == '[' && p.Type == TypeArray:
		return true, d.array(p, name, v)
	case kind == '{' || kind == '[':
		d.raw()
		return true, wrongType(p, name)
	case kind == '0':
		return coerce(plainNumber(d.token().String()), p, name, v)
	}
	return coerce(d.token().String(), p, name, v)
}

func (d *decoder) object(p *Param, v reflect.Value) error {
	var problem error
	var given uint64 // one bit a field
	var misnamed []meaning
	d.token()
	for d.more('}') {
		key := d.token().String()
		i := slices.IndexFunc(p.Fields, func(f *Param) bool { return f.Name == key })
		if i < 0 {
			if m := d.unknown(p, key); m.err != nil && !slices.Contains(misnamed, m) {
				misnamed = append(misnamed, m)
			}
			continue
		}
		ok, err := d.value(p.Fields[i], key, v.FieldByIndex(p.Fields[i].index))
		if ok {
			given |= 1 << i
		}
		if problem == nil || memory.CodeOf(err) == memory.TooLarge {
			problem = err
		}
	}
	for _, m := range misnamed {
		if m.always || given&(1<<m.field) == 0 {
			d.refusal = cmp.Or(d.refusal, m.err)
		}
	}
	for i, field := range p.Fields {
		switch {
		case problem != nil || given&(1<<i) != 0:
		case field.Required:
			problem = missing(field)
		case field.Default != "":
			_, problem = coerce(field.Default, field, field.Name, v.FieldByIndex(field.index))
		}
	}
	return problem
}

func (d *decoder) array(p *Param, name string, v reflect.Value) error {
	var problem error
	v.SetZero()
	d.token()
	for d.more(']') {
		n := v.Len()
		if n == memory.MaxBatch {
			problem = cmp.Or(problem, memory.Errorf(memory.TooLarge,
				"%s is over the limit of 10,000 items; send them in several calls", name))
		}
		if problem != nil {
			d.raw()
			continue
		}
		v.Grow(1)
		v.SetLen(n + 1)
		given, err := d.value(p.Items, "each item of "+name, v.Index(n))
		item, skippable := v.Index(n).Addr().Interface().(interface{ skip(error) })
		switch {
		case memory.CodeOf(err) == memory.TooLarge:
			problem = memory.Errorf(memory.TooLarge, "%s[%d]: %v", name, n, err)
		case skippable && !given:
			item.skip(memory.Errorf(memory.Invalid, "the item is empty"))
		case skippable:
			item.skip(err)
		case !given:
			v.SetLen(n)
		default:
			problem = err
		}
	}
	return problem
}

func missing(p *Param) error {
	if p.Enum != nil {
		return memory.Errorf(memory.Invalid, "%s is required; give one of: %s", p.Name, strings.Join(p.Enum, ", "))
	}
	return memory.Errorf(memory.Invalid, "%s is required, and is missing or empty; give it as a JSON %s",
		p.Name, p.Type)
}

func wrongType(p *Param, name string) error {
	return memory.Errorf(memory.Invalid, "%s has the wrong type; give it as a JSON %s", name, p.Type)
}

// target returns where to store a value, allocating behind a pointer.
func target(v reflect.Value) reflect.Value {
	if v.Kind() != reflect.Pointer {
		return v
	}
	v.Set(reflect.New(v.Type().Elem()))
	return v.Elem()
}
