package tokenizer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type normalizerDef struct {
	Type         string           `json:"type"`
	Steps        []*normalizerDef `json:"normalizers"`
	Clean        bool             `json:"clean_text"`
	Chinese      bool             `json:"handle_chinese_chars"`
	StripAccents *bool            `json:"strip_accents"`
	Lowercase    bool             `json:"lowercase"`
	CharMap      []byte           `json:"precompiled_charsmap"`
	Content      string           `json:"content"`
	StripLeft    bool             `json:"strip_left"`
	StripRight   bool             `json:"strip_right"`
	Pattern      struct{ String, Regex string }
}

func (d *normalizerDef) build() (func(string) string, error) {
	if d == nil {
		return func(s string) string { return s }, nil
	}
	if form, ok := map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC,
		"NFKD": norm.NFKD}[d.Type]; ok {
		return form.String, nil
	}
	switch d.Type {
	case "BertNormalizer":
		return d.bert, nil
	case "Precompiled":
		m, err := newCharMap(d.CharMap)
		return m.normalize, err
	case "Lowercase":
		return lower, nil
	case "Strip":
		return d.strip, nil
	case "Replace":
		if len(d.Pattern.String)+len(d.Pattern.Regex)+len(d.Content) > maxPiece {
			return nil, fmt.Errorf("a Replace normalizer is over %d bytes", maxPiece)
		}
		pattern, err := regexp.Compile(regexp.QuoteMeta(d.Pattern.String) + d.Pattern.Regex)
		return func(s string) string { return pattern.ReplaceAllLiteralString(s, d.Content) }, err
	case "Sequence":
		return d.sequence()
	}
	return nil, fmt.Errorf("the normalizer %.30q is not supported", d.Type)
}

func (d *normalizerDef) sequence() (_ func(string) string, err error) {
	if len(d.Steps) > maxSteps || slices.ContainsFunc(d.Steps, func(s *normalizerDef) bool {
		return s != nil && s.Steps != nil
	}) {
		return nil, fmt.Errorf("the normalizers must be a flat list of %d at most", maxSteps)
	}
	steps := make([]func(string) string, len(d.Steps))
	for i, def := range d.Steps {
		if steps[i], err = def.build(); err != nil {
			return nil, err
		}
	}
	return func(s string) string {
		longest := maxGrowth * (len(s) + 1)
		for _, step := range steps {
			s = step(s)
			s = s[:min(len(s), longest)]
		}
		return s
	}, nil
}

func (d *normalizerDef) strip(s string) string {
	if d.StripLeft {
		s = strings.TrimLeftFunc(s, unicode.IsSpace)
	}
	if d.StripRight {
		s = strings.TrimRightFunc(s, unicode.IsSpace)
	}
	return s
}

func (d *normalizerDef) bert(s string) string {
	out := make([]byte, 0, len(s))
	for _, r := range s {
		switch {
		case r >= ' ' && r <= '~':
			out = append(out, byte(r))
		case d.Clean && (r == '\t' || r == '\n' || r == '\r' || unicode.Is(unicode.Z, r)):
			out = append(out, ' ')
		case d.Clean && (r == utf8.RuneError || isOther(r)):
		case d.Chinese && unicode.Is(ideographs, r):
			out = append(utf8.AppendRune(append(out, ' '), r), ' ')
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	s = string(out)
	if d.StripAccents == nil && d.Lowercase || d.StripAccents != nil && *d.StripAccents {
		s = stripAccents(s)
	}
	if d.Lowercase {
		s = lower(s)
	}
	return s
}

func stripAccents(s string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && isAccent(r) {
			return -1
		}
		return r
	}, norm.NFD.String(s))
}

// lower knows the one letter whose lower case is two.
func lower(s string) string { return strings.ToLower(strings.ReplaceAll(s, "İ", "i\u0307")) }
