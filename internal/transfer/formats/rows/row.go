// Package rows reads messages from any CSV or JSON whose columns have common names.
package rows

import (
	"cmp"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/dates"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Formats lists what this package reads.
var Formats = importer.Formats{
	{Name: "csv", About: "messages as CSV or JSON Lines", Recognise: isCSV, Read: rowSource(eachCSVRow).read},
	{Name: "jsonl", Recognise: isWrappedRows, Read: rowSource(eachWrappedRow).read},
	{Name: "jsonl", Recognise: isJSONRows, Read: rowSource(eachJSONRow).read, Advise: advise},
}

// column is a field of a generic message, in CSV or JSON.
type column int

const (
	colContent column = iota
	colTime
	colClock // the time of day, where the date has a column to itself
	colAuthor
	colRole
	colID
	colConversation
	colSource
	colPinned
	colSensitive
	colMetadata
	colType // no column, but the result of [roleByType]
	columnCount
)

// columnNames lists the keywords of each column's names, the likeliest first.
var columnNames = [columnCount][]string{
	colContent: strings.Fields("content text messagetext messagebody messagecontent body message msg contents"),
	colTime: strings.Fields(`timestamp datetime createdat created createtime sentat datesent messagedate readabledate
		date timestampms timestamputc ts time sent when`),
	colClock:  {"time"},
	colAuthor: strings.Fields("author authorname sendername sender from speaker username user name contactname"),
	colRole:   {"role"},
	colID:     {"id", "messageid", "uuid"},
	colConversation: strings.Fields("conversationid conversation threadid thread chatid chat chatsession sessionid " +
		"channel"),
	colSource:    {"source"},
	colPinned:    {"pinned"},
	colSensitive: {"sensitive"},
	colMetadata:  {"metadata"},
}

// layout says where each column is among some fields, or -1.
type layout [columnCount]int

func layoutOf(names []string) (l layout) {
	keywords := make([]string, len(names))
	for i, name := range names {
		keywords[i] = words.Keyword(name)
	}
	for c, candidates := range columnNames {
		l[c] = -1
		for i := 0; i < len(candidates) && l[c] < 0; i++ {
			l[c] = slices.Index(keywords, candidates[i])
		}
	}
	if l[colClock] == l[colTime] {
		l[colClock] = -1
	}
	return l
}

// holdsMessages reports whether there is a column of text, and one of times or speakers.
func (l layout) holdsMessages() bool {
	return l[colContent] >= 0 && max(l[colTime], l[colRole], l[colAuthor]) >= 0
}

// row is the fields of one generic message.
type row [columnCount]string

func (l layout) row(fields []string) (r row) {
	for c, i := range l {
		if i < 0 || i >= len(fields) {
			continue
		}
		if r[c] = fields[i]; column(c) != colContent {
			r[c] = strings.TrimSpace(r[c])
		}
	}
	return r
}

// stamp reads the row's time, if that is not a bare number.
func (r *row) stamp() (dates.Stamp, bool) {
	s, ok := dates.Parse(r[colTime])
	if ok && !s.HasClock && r[colClock] != "" {
		return dates.Parse(r[colTime] + " " + r[colClock])
	}
	return s, ok
}

var (
	unixStamp   = regexp.MustCompile(`^(\d{9,10})(?:[.,](\d+)|(\d{3}|\d{6}|\d{9})(?:\.\d+)?)?$`)
	serialStamp = regexp.MustCompile(`^[3-6]\d{4}(?:[.,]\d+)?$`) // a spreadsheet's days since 1899
)

func (r *row) time(order importer.DateOrder, out *importer.Output) time.Time {
	at, s, isStamp := r.moment()
	if isStamp {
		return dates.LocalTime(out, s, order)
	}
	return at
}

// moment returns the row's time if that is absolute, and otherwise its stamp if it has one.
func (r row) moment() (at time.Time, s dates.Stamp, isStamp bool) {
	text := r[colTime]
	if m := unixStamp.FindStringSubmatch(text); m != nil {
		return time.UnixMilli(int64(words.Number(m[1]))*1000 + int64(words.Number((m[2] + m[3] + "000")[:3]))).UTC(), s,
			false
	}
	if serialStamp.MatchString(text) {
		days, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64) // the pattern admits only numbers
		wall := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC).Add(time.Duration(math.Round(days*86400)) * time.Second)
		if r[colTime] = wall.Format(time.DateTime); days == math.Trunc(days) {
			r[colTime] = wall.Format(time.DateOnly)
		}
	}
	s, isStamp = r.stamp()
	return at, s, isStamp
}

