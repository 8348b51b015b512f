// Package geminitakeout reads the Gemini activity in a Google Takeout, as JSON or as HTML.
package geminitakeout

import (
	"cmp"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/extract"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/dates"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Formats lists what this package reads.
var Formats = importer.Formats{
	{Name: source, About: "Gemini's activity in Google Takeout", Recognise: isJSON, Read: reading(eachJSONActivity)},
	{Name: source, Recognise: isPage, Read: reading(eachPageActivity)},
}

const source = "gemini"

// activity is one record of My Activity: for the most part, a prompt and its reply.
type activity struct {
	product      string
	title        string // the prompt, after a translated label
	reply        string // HTML
	canvas       string // the text of a document that the model made
	conversation string
	files        []string
	time         time.Time
	badTime      string // why the time is zero, if that is known
}

// eachActivity streams the records of a file in one of the two forms.
type eachActivity func(r io.Reader, out *importer.Output, use func(place string, a *activity) error) error

var (
	// Gemini was first called Bard.
	productName      = regexp.MustCompile(`Gemini|\bBard\b`)
	conversationLink = regexp.MustCompile(`gemini\.google\.com/(?:u/\d+/)?(?:app|gem/[\w-]+)/(?:c_)?([\w-]+)`)
)

func conversationIn(text string) string {
	if match := conversationLink.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

type reader struct {
	out    *importer.Output
	labels *labels
	alike  chat.Repeats
}

func reading(each eachActivity) func(*importer.Input, *importer.Output) error {
	return func(in *importer.Input, out *importer.Output) error {
		r := reader{out: out, labels: newLabels(in, out, each)}
		return each(in.Text(), out, r.activity)
	}
}

func (r *reader) activity(place string, a *activity) error {
	if !productName.MatchString(a.product) {
		r.out.LeaveOut("activity in other products")
		return nil
	}
	prompt, isPrompt := r.labels.prompt(a)
	switch isCanvas := !isPrompt && a.canvas != "" && strings.Contains(a.title, "Canvas"); {
	case !isPrompt && !isCanvas && a.reply == "":
		r.out.LeaveOut("records of other activity")
		return nil
	case a.time.IsZero():
		r.out.Skip(place, cmp.Or(a.badTime, dates.BadTime))
		return nil
	case isCanvas:
		return r.canvas(place, a)
	}
	// The two forms differ in spacing and in fractions of a second, and must give the same ids.
	second := a.time.Truncate(time.Second)
	key := importer.Digest(22, strconv.FormatInt(second.Unix(), 10), strings.Join(strings.Fields(prompt), " "))
	key += strconv.Itoa(r.alike.Count(second, key))
	for _, said := range []chat.Turn{
		{Role: memory.RoleUser, Time: a.time, Text: prompt, Files: a.files},
		{Role: memory.RoleAssistant, Time: a.time, Text: extract.HTMLText(a.reply)},
	} {
		if words.IsBlank(said.Text) {
			continue
		}
		// An exchange that names no conversation is one of its own: any grouping would be a guess.
		err := chat.AddScattered(r.out, place, memory.Message{
			ID: source + "-" + key + said.Role[:1], Role: said.Role, Source: source,
			Conversation: chat.UsableID(source + "-" + cmp.Or(a.conversation, key)),
			Time:         a.time, Content: said.Text, Metadata: said.Metadata(),
		}, "")
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) canvas(place string, a *activity) error {
	title := words.ShortName(strings.TrimPrefix(a.title, "Created Gemini Canvas titled "))
	folder := source + "/canvas/" + importer.Digest(10, strconv.FormatInt(a.time.Unix(), 10))
	_, err := r.out.Document(place, memory.Document{
		Path:  folder + "/" + chat.FileName(title, map[string]int{}),
		Title: title, Content: a.canvas, Created: a.time, Updated: a.time,
	})
	return err
}
