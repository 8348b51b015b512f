package chatgpt

import "testing"

func TestStripMarkup(t *testing.T) {
	for text, want := range map[string]string{
		"Yes.\ue200cite\ue202turn0search1\ue202turn0news2\ue201 No.":           "Yes. No.",
		"\ue203Kept text.\ue204\ue206":                                         "Kept text.",
		"Visit \ue200entity\ue202[\"city\",\"Porto\",0]\ue201 first":           "Visit Porto first",
		"See \ue200url\ue202the map\ue202https://example.com\ue201":            "See [the map](https://example.com)",
		"So \ue200genui\ue202{\"math_block\":{\"content\":\"e=mc^2\"}}\ue201.": "So e=mc^2.",
		"Stopped\ue200cite\ue202turn0sea":                                      "Stopped",
		"A stray \ue200 mark keeps this.\ue200cite\ue202turn0\ue201":           "A stray  mark keeps this.",
		"Old【11†source】 and 【a heading】†":                                      "Old and 【a heading】†",
	} {
		if got := stripMarkup(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
