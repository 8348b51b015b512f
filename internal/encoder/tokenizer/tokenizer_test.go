package tokenizer

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// parts are the members of a tokenizer.json.
type parts map[string]string

var (
	wordPieceParts = parts{
		"added_tokens":   `[{"id":2,"content":"[SEP]"}]`,
		"normalizer":     `{"type":"BertNormalizer","clean_text":true,"handle_chinese_chars":true,"lowercase":true}`,
		"pre_tokenizer":  `{"type":"BertPreTokenizer"}`,
		"post_processor": `{"type":"BertProcessing","cls":["[CLS]",1],"sep":["[SEP]",2]}`,
		"model": `{"type":"WordPiece","unk_token":"[UNK]","continuing_subword_prefix":"##","max_input_chars_per_word":10,
			"vocab":{"[UNK]":0,"[CLS]":1,"[SEP]":2,"tea":3,"teapot":4,"##s":5,"cafe":6,"!":7,"茶":8}}`,
	}
	unigramParts = parts{
		"added_tokens": `[{"id":9,"content":"<mask>","lstrip":true}]`,
		"normalizer": `{"type":"Sequence","normalizers":[{"type":"Precompiled","precompiled_charsmap":"BAAAAAAAAAA="},
			{"type":"NFKC"},{"type":"Replace","pattern":{"Regex":" {2,}"},"content":" "}]}`,
		"pre_tokenizer": `{"type":"Sequence","pretokenizers":[{"type":"WhitespaceSplit"},{"type":"Metaspace","replacement":"▁"}]}`,
		"post_processor": `{"type":"TemplateProcessing","special_tokens":{"s":{"ids":[1]}},
			"single":[{"SpecialToken":{"id":"s"}},{"Sequence":{"id":"A"}}],
			"pair":[{"Sequence":{"id":"A"}},{"SpecialToken":{"id":"s"}},{"Sequence":{"id":"B","type_id":1}}]}`,
		"model": `{"type":"Unigram","unk_id":0,"vocab":[["<unk>",0],["<s>",0],["▁",-1],["▁tea",-2],["▁teap",-5],["pot",-2],["ot",-1],["fi",-3]]}`,
	}
)

func (p parts) with(name, value string) parts {
	changed := maps.Clone(p)
	changed[name] = value
	return changed
}

func (p parts) file() []byte {
	members := map[string]json.RawMessage{}
	for name, value := range p {
		members[name] = json.RawMessage(value)
	}
	data, err := json.Marshal(members)
	if err != nil {
		panic(err)
	}
	return data
}

