package chatgpt

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// documents gathers the words of one conversation that are not in its messages.
type documents struct {
	live, editedAway canvases
	reports          []*writing
	// lasting is the memories and custom instructions, which many conversations repeat.
	lasting []memory.Document
}

// take keeps what m holds for a document, and reports whether that is all that m is for.
func (d *documents) take(m *message, t *chat.Turn) bool {
	content, meta, canvas := &m.Content.Value, &m.Metadata.Value, &d.live
	if t.Superseded {
		canvas = &d.editedAway
	}
	if d.takeReport(meta.App.Value.State, t.Time) && m.role() == "tool" {
		return true
	}
	switch to, kind := m.Recipient.Keyword(), content.Type.Keyword(); {
	case to == createCanvas || to == updateCanvas:
		if !canvas.call(m) {
			t.SkipReason = "has a canvas that cannot be read"
		}
	case m.role() == "tool" && canvas.waiting != nil:
		canvas.reply(meta.Canvas.Value)
	case to == "bio" && m.role() == memory.RoleAssistant:
		d.addMemory(m.anyText(), t.Time)
	case kind == "model_editable_context":
		for _, text := range memoryNumber.Split(string(content.Memories), -1) {
			d.addMemory(text, t.Time)
		}
	case kind == "user_editable_context" || m.role() == "system" && meta.Instructions != nil:
		for _, text := range m.instructions() {
			d.addLasting("instructions", "Custom instructions for ChatGPT", "", text, t.Time)
		}
	default:
		return false
	}
	return true
}

// memoryNumber is what starts each entry in the list of memories, such as "2. [2025-01-31]. ".
var memoryNumber = regexp.MustCompile(`(?m)^\d+\. (?:\[[\d-]+\]\.? )?`)

func (d *documents) addMemory(text string, at time.Time) {
	d.addLasting("memory", "ChatGPT's memory",
		"Written by ChatGPT about the person; not the person's own words. It may since have been deleted there.",
		text, at)
}

// addLasting names a text by its words, so that it is stored once however often it comes.
func (d *documents) addLasting(folder, title, summary, text string, at time.Time) {
	if text = strings.TrimSpace(text); text != "" {
		d.lasting = append(d.lasting, memory.Document{
			Path:  "chatgpt/" + folder + "/" + importer.Digest(10, text),
			Title: title, Summary: summary, Content: text, Created: at, Updated: at,
		})
	}
}

// instructions returns the person's custom instructions without ChatGPT's words around them.
func (m *message) instructions() (texts []string) {
	for _, field := range m.Metadata.Value.Instructions {
		if strings.HasSuffix(string(field.Name), "_message") && !words.IsBlank(string(field.Value)) {
			texts = append(texts, string(field.Value))
		}
	}
	if texts != nil {
		return texts
	}
	for _, wrapped := range []jsonfile.Scalar{m.Content.Value.Profile, m.Content.Value.Instructions} {
		text := strings.TrimSpace(string(wrapped))
		if _, inner, found := strings.Cut(text, "```"); found && strings.HasPrefix(text, "The user provided") {
			text = strings.TrimSuffix(inner, "```")
		}
		texts = append(texts, text)
	}
	return texts
}

// takeReport keeps the report of a deep research, if the state of a widget holds one.
// The state is an object, or the JSON of one in a string.
func (d *documents) takeReport(state jsontext.Value, at time.Time) bool {
	var quoted string
	if state.Kind() == '"' && jsonfile.Unmarshal(state, &quoted) {
		state = jsontext.Value(quoted)
	}
	var widget struct {
		Report jsonfile.Object[message] `json:"report_message"`
	}
	if len(state) == 0 || !jsonfile.Unmarshal(state, &widget) {
		return false
	}
	text := stripMarkup(cmp.Or(widget.Report.Value.anyText(), string(widget.Report.Instead)))
	if words.IsBlank(text) {
		return false
	}
	if n := len(d.reports); n == 0 || d.reports[n-1].text != text {
		heading, _, _ := strings.Cut(strings.TrimLeft(text, "# \n"), "\n")
		d.reports = append(d.reports, &writing{title: words.ShortName(heading), text: text, created: at, updated: at})
	}
	return true
}

func (d *documents) store(out *importer.Output, place string, c *chat.Conversation) error {
	d.live.reply(canvasReply{})
	d.editedAway.reply(canvasReply{})
	var all []memory.Document
	id := importer.Digest(10, c.StableID())
	for _, group := range []struct {
		folder, summary string
		list            []*writing
	}{
		{"canvas/" + id, "A canvas written by ChatGPT.", d.live.list},
		{"canvas/" + id + "/superseded", "A canvas from a branch that was edited away.", d.editedAway.list},
		{"research/" + id, "A research report written by ChatGPT.", d.reports},
	} {
		taken := map[string]int{}
		for _, w := range group.list {
			if len(w.unplaced) > 0 {
				out.Note(place, "has an edit that could not be applied to its canvas, and is kept at the end of it")
			}
			if doc := w.document("chatgpt/"+group.folder+"/", taken); !words.IsBlank(doc.Content) {
				doc.Summary = group.summary
				all = append(all, doc)
			}
		}
	}
	stored := importer.Shared(out, "chatgpt documents", func() map[string]bool { return map[string]bool{} })
	for _, doc := range d.lasting {
		if !stored[doc.Path] {
			stored[doc.Path], all = true, append(all, doc)
		}
	}
	for _, doc := range all {
		doc.Created, doc.Updated = cmp.Or(doc.Created, c.Created), cmp.Or(doc.Updated, c.Created)
		if _, err := out.Document(place, doc); err != nil {
			return err
		}
	}
	return nil
}
