package tool

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"mycelium/internal/memory"
)

// coerce stores a scalar, given as its text, as whatever type p wants: models
// often quote numbers, booleans, arrays and objects. A blank counts as left out
// unless free text is wanted.
func coerce(text string, p *Param, name string, v reflect.Value) (given bool, err error) {
	trimmed := strings.TrimSpace(text)
	if p.Type == TypeString && p.Enum == nil {
		if trimmed == "" && (!p.mayBeEmpty || p.Default != "") {
			return false, nil
		}
		target(v).SetString(text)
		if p.limit == "name" {
			return true, memory.CheckName(name, text)
		}
		return true, memory.CheckSize(name, len(text), sizeLimits[p.limit])
	}
	if trimmed == "" || trimmed == "null" {
		return false, nil
	}
	switch p.Type {
	case TypeString:
		return true, coerceEnum(trimmed, p, name, v)
	case TypeNumber:
		return true, coerceNumber(trimmed, p, name, v)
	case TypeBoolean:
		b, err := strconv.ParseBool(strings.ToLower(trimmed))
		if err != nil {
			return true, memory.Errorf(memory.Invalid, "%s must be true or false", name)
		}
		target(v).SetBool(b)
		return true, nil
	case TypeArray:
		return true, coerceArray(trimmed, p, name, v)
	}
	if trimmed[0] != '{' {
		return true, wrongType(p, name)
	}
	return true, decodeText([]byte(trimmed), p, name, v)
}

func coerceEnum(text string, p *Param, name string, v reflect.Value) error {
	for _, value := range p.Enum {
		if strings.EqualFold(text, value) {
			target(v).SetString(value)
			return nil
		}
	}
	return memory.Errorf(memory.Invalid, "%s must be one of: %s", name, strings.Join(p.Enum, ", "))
}

func coerceNumber(text string, p *Param, name string, v reflect.Value) error {
	n, err := strconv.ParseFloat(text, 64)
	if math.IsNaN(n) || err != nil && !errors.Is(err, strconv.ErrRange) {
		return memory.Errorf(memory.Invalid, "%s must be a number", name)
	}
	switch {
	case p.clamp:
		n = min(max(math.Floor(n), float64(p.Min)), float64(p.Max))
	case p.Max != 0 && (n < float64(p.Min) || n > float64(p.Max) || n != math.Floor(n)):
		return memory.Errorf(memory.Invalid, "%s must be a whole number from %d to %d", name, p.Min, p.Max)
	case n < 0 || n > math.MaxInt32 || n != math.Floor(n):
		return memory.Errorf(memory.Invalid, "%s must be a whole number from 0 to %d", name, math.MaxInt32)
	}
	target(v).SetInt(int64(n))
	return nil
}

// coerceArray reads a quoted JSON array, or else one string, or a list of enum
// values with commas between them.
func coerceArray(text string, p *Param, name string, v reflect.Value) error {
	if text[0] == '[' && !isRef(text) {
		return decodeText([]byte(text), p, name, v)
	}
	if p.Items.Type != TypeString {
		return wrongType(p, name)
	}
	items := []string{text}
	if p.Items.Enum != nil {
		items = strings.Split(text, ",")
	}
	array, err := json.Marshal(items)
	if err != nil {
		return err
	}
	return decodeText(array, p, name, v)
}

// isRef reports whether a text is one ref, such as [message:ID], which only looks like an array.
func isRef(text string) bool {
	kind, _, _ := strings.Cut(text[1:], ":")
	return slices.Contains(memory.Kinds, memory.Kind(kind))
}

// plainNumber drops a fraction of zeros, so that 3.0 is "3" as an id too.
func plainNumber(text string) string {
	if whole, fraction, ok := strings.Cut(text, "."); ok && strings.Trim(fraction, "0") == "" {
		return whole
	}
	return text
}