var roles = words.Lookup(map[string]string{
	memory.RoleUser: "user human me person", memory.RoleAssistant: "assistant ai bot model gpt",
	"": "system developer tool function", // not speech
})

// rowSource hands use every row of a file.
type rowSource func(r io.Reader, out *importer.Output, use func(place string, r *row) error) error

// read stores generic messages, after a first pass that finds the order of their dates.
func (each rowSource) read(in *importer.Input, out *importer.Output) error {
	var survey dates.Survey
	var clues importer.Sampler
	if err := each(in.Preview(), out.Discard(), func(place string, r *row) error {
		if s, ok := r.stamp(); ok {
			survey.Add(place, s, false)
		}
		kept := *r
		clues.Add("", len(r[colContent]), func() importer.Clue { return kept.clue(out.Discard(), 0) })
		return nil
	}); err != nil {
		return err
	}
	if err := out.Recall(clues.Chat()); err != nil {
		return err
	}
	order, ok := survey.Decide(out, false)
	if !ok {
		return nil
	}
	var alike chat.Repeats
	conversations := map[string]bool{"": true}
	return each(in.Text(), out, func(place string, r *row) error {
		m, fault := r.message(order, out)
		if fault != "" {
			out.Skip(place, fault)
			return nil
		}
		if m.Role == "" {
			out.LeaveOut("system and tool messages")
			return nil
		}
		if m.ID = chat.UsableID(r[colID]); len(r[colID]) < memory.MinUniqueID {
			m.ID = r.derivedID(m, out.Options.Me)
			repeat := alike.Count(m.Time, m.ID)
			m.ID = numbered(m.ID, repeat)
			m.Former = out.Former(order, true, func() importer.Clue { return r.clue(out.Discard(), repeat) })
		}
		kept, err := out.Message(place, m)
		if kept && !conversations[m.Conversation] {
			conversations[m.Conversation] = true
			out.Report.Conversations++
		}
		return err
	})
}

// message returns the row without an id, or why it is bad.
func (r *row) message(order importer.DateOrder, out *importer.Output) (m memory.Message, fault string) {
	m = memory.Message{
		Author: words.ShortName(r[colAuthor]), Source: cmp.Or(words.ShortName(r[colSource]), memory.SourceRows),
		Conversation: chat.UsableID(r[colConversation]), Content: r[colContent], Time: r.time(order, out),
	}
	m.Role, m.Author = r.speaker(out)
	m.Unconfirmed = r[colRole]+r[colType]+r[colAuthor] == "" // the row does not say whose it is
	// A value that is not understood counts as sensitive, to be safe.
	m.Pinned, m.Sensitive = booleans[words.Keyword(r[colPinned])], r[colSensitive] != ""
	if on, known := booleans[words.Keyword(r[colSensitive])]; known {
		m.Sensitive = on
	}
	if meta := jsontext.Value(r[colMetadata]); meta.Kind() == '{' && meta.Compact() == nil && len(meta) > 2 {
		m.Metadata = string(meta)
	}
	switch {
	case m.Role == "":
	case words.IsBlank(m.Content):
		fault = "has no text"
	case r[colTime] == "":
		fault = "has no time; give each message a timestamp"
	case m.Time.IsZero():
		fault = dates.BadTime
	}
	return m, fault
}

// speaker returns the row's role, which is "" for one that is not speech, and its author.
func (r *row) speaker(out *importer.Output) (role, author string) {
	author = words.ShortName(r[colAuthor])
	label := words.Keyword(cmp.Or(r[colRole], r[colType]))
	if role, known := roles[label]; known {
		return role, author
	}
	if label == memory.RoleOther {
		return memory.RoleOther, author
	}
	author = cmp.Or(author, words.ShortName(r[colRole]))
	switch name := words.Keyword(author); {
	case name == memory.RoleUser || name == memory.RoleAssistant:
		return name, ""
	case author == "" || name == "me":
		return memory.RoleUser, author
	}
	return out.RoleOf(author), author
}

var booleans = words.Lookup(map[bool]string{
	true: "true yes y 1 x wahr vrai verdadero", false: "false no n 0 falsch faux falso null",
})
