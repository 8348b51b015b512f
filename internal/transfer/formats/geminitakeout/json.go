package geminitakeout

import (
	"cmp"
	"io"
	"regexp"
	"strings"

	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/importer"
)

type record struct {
	Header   jsonfile.Scalar                `json:"header"`
	Products jsonfile.List[jsonfile.Scalar] `json:"products"`
	Title    jsonfile.Scalar                `json:"title"`
	TitleURL jsonfile.Scalar                `json:"titleUrl"`
	Time     jsonfile.Scalar                `json:"time"`
	Details  jsonfile.List[link]            `json:"details"`
	Subtitle jsonfile.List[link]            `json:"subtitles"`
	Image    jsonfile.Scalar                `json:"imageFile"`
	Files    jsonfile.List[jsonfile.Scalar] `json:"attachedFiles"`
	Reply    jsonfile.List[jsonfile.Object[struct {
		HTML jsonfile.Scalar `json:"html"`
	}]] `json:"safeHtmlItem"`
}

type link = jsonfile.Object[struct {
	Name jsonfile.Scalar `json:"name"`
	URL  jsonfile.Scalar `json:"url"`
}]

// productField tells Gemini's activity from that of other products, which has the same shape.
var productField = regexp.MustCompile(`"(?:header|products)"\s*:\s*\[?\s*"[^"]*(?:` + productName.String() + `)`)

func isJSON(s *importer.Sample) bool {
	f := s.Fields
	return f["title"] && f["time"] && (f["header"] || f["products"]) && productField.Match(s.Opening)
}

func eachJSONActivity(r io.Reader, out *importer.Output, use func(string, *activity) error) error {
	return jsonfile.EachLine(r, out, false, func(place string, r *record) error {
		a := activity{
			product: string(r.Header), title: strings.TrimSpace(string(r.Title)), time: r.Time.Time(),
			conversation: conversationIn(string(r.TitleURL)), files: []string{string(r.Image)},
		}
		if len(r.Products) > 0 {
			a.product += " " + string(r.Products[0])
		}
		for _, detail := range r.Details {
			a.conversation = cmp.Or(a.conversation, conversationIn(string(detail.Value.URL)))
		}
		for _, name := range r.Files {
			a.files = append(a.files, string(name))
		}
		a.reply = r.replyHTML()
		if len(r.Subtitle) > 0 {
			a.canvas = string(r.Subtitle[0].Value.Name)
		}
		return use(place, &a)
	})
}

func (r *record) replyHTML() string {
	var parts []string
	for _, item := range r.Reply {
		parts = append(parts, string(item.Value.HTML))
	}
	return strings.TrimSpace(strings.Join(parts, "<p>"))
}
