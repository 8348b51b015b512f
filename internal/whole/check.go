package whole

import (
	"cmp"
	"crypto/sha256"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"mycelium/internal/memory"
)

// need returns an error that says problem, unless ok.
func need(ok bool, problem string) error {
	if ok {
		return nil
	}
	return memory.Errorf(memory.Invalid, "%s", problem)
}

func named(field, value string) error {
	return cmp.Or(need(value != "", field+" is missing"), memory.CheckName(field, value))
}

func dated(field string, t time.Time) error { return need(!t.IsZero(), field+" is missing") }

func sized(field, text string) error { return memory.CheckSize(field, len(text), memory.MaxText) }

// Check implements [Record].
func (m Message) Check() error { return m.Message.Check() }

// Check implements [Record].
func (d Document) Check() error {
	err := cmp.Or(memory.CheckPath("path", d.Path), sized("the document", d.Content), dated("created", d.Created), dated("updated", d.Updated),
		need(d.Revision == len(d.Past)+1, "revision does not follow the earlier revisions"))
	next := len(d.Content)
	for i, past := range slices.Backward(d.Past) {
		err = cmp.Or(err, dated("a revision's saved", past.Saved), need(past.Number == i+1, "the earlier revisions do not count up from 1"),
			need(past.Size >= 0 && (past.Text != nil || past.Size <= next), "a revision without a file is longer than the next"))
		next = past.Size
	}
	for _, link := range d.Publication.Links {
		err = cmp.Or(err, named("a share link's token", link.Token), dated("a share link's created", link.Created))
	}
	known := []memory.Visibility{"", memory.Private, memory.Public, memory.ByLink}
	return cmp.Or(err, need(slices.Contains(known, d.Publication.Visibility), "visibility must be private, public or link"))
}

// Check implements [Record].
func (f Fact) Check() error {
	err := cmp.Or(named("category", f.Category), named("key", f.Key), need(f.Value != "", "value is missing"), sized("value", f.Value),
		named("confidence", f.Confidence), dated("since", f.Since), dated("updated", f.Updated))
	for _, past := range f.Past {
		err = cmp.Or(err, dated("an earlier value's since", past.Since), dated("an earlier value's until", past.Until))
	}
	return err
}

// Check implements [Record].
func (e Entity) Check() error {
	err := cmp.Or(named("id", e.ID), named("type", e.Type), named("name", e.Name), dated("created", e.Created), dated("touched", e.Touched))
	for _, alias := range e.Aliases {
		err = cmp.Or(err, named("an alias", alias))
	}
	return err
}

// Check implements [Record].
func (l Link) Check() error {
	linkable := []memory.Kind{memory.KindMessage, memory.KindDocument, memory.KindFact}
	return cmp.Or(named("entity", l.Entity), need(slices.Contains(linkable, l.Item.Kind), "kind must be message, document or fact"),
		need(l.Item.ID != "", "the item's id is missing"), dated("created", l.Created))
}

// Check implements [Record].
func (t Task) Check() error {
	closed := []memory.Status{memory.Completed, memory.Skipped}
	return cmp.Or(named("id", t.ID), need(t.Content != "", "content is missing"), sized("content", t.Content), dated("created", t.Created),
		need(t.Status == memory.Pending || slices.Contains(closed, t.Status), "status must be pending, completed or skipped"),
		need(t.Outcome == "" || slices.Contains(closed, t.Outcome), "outcome must be completed or skipped"),
		need(t.Priority >= 1 && t.Priority <= 5, "priority must be from 1 to 5"), memory.CheckName("project", t.Project),
		need(t.Repeat.Every == 0 || !t.Anchor.Start.IsZero(), "a repeating task needs an anchor"))
}

// Check implements [Record].
func (m MindFile) Check() error {
	day, under := strings.CutPrefix(m.Name, SnapshotFolder+m.SnapshotOf+"/")
	if m.SnapshotOf == "" {
		day, under = m.Name, !strings.HasPrefix(m.Name, SnapshotFolder)
	}
	return cmp.Or(need(under, "a snapshot, and nothing else, is named "+SnapshotFolder+"NAME/DAY.md"), memory.CheckPath("name", cmp.Or(m.SnapshotOf, m.Name)),
		memory.CheckPath("name", day), sized("the mind file", m.Content), dated("updated", m.Updated))
}

// Check implements [Record].
func (a Attachment) Check() error {
	return cmp.Or(named("id", a.ID), memory.CheckName("filename", a.Filename), memory.CheckName("type", a.Type), dated("created", a.Created),
		need(a.Size > 0, "the file is empty"), need(a.Size <= memory.MaxAttachment, "the file is over the limit of "+memory.Size(memory.MaxAttachment)))
}

var metricName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)

func measured(metric memory.Metric, value float64) error {
	return cmp.Or(need(metricName.MatchString(string(metric)), "a metric's name must be like sleep_min"),
		need(!math.IsNaN(value) && !math.IsInf(value, 0), "a measurement is not a number"))
}

// Check implements [Record].
func (d HealthDay) Check() error {
	_, parseErr := time.Parse(time.DateOnly, d.Date)
	err := cmp.Or(need(parseErr == nil, "the date must be YYYY-MM-DD"), need(len(d.Values) > 0, "the day has no measurement"))
	for metric, value := range d.Values {
		err = cmp.Or(err, measured(metric, value))
	}
	return err
}

// Check implements [Record].
func (s HealthSample) Check() error {
	return cmp.Or(measured(s.Metric, s.Value), dated("start", s.Start), dated("end", s.End))
}

// Check implements [Record].
func (k TombstoneKey) Check() error {
	return need(len(k) == sha256.Size, "a key must be 64 hex digits")
}

// Check implements [Record].
func (t Tombstone) Check() error {
	return cmp.Or(need(len(t.Hash) == sha256.Size, "hash must be 64 hex digits"), named("kind", string(t.Kind)), dated("time", t.Time))
}

// Check implements [Record].
func (f Forgotten) Check() error {
	return cmp.Or(need(f.Item.ID != "", "id is missing"), dated("time", f.Time))
}
