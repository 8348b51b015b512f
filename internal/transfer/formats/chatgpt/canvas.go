package chatgpt

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
)

// The recipients of the calls that write a canvas.
const (
	createCanvas = "canmore.create_textdoc"
	updateCanvas = "canmore.update_textdoc"
)

// canvasCall is what the model sends to either of them.
type canvasCall struct {
	Name    jsonfile.Scalar                      `json:"name"`
	Content jsonfile.Scalar                      `json:"content"`
	Updates jsonfile.List[jsonfile.Object[edit]] `json:"updates"`

	time time.Time
}

// edit is a regular expression and its replacement, both as Python writes them.
type edit struct {
	Pattern     jsonfile.Scalar `json:"pattern"`
	Multiple    jsonfile.Scalar `json:"multiple"`
	Replacement jsonfile.Scalar `json:"replacement"`
}

// canvasReply is what the tool answers. Only this says which canvas a call was for.
type canvasReply struct {
	ID     jsonfile.Scalar `json:"textdoc_id"`
	Title  jsonfile.Scalar `json:"title"`
	Failed jsonfile.Scalar `json:"is_failure"`
}

// writing is a canvas or a report.
type writing struct {
	title, text      string
	created, updated time.Time
	unplaced         []string // the new text of edits that could not be applied
}

// canvases replays the calls of one conversation.
type canvases struct {
	list    []*writing
	byID    map[jsonfile.Scalar]*writing
	current *writing
	waiting *canvasCall // for its reply
}

// call takes in a message to the canvas tool, and reports whether it could be read.
func (c *canvases) call(m *message) bool {
	c.reply(canvasReply{})
	call := &canvasCall{time: m.Created.Time()}
	if !jsonfile.Unmarshal([]byte(m.anyText()), call) {
		return false
	}
	c.waiting = call
	return true
}

// reply applies the call that is waiting, if there is one.
func (c *canvases) reply(r canvasReply) {
	call := c.waiting
	if c.waiting = nil; call == nil || r.Failed.IsTrue() {
		return
	}
	w := cmp.Or(c.byID[r.ID], c.current)
	if w == nil || call.Updates == nil {
		w = &writing{text: string(call.Content), created: call.time}
		c.list = append(c.list, w)
	}
	if r.ID != "" {
		if c.byID == nil {
			c.byID = map[jsonfile.Scalar]*writing{}
		}
		c.byID[r.ID] = w
	}
	c.current, w.updated = w, call.time
	w.title = cmp.Or(w.title, words.ShortName(string(cmp.Or(call.Name, r.Title))))
	for _, e := range call.Updates {
		w.apply(e.Value)
	}
}

// maxPattern bounds the time that matching one edit can take.
const maxPattern = 16 << 10

func (w *writing) apply(e edit) {
	pattern, replacement := string(e.Pattern), string(e.Replacement)
	if wholeText.MatchString(pattern) {
		w.text, w.unplaced = replacement, nil // a backslash in it is part of some code or formula
		return
	}
	limit := 1
	if e.Multiple.IsTrue() {
		limit = -1
	}
	var matches [][]int
	if pattern != "" && len(pattern) <= maxPattern {
		if re, err := regexp.Compile("(?ms)" + pattern); err == nil { // Go has no lookaround
			matches = re.FindAllStringSubmatchIndex(w.text, limit)
		}
	}
	if at := strings.Index(w.text, pattern); matches == nil && pattern != "" && at >= 0 {
		matches = [][]int{{at, at + len(pattern)}}
	}
	var text strings.Builder
	end := 0
	for i := 0; i < len(matches) && text.Len() <= memory.MaxText; i++ {
		text.WriteString(w.text[end:matches[i][0]] + expand(replacement, w.text, matches[i]))
		end = matches[i][1]
	}
	if matches == nil || text.Len()+len(w.text)-end > memory.MaxText {
		w.unplaced = append(w.unplaced, replacement)
		return
	}
	w.text = text.String() + w.text[end:]
}

var (
	wholeText    = regexp.MustCompile(`^(?:\(\?[ms]+\))?\^?\.[*+]\$?$`)
	plainEscapes = map[string]string{`\n`: "\n", `\t`: "\t", `\\`: `\`}
	escape       = regexp.MustCompile(`\\(?:g<\d\d?>|[1-9nt\\])`)
)

// expand puts a match's groups into a replacement, where it has \1 or \g<1>, and reads its escapes.
func expand(replacement, text string, match []int) string {
	size := 0
	return escape.ReplaceAllStringFunc(replacement, func(reference string) string {
		n := 2 * words.Number(strings.Trim(reference, `\g<>`))
		switch {
		case plainEscapes[reference] != "":
			return plainEscapes[reference]
		case n >= len(match) || size > memory.MaxText:
			return reference
		case match[n] < 0:
			return ""
		}
		size += match[n+1] - match[n]
		return text[match[n]:match[n+1]]
	})
}

// document returns w under a name in folder that is not yet taken.
func (w *writing) document(folder string, taken map[string]int) memory.Document {
	name, text := chat.FileName(cmp.Or(w.title, "Untitled"), taken), w.text
	if len(w.unplaced) > 0 {
		text += "\n\n## Edits that could not be placed\n\n" + strings.Join(w.unplaced, "\n\n")
	}
	return memory.Document{
		Path: folder + name, Title: cmp.Or(w.title, name), Content: text, Created: w.created, Updated: w.updated,
	}
}
