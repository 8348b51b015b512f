package importer

import (
	"archive/zip"
	"cmp"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/memory"
)

// Bounds on a report's size.
const (
	maxFiles   = 1000
	maxIgnored = 100
	maxNotes   = 20
)

// Report says what an import found. It never holds a message's text or a title.
type Report struct {
	// Files lists the files that were recognised or could not be read. Past
	// 1,000, one last entry sums up the rest.
	Files []FileReport `json:"files"`
	// Ignored lists up to 100 files that are not exports, and MoreIgnored
	// counts the others.
	Ignored     []Note `json:"ignored"`
	MoreIgnored int    `json:"moreIgnored,omitzero"`
}

// FileReport says what one file held.
type FileReport struct {
	// Name is the file's path. That of a zip's entry continues the zip's own.
	Name string `json:"name"`
	// Format is such as "chatgpt" or "notes", or empty if the file could not be read.
	Format        string `json:"format"`
	Conversations int    `json:"conversations"` // those that gave a record
	Messages      int    `json:"messages"`
	Documents     int    `json:"documents"`
	Entities      int    `json:"entities,omitzero"`
	Observations  int    `json:"observations,omitzero"`
	Relations     int    `json:"relations,omitzero"`
	HealthRecords int    `json:"healthRecords,omitzero"` // of any type, kept or not
	Workouts      int    `json:"workouts,omitzero"`
	Omitted       int    `json:"omitted,omitzero"` // left out on purpose: the sum of LeftOut
	Empty         int    `json:"empty"`            // conversations in which nothing was said
	Skipped       int    `json:"skipped"`          // bad records
	// LeftOut counts what was left out on purpose, by kind, such as "notices".
	LeftOut map[string]int `json:"leftOut,omitzero"`
	// NoOwner is set if people spoke, and none of them is known to be the owner.
	NoOwner bool `json:"noOwner,omitzero"`
	// Zone is the time zone that was assumed, if the file left one out.
	Zone string `json:"zone,omitzero"`
	// Notes gives the first 20 reasons for skipping and other oddities, and
	// MoreNotes counts the others.
	Notes     []Note `json:"notes"`
	MoreNotes int    `json:"moreNotes,omitzero"`
	// Damage is the first place where the file was cut short, corrupt, locked
	// or past a limit. It is nil if the whole file was read.
	Damage *Note `json:"damage,omitzero"`
}

// Note is a remark such as "conversation 2", "has no mapping". An empty Place
// means the whole file.
type Note struct {
	Place  string `json:"place"`
	Reason string `json:"reason"`
}

// String joins the place and the reason into a sentence.
func (n Note) String() string { return strings.TrimSpace(n.Place + " " + n.Reason) }

// OrFile is [Note.String], with subject standing in for an empty place.
func (n Note) OrFile(subject string) string { return cmp.Or(n.Place, subject) + " " + n.Reason }

// Damaged reports whether some input could not be read to its end, so that
// the import is incomplete.
func (r Report) Damaged() bool { return r.Total().Damage != nil }

// NotTaken counts all that was left out, skipped or ignored, by kind. It is nil if nothing was.
func (r Report) NotTaken() (counts map[string]int) {
	total := r.Total()
	add := func(kind string, n int) {
		if n > 0 && counts == nil {
			counts = map[string]int{}
		}
		if n > 0 {
			counts[kind] += n
		}
	}
	for kind, n := range total.LeftOut {
		add(kind, n)
	}
	add("empty conversations", total.Empty)
	add("bad records", total.Skipped)
	add("files that are not exports", len(r.Ignored)+r.MoreIgnored)
	return counts
}

// Total sums up the files. Its notes and damage name the file in their place.
func (r Report) Total() FileReport {
	var total FileReport
	for _, f := range r.Files {
		total.merge(f)
	}
	return total
}

func (r *Report) add(f FileReport) {
	if len(r.Files) < maxFiles {
		r.Files = append(r.Files, f)
		return
	}
	if len(r.Files) == maxFiles {
		r.Files = append(r.Files, FileReport{Name: "other files"})
	}
	r.Files[maxFiles].merge(f)
}

