package rows

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Other programs' exports and logs have a text and a time too, but they mix notices and
// events with speech. Read as plain messages, those would become somebody's words.

const foreignExport = "is an export or a log of an unknown program: its records have types, levels or branches, " +
	"so not all of them are messages; convert it to rows of timestamp, role, author and content"

// plainTypes is the types that say no more than that a record is a message.
var plainTypes = strings.Fields("message msg text chat sms mms imessage incoming outgoing sent received")

func isPlainType(label string) bool {
	label = words.Keyword(label)
	_, isRole := roles[label]
	return label == "" || isRole || slices.Contains(plainTypes, label)
}

// isForeign reports whether the records under prefix are more than a list of messages.
func isForeign(s *importer.Sample, prefix string) bool {
	has := func(name string) bool { return s.Fields[prefix+name] }
	switch {
	case has("childrenIds"):
		return true
	case fieldLayout(s, prefix)[colRole] >= 0: // each record says whose it is
		return false
	case has("level"), has("severity"):
		return true
	}
	for label := range s.Types[prefix] {
		if !isPlainType(label) {
			return true
		}
	}
	return false
}

func advise(s *importer.Sample) string {
	for _, prefix := range []string{"", wrapped} {
		if fieldLayout(s, prefix).holdsJSONMessages() && isForeign(s, prefix) {
			return foreignExport
		}
	}
	return ""
}

// roleByType returns what a record's other members say of its role: a role's
// name, "system" if it is no speech, or "" if they say nothing.
func roleByType(record jsonfile.Members[jsontext.Value]) (role string) {
	for _, m := range record {
		isFlag := m.Value.Kind() == 't' && strings.TrimPrefix(words.Keyword(string(m.Name)), "is") == "system"
		if !isFlag && (m.Value.Kind() != '"' || !importer.NamesType(string(m.Name))) {
			continue
		}
		label := words.Keyword(string(m.Value))
		if isFlag || !isPlainType(label) {
			return "system"
		}
		if _, ok := roles[label]; ok {
			role = label
		}
	}
	return role
}
