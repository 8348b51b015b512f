// Package calendar counts local days and hours, and cuts them into windows.
package calendar

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Day is a local date, as days since 1970-01-01.
type Day int32

// Lengths in days.
const (
	Week  = 7
	Month = 30
	// longestHistory is ten years.
	longestHistory = 3653
)

const secondsInDay = 24 * 60 * 60

// DayOf returns t's date in t's own zone.
func DayOf(t time.Time) Day {
	year, month, day := t.Date()
	return Day(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsInDay)
}

// UTC returns the date as midnight in UTC, for formatting.
func (d Day) UTC() time.Time { return time.Unix(int64(d)*secondsInDay, 0).UTC() }

func (d Day) String() string { return d.UTC().Format(time.DateOnly) }

// MarshalText writes the date as YYYY-MM-DD.
func (d Day) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads YYYY-MM-DD.
func (d *Day) UnmarshalText(text []byte) error {
	t, err := time.Parse(time.DateOnly, string(text))
	*d = DayOf(t)
	return err
}

// Monday returns the first day of d's week.
func (d Day) Monday() Day {
	const epochWeekday = 3 // 1970-01-01 was a Thursday
	return d - ((d+epochWeekday)%Week+Week)%Week
}

// FirstOfMonth returns the first day of d's calendar month.
func (d Day) FirstOfMonth() Day { return d + 1 - Day(d.UTC().Day()) }

// Moment is an instant, with the local day and hour it fell in.
type Moment struct {
	Milli int64 // Unix time
	Day   Day
	Hour  int8
}

// MomentOf returns t as a moment of t's own zone.
func MomentOf(t time.Time) Moment { return Moment{t.UnixMilli(), DayOf(t), int8(t.Hour())} }

// Bucket numbers the stretch of so many hours, counted from midnight, that
// holds m. The hours must divide a day.
func (m Moment) Bucket(hours int) int { return int(m.Day)*(24/hours) + int(m.Hour)/hours }

// BlockHours is the length of a visit's block, and of a session.
const BlockHours = 4

// Span is the days from Start up to, but not including, End.
type Span struct {
	Start Day `json:"start"`
	End   Day `json:"end"`
}

// Always holds every day.
var Always = Span{math.MinInt32, math.MaxInt32}

// Last returns the span's last day.
func (s Span) Last() Day { return s.End - 1 }

// Holds reports whether d is one of the span's days.
func (s Span) Holds(d Day) bool { return s.Start <= d && d < s.End }

// Covers reports whether all of other lies inside s.
func (s Span) Covers(other Span) bool { return s.Start <= other.Start && other.End <= s.End }

// Bounds returns the place of the first of items that falls in a span, and of
// the one after the last. The items must be in order of day.
func Bounds[T any](items []T, span Span, dayOf func(T) Day) (from, to int) {
	byDay := func(item T, day Day) int { return cmp.Compare(dayOf(item), day) }
	from, _ = slices.BinarySearchFunc(items, span.Start, byDay)
	to, _ = slices.BinarySearchFunc(items, span.End, byDay)
	return from, max(from, to)
}

// Within returns the items inside a span's [Bounds].
func Within[T any](items []T, span Span, dayOf func(T) Day) []T {
	from, to := Bounds(items, span, dayOf)
	return items[from:to]
}

// History returns the finished days that windows are cut from: those from the
// first message until every window has passed the last, ten years at most.
func History(first, last, today Day) Span {
	end := min(today, last+Month+1)
	return Span{min(max(first, end-longestHistory), end), end}
}

// Stepping is a way of cutting history into windows.
type Stepping string

// The ways of cutting history.
const (
	Daily         Stepping = "daily"
	WeeklyRolling Stepping = "weekly_rolling"
	WeeklyStep    Stepping = "weekly_step"
	Monthly       Stepping = "monthly"
)

// Steppings lists every [Stepping].
var Steppings = []Stepping{Daily, WeeklyRolling, WeeklyStep, Monthly}

// Windows returns the complete windows of a history, oldest first. Those that
// step by weeks start no earlier than the Monday of its first day.
func (s Stepping) Windows(history Span) []Span {
	length, stride, end := Day(1), Day(1), history.Start+1
	switch s {
	case Daily:
	case WeeklyRolling:
		length, end = Week, history.Start+Week
	case WeeklyStep:
		length, stride, end = Week, Week, history.Start.Monday()+Week
	case Monthly:
		length, stride, end = Month, Week, (history.Start.Monday() + Month + Week - 1).Monday()
	}
	var windows []Span
	for ; end <= history.End; end += stride {
		windows = append(windows, Span{end - length, end})
	}
	return windows
}
