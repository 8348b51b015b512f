package memory

import (
	"crypto/rand"
	"strings"
	"time"
)

// NewID returns 80 random bits as 16 characters: short enough for a model to
// copy, long enough never to repeat.
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

// Document is the current revision of a text kept under a path.
type Document struct {
	Path     string
	Title    string
	Summary  string
	Folder   string
	Canvas   string
	Content  string
	Revision int // counts from 1
	Created  time.Time
	Updated  time.Time
	Marks
}

// Ref names the document.
func (d *Document) Ref() Ref { return Ref{KindDocument, d.Path} }

// Revision describes one saved version of a document.
type Revision struct {
	Number int
	Saved  time.Time
	Size   int // in bytes
}

// Visibility says who can read a document's page.
type Visibility string

// The visibilities of a document.
const (
	Private Visibility = "private"
	Public  Visibility = "public"
	ByLink  Visibility = "link"
)

// Publication is a document's standing on the public server.
type Publication struct {
	Slug       string // empty until first published
	Visibility Visibility
	Visits     int
	Readers    int // visits in the last five minutes
	Links      []ShareLink
}

// ShareLink is an unguessable way to one document.
type ShareLink struct {
	Token   string
	Created time.Time
	Expires time.Time // zero for never
}

// Fact is the current value of a category and key.
type Fact struct {
	Category   string
	Key        string
	Value      string
	Confidence string
	Since      time.Time // when it took this value
	Updated    time.Time // when it was last stated
	Marks
}

// Ref names the fact.
func (f *Fact) Ref() Ref { return FactRef(f.Category, f.Key) }

// PastValue is a value that a fact once had.
type PastValue struct {
	Value      string
	Confidence string
	Since      time.Time
	Until      time.Time
}

// Entity is a person, project, place or organisation.
type Entity struct {
	ID      string
	Type    string
	Name    string
	Aliases []string
	Summary string
	Created time.Time
	Touched time.Time // when it was last changed or linked
	Marks
}

// Ref names the entity.
func (e *Entity) Ref() Ref { return Ref{KindEntity, e.ID} }

// Attachment describes an uploaded file.
type Attachment struct {
	ID       string
	Filename string
	Type     string // the media type its sender gave
	Size     int64
	Created  time.Time
}

// Ref names the attachment.
func (a *Attachment) Ref() Ref { return Ref{KindAttachment, a.ID} }

// HealthDay holds one day's measurements, dated in the zone they were taken
// in. A metric that was not measured is absent, never zero.
type HealthDay struct {
	Date   string // YYYY-MM-DD
	Values map[Metric]float64
}

// Metric names a daily health measurement.
type Metric string

// The health metrics. Durations are in minutes.
const (
	Sleep          Metric = "sleep_min"
	SleepDeep      Metric = "sleep_deep_min"
	SleepREM       Metric = "sleep_rem_min"
	SleepCore      Metric = "sleep_core_min"
	HRV            Metric = "hrv_ms"
	RestingHR      Metric = "resting_hr_bpm"
	Steps          Metric = "steps"
	ActiveEnergy   Metric = "active_energy_kcal"
	Workouts       Metric = "workouts"
	WorkoutMinutes Metric = "workout_min"
	MindfulMinutes Metric = "mindful_min"
	// These two are times of day, in minutes after midnight.
	Bedtime Metric = "bedtime_min"
	Waking  Metric = "waking_min"
	// WorkoutsOf starts the name of the count of one type, as in workouts_of_yoga.
	WorkoutsOf Metric = "workouts_of_"
)
