package chatgpt

import (
	"regexp"
	"strings"

	"mycelium/internal/transfer/formats/internal/jsonfile"
)

// ChatGPT writes a widget as U+E200, its kind and arguments parted by U+E202,
// and U+E201. U+E203 to U+E206 wrap text that is part of the answer.
const (
	widgetStart     = "\ue200"
	widgetEnd       = "\ue201"
	widgetSeparator = "\ue202"
)

var (
	// A reply that was stopped can end inside a citation.
	widget     = regexp.MustCompile("\ue200[^\ue200\ue201]*\ue201|\ue200\\w*(?:\ue202\\w*)+")
	strayMarks = strings.NewReplacer(widgetStart, "", widgetEnd, "", widgetSeparator, "", "\ue203", "", "\ue204", "",
		"\ue205", "", "\ue206", "")
	// Before 2025, citations looked like 【11†source】.
	oldCitation = regexp.MustCompile(`【\d+(?::\d+)?†[^【】\n]*】`)
)

// stripMarkup returns text as it read on the page, without its citations.
func stripMarkup(text string) string {
	if strings.Contains(text, "\xee\x88") { // how every mark begins in UTF-8
		text = strayMarks.Replace(widget.ReplaceAllStringFunc(text, widgetText))
	}
	if strings.Contains(text, "†") {
		text = oldCitation.ReplaceAllString(text, "")
	}
	return text
}

// widgetText returns the words that a widget puts in its sentence: the name of
// a person, place or product, a link, or a formula. A citation has none.
func widgetText(span string) string {
	span = strings.TrimSuffix(strings.TrimPrefix(span, widgetStart), widgetEnd)
	kind, rest, _ := strings.Cut(span, widgetSeparator)
	first, second, _ := strings.Cut(rest, widgetSeparator)
	switch kind {
	case "entity", "product_entity":
		var args jsonfile.List[jsonfile.Scalar] // a category or a reference, then the name
		if jsonfile.Unmarshal([]byte(first), &args) && len(args) > 1 {
			return string(args[1])
		}
	case "url", "link_title", "video":
		if strings.HasPrefix(second, "http") {
			return "[" + first + "](" + second + ")"
		}
		return first
	case "genui":
		var widgets jsonfile.Members[jsonfile.Object[struct {
			Content jsonfile.Scalar `json:"content"`
		}]]
		if jsonfile.Unmarshal([]byte(first), &widgets) && len(widgets) > 0 {
			return string(widgets[0].Value.Value.Content)
		}
	}
	return ""
}
