// Package calendar imports calendars (ics). Each event becomes a document,
// because an event has no speaker and a later export may change it.
package calendar

import (
	"cmp"
	"strconv"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/contentline"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Formats reads iCalendar files.
var Formats = importer.Formats{{
	Name: "ics", About: "calendars as ics", Read: read,
	Recognise: func(s *importer.Sample) bool { return contentline.Opens(s, "VCALENDAR") },
}}

// An event is a VEVENT, or a VTODO or VJOURNAL, which are read alike.
type event struct {
	*contentline.Block
	// dropped holds the occurrences of a series that were cancelled or have an entry of their own.
	dropped []contentline.Property
}

// A key is what stays the same when an event changes.
type key struct{ uid, occurrence string }

func (e *event) key() key {
	uid := cmp.Or(e.Text("UID"), e.Text("SUMMARY")+"\n"+e.Text("DTSTART")+"\n"+e.Text("LOCATION"))
	return key{uid, e.Text("RECURRENCE-ID")}
}

func (e *event) sequence() int {
	n, _ := strconv.Atoi(e.Text("SEQUENCE")) // An event that was never changed may have none.
	return n
}

// read holds a file's events until its end, since a later one may replace an earlier one.
func read(in *importer.Input, out *importer.Output) error {
	var events []*event
	byKey := map[key]*event{}
	zones := newZones(out.Zone())
	err := contentline.EachBlock(in, out, func(b *contentline.Block) {
		switch b.Name {
		case "STANDARD", "DAYLIGHT":
			zones.define(b)
		case "VEVENT", "VTODO", "VJOURNAL":
			e := &event{Block: b}
			earlier := byKey[e.key()]
			if earlier == nil {
				events, byKey[e.key()] = append(events, e), e
				return
			}
			if out.LeaveOut("earlier versions of events"); e.sequence() >= earlier.sequence() {
				*earlier = *e
			}
		}
	})
	if err != nil {
		return err
	}
	for _, e := range events {
		if k := e.key(); k.occurrence != "" && byKey[key{uid: k.uid}] != nil {
			series := byKey[key{uid: k.uid}]
			series.dropped = append(series.dropped, e.First("RECURRENCE-ID"))
		}
	}
	for _, e := range events {
		if err := store(out, e, zones); err != nil {
			return err
		}
	}
	return nil
}

func store(out *importer.Output, e *event, zones *zones) error {
	calendar := cmp.Or(e.Parent, &contentline.Block{})
	if words.Keyword(e.Text("STATUS")) == "cancelled" || words.Keyword(calendar.Text("METHOD")) == "cancel" {
		out.LeaveOut("cancelled events")
		return nil
	}
	zones.setHome(calendar.Text("X-WR-TIMEZONE"))
	start, ok := zones.moment(e.First("DTSTART"))
	if !ok && e.Name == "VEVENT" {
		out.Skip(e.Place, "is an event without a start that can be read")
		return nil
	}
	// The document is dated by its event, so that a search by date finds it. It cannot be dated in the future.
	date := start.Time
	if !ok || date.After(time.Now()) {
		changed, _ := zones.moment(contentline.Property{Value: cmp.Or(e.Text("LAST-MODIFIED"), e.Text("CREATED"))})
		date = changed.Time
	}
	k, title := e.key(), cmp.Or(words.ShortName(e.Text("SUMMARY")), "Untitled event")
	_, err := out.Document(e.Place, memory.Document{
		Path: "calendar/" + importer.Digest(16, k.uid, k.occurrence), Title: title,
		Folder:  words.ShortName(calendar.Text("X-WR-CALNAME")),
		Content: describe(e, zones), Created: date.UTC(), Updated: date.UTC(),
	})
	return err
}
