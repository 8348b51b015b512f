package importer

import "strings"

const companionSuffix = " extras"

// Companion returns the format of a file that comes with an export but holds
// nothing new that was said, such as a list of members. Claiming it keeps it
// from being read as plain rows or as a note. The report counts it under kind.
func Companion(source, kind string, recognise func(*Sample) bool) Format {
	return Format{
		Name: source + companionSuffix, Recognise: recognise,
		Read: func(_ *Input, out *Output) error {
			out.LeaveOut(kind)
			return nil
		},
	}
}

// IsCompanion reports whether f was made by [Companion].
func (f *Format) IsCompanion() bool { return strings.HasSuffix(f.Name, companionSuffix) }
