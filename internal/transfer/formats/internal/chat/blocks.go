package chat

import (
	"cmp"

	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
)

// TextBlock is a piece of a message, which is speech if its type is "text".
type TextBlock struct {
	Type jsonfile.Scalar `json:"type"`
	Text jsonfile.Scalar `json:"text"`
}

// Speech returns the texts among blocks. A bare string counts as one.
func Speech(blocks jsonfile.List[jsonfile.Object[TextBlock]]) []string {
	var texts []string
	for _, block := range blocks {
		text := string(cmp.Or(block.Instead, block.Value.Text))
		if !words.IsBlank(text) && (!block.Present || block.Value.Type.Keyword() == "text") {
			texts = append(texts, text)
		}
	}
	return texts
}