func (p parts) parse(t testing.TB) *Tokenizer {
	t.Helper()
	tokenizer, err := Parse(p.file())
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

func TestTokens(t *testing.T) {
	wordPiece, unigram := wordPieceParts.parse(t), unigramParts.parse(t)
	for _, c := range []struct {
		tokenizer *Tokenizer
		text      string
		want      []int32
	}{
		{wordPiece, "Teapots!\r\nCAFÉ", []int32{4, 5, 7, 6}},
		{wordPiece, "teax teassssssss", []int32{0, 0}},
		{wordPiece, "tea茶t\x00e\xffa", []int32{3, 8, 3}},
		{wordPiece, "tea[SEP]tea", []int32{3, 2, 3}},
		{wordPiece, strings.Repeat(" ", 5000) + "tea", []int32{3}},
		{unigram, "teapot", []int32{3, 5}}, // not the longest first piece
		{unigram, "ﬁ   ???tea", []int32{2, 7, 2, 0}},
		{unigram, "tea <mask>", []int32{3, 9}},
		{unigram, " ", nil},
	} {
		if got := c.tokenizer.Tokens(c.text, 10); !slices.Equal(got, c.want) {
			t.Errorf("%.40q gives %v, want %v", c.text, got, c.want)
		}
	}
}

func TestTheLongerOfAPairGivesWay(t *testing.T) {
	tokenizer, long := wordPieceParts.parse(t), strings.Repeat("tea ", 20)
	for want, texts := range map[string][2]string{
		"{[1 6 2 3 3 3 2] [0 0 0 1 1 1 1]}": {"cafe", long},
		"{[1 3 3 3 2 6 2] [0 0 0 0 0 1 1]}": {long, "cafe"},
		"{[1 3 3 2 3 3 2] [0 0 0 0 1 1 1]}": {long, long},
	} {
		if got := fmt.Sprint(tokenizer.EncodePair(texts[0], texts[1], 7)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func list(item string, n int) string {
	return "[" + strings.Join(slices.Repeat([]string{item}, n), ",") + "]"
}

func TestRefusals(t *testing.T) {
	long := strings.Repeat("a", maxPiece+1)
	for _, c := range [][3]string{
		{"model", `{"type":"BPE"}`, `"BPE", not WordPiece`},
		{"model", `{"type":"WordPiece","unk_token":"?","max_input_chars_per_word":9,"vocab":{}}`,
			"lacks its unk_token"},
		{"model", `{"type":"WordPiece","max_input_chars_per_word":1000000}`, "from 1 to 256"},
		{"model", `{"type":"WordPiece"}`, "from 1 to 256"},
		{"model", `{"type":"Unigram","unk_id":1,"vocab":[["a",0]]}`, "lacks its unk_id"},
		{"model", `{"type":"Unigram","unk_id":0,"vocab":[["` + long + `",0]]}`, "over 256 bytes"},
		{"normalizer", `{"type":"Nmt"}`, `"Nmt" is not supported`},
		{"normalizer", `{"type":"Precompiled","precompiled_charsmap":"/////wAAAAA="}`, "cut short"},
		{"normalizer", `{"type":"Replace","pattern":{"String":"a"},"content":"` + long + `"}`, "over 256 bytes"},
		{"normalizer", `{"type":"Sequence","normalizers":` + list(`{"type":"NFC"}`, 9) + `}`, "flat list"},
		{"normalizer", `{"type":"Sequence","normalizers":[{"type":"Sequence","normalizers":[]}]}`, "flat list"},
		{"pre_tokenizer", `{"type":"ByteLevel"}`, `"ByteLevel" is not supported`},
		{"pre_tokenizer", `{"type":"Metaspace","replacement":"  "}`, "Metaspace"},
		{"pre_tokenizer", `{"type":"Sequence","pretokenizers":` + list("null", 9) + `}`, "flat list"},
		{"post_processor", `{"type":"TemplateProcessing"}`, "markers around each text"},
		{"post_processor", strings.Replace(unigramParts["post_processor"], "[1]", list("1", 9), 1), "over 8 markers"},
		{"added_tokens", list(`{"content":"a"}`, maxAdded+1), "4096 tokens"},
	} {
		if _, err := Parse(wordPieceParts.with(c[0], c[1]).file()); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%.80s gives %v, want %q", c[1], err, c[2])
		}
	}
}

func TestNormalizersCannotMultiplyATextWithoutEnd(t *testing.T) {
	grow := `{"type":"Replace","pattern":{"String":"a"},"content":"` + strings.Repeat("a", 200) + `"}`
	tokenizer := wordPieceParts.with("normalizer", `{"type":"Sequence","normalizers":`+
		list(grow, maxSteps)+`}`).parse(t)
	if n := len(tokenizer.normalize("a")); n > 2*maxGrowth {
		t.Errorf("one byte became %d", n)
	}
}

const fuzzText = "Teapots!\r\n<mask> café ﬁ 茶 [SEP]\xff e\u0301"

func checkEncodings(t *testing.T, tokenizer *Tokenizer, text string, limit int) {
	for _, s := range []Sequence{tokenizer.Encode(text, limit), tokenizer.EncodePair(text, fuzzText, limit)} {
		if len(s.IDs) == 0 || len(s.IDs) > limit || len(s.IDs) != len(s.Segments) {
			t.Fatalf("%q gives %v within %d tokens", text, s, limit)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(wordPieceParts.file(), fuzzText)
	f.Add(unigramParts.file(), fuzzText)
	f.Fuzz(func(t *testing.T, file []byte, text string) {
		if tokenizer, err := Parse(file); err == nil {
			checkEncodings(t, tokenizer, text, 16)
		}
	})
}

func FuzzTokens(f *testing.F) {
	tokenizers := []*Tokenizer{wordPieceParts.parse(f), unigramParts.parse(f)}
	f.Add(fuzzText, uint8(1), uint8(3))
	f.Add(fuzzText, uint8(200), uint8(40))
	f.Fuzz(func(t *testing.T, text string, repeats, limit uint8) {
		text = strings.Repeat(text[:min(len(text), 64)], int(repeats))
		for _, tokenizer := range tokenizers {
			checkEncodings(t, tokenizer, text, 16+int(limit))
			all := tokenizer.all(text)
			if got := tokenizer.Tokens(text, int(limit)); !slices.Equal(got, all[:min(len(all), int(limit))]) {
				t.Fatalf("the first %d ids of %q are %v, but all are %v", limit, text, got, all)
			}
		}
	})
}

func FuzzCharMap(f *testing.F) {
	f.Add([]byte("\x08\x00\x00\x00\x00\x80\x01\x00\x61\x05\x00\x00b\x00"), fuzzText)
	unigram := unigramParts.parse(f)
	f.Fuzz(func(t *testing.T, table []byte, text string) {
		if m, err := newCharMap(table); err == nil {
			unigram.normalize = m.normalize
			checkEncodings(t, unigram, text, 16)
		}
	})
}