// ignore lists a file that is not an export. Images come by the thousand, so
// they may fill only the start of the list.
func (r *Report) ignore(name, reason string) {
	if n := len(r.Ignored); n >= maxIgnored || n >= maxNotes && reason == notText {
		r.MoreIgnored++
		return
	}
	r.Ignored = append(r.Ignored, Note{name, reason})
}

// AddNote adds a note, or only counts it if the list is full.
func (f *FileReport) AddNote(n Note) {
	if len(f.Notes) == maxNotes {
		f.MoreNotes++
		return
	}
	f.Notes = append(f.Notes, n)
}

func (f *FileReport) leaveOut(kind string, n int) {
	if f.LeftOut == nil {
		f.LeftOut = map[string]int{}
	}
	f.LeftOut[kind] += n
	f.Omitted += n
}

// merge adds another file's counts and notes to f.
func (f *FileReport) merge(other FileReport) {
	within := func(n Note) Note {
		return Note{strings.TrimSuffix(other.Name+": "+n.Place, ": "), n.Reason}
	}
	f.Conversations += other.Conversations
	f.Messages += other.Messages
	f.Documents += other.Documents
	f.Entities += other.Entities
	f.Observations += other.Observations
	f.Relations += other.Relations
	f.HealthRecords += other.HealthRecords
	f.Workouts += other.Workouts
	for kind, n := range other.LeftOut {
		f.leaveOut(kind, n)
	}
	f.Zone = cmp.Or(f.Zone, other.Zone)
	f.Empty += other.Empty
	f.Skipped += other.Skipped
	f.MoreNotes += other.MoreNotes
	for _, n := range other.Notes {
		f.AddNote(within(n))
	}
	if f.Damage == nil && other.Damage != nil {
		f.Damage = new(within(*other.Damage))
	}
}

// errIfEmpty returns an error if the import gave no record.
func (r *Report) errIfEmpty(mayBeEmpty bool, accepted string) error {
	total := r.Total()
	var cause string
	switch ignored := len(r.Ignored) + r.MoreIgnored; {
	case total.Messages+total.Documents+total.Entities+total.HealthRecords+total.Workouts > 0:
		return nil
	case total.Damage != nil:
		cause = total.Damage.String()
	case total.Skipped > 0:
		cause = fmt.Sprintf("every record was skipped (%s)", total.Notes[0])
	case mayBeEmpty:
		return nil
	case len(r.Files) > 0:
		cause = r.Files[0].Name + " holds no text and no measurement"
	case ignored == 0:
		cause = "no files were found"
	case ignored == 1:
		cause = r.Ignored[0].String()
	default:
		cause = fmt.Sprintf("none of the %d files can be imported (%s)", ignored, r.bestExplanation())
	}
	return memory.Errorf(memory.Invalid, "nothing was imported: %s. Accepted: %s", cause, accepted)
}

// bestExplanation returns the ignored file that best explains an empty import.
func (r *Report) bestExplanation() Note {
	for _, n := range r.Ignored {
		if !slices.Contains([]string{notText, unknownText, unknownJSON, webPage, programFolder}, n.Reason) {
			return n
		}
	}
	return r.Ignored[0]
}

// Explain words a failure to read as a note's reason.
func Explain(err error) string {
	if e, ok := errors.AsType[*memory.Error](err); ok {
		return e.Message
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return "cannot be read: " + e.Err.Error()
	}
	// The decoder's own words could quote the text.
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok && !errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Sprintf("is not valid JSON at byte %d; use the file as it was exported", e.ByteOffset)
	}
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, zip.ErrAlgorithm):
		return "is compressed in a way that is not supported; unzip it and import the folder"
	case errors.Is(err, zip.ErrChecksum):
		return "does not match the zip's checksum; download the export again"
	case corrupt, errors.Is(err, zip.ErrFormat):
		return "is in a damaged zip; download the export again"
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return "is cut short; download the export again"
	}
	return "cannot be read: " + err.Error()
}
