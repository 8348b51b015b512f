package importer

// Format is one kind of file that can be imported.
type Format struct {
	// Name is how reports call the format, such as "chatgpt".
	Name string
	// About names the format in the list of what is accepted. It may be empty
	// if another format's covers it.
	About string
	// Recognise reports whether the file that opens with the sample is of this format.
	Recognise func(*Sample) bool
	// Read streams the file's records to out, and tells out of any bad ones. An
	// error that it returns is reported as damage to the file, unless it came
	// from out: that one ends the import.
	Read func(in *Input, out *Output) error
	// Advise, if set, is asked about each file that no format recognises. For a
	// near miss it returns what to do, as a [Note]'s reason, and otherwise "".
	Advise func(*Sample) string
	// NamedByPath says that a file becomes a document at [Input.DocumentPath].
	NamedByPath bool
	// MayBeEmpty says that a file without a record is normal, and no error.
	MayBeEmpty bool
}

// Formats is a list of formats, in the order in which they are tried.
type Formats []Format

// find returns the first format that recognises s, or nil.
func (formats Formats) find(s *Sample) *Format {
	for i := range formats {
		if formats[i].Recognise(s) {
			return &formats[i]
		}
	}
	return nil
}

// accepted lists the formats for a person.
func (formats Formats) accepted() string {
	var list string
	for _, f := range formats {
		if f.About != "" {
			list += f.About + "; "
		}
	}
	return list + "a Mycelium export or V1 vault"
}
