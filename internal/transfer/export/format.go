// Package export writes a whole vault as a folder of open formats, and reads such
// a folder back. docs/export.md specifies it.
package export

import (
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// Manifest is the name of the file that marks a folder as an export.
const Manifest = "mycelium-export.json"

// version grows only with a change that an older reader would misread. Version 2 has the role "other".
const version = 2

// accessFile is there only to be read by people: no import takes it.
const accessFile = "access-log.jsonl"

// The folders that hold the text and bytes of items.
const (
	documentsFolder   = "documents"
	revisionsFolder   = "revisions"
	mindFolder        = "mind"
	attachmentsFolder = "attachments"
)

// fileOf names the file that holds a section's records.
func fileOf(s vault.Section) string {
	if _, isHealth := s.New().(*memory.HealthDay); isHealth {
		return healthFile
	}
	return s.Plural + ".jsonl"
}

type manifest struct {
	Version  int       `json:"myceliumExport"`
	Created  time.Time `json:"created"`
	Complete bool      `json:"complete"`
	// Records counts each file's, so that a copy cut at a line's end is noticed.
	Records map[string]int `json:"records"`
}

// jsonOptions write times as RFC 3339 in UTC, or as Unix milliseconds for a year
// that it cannot spell, and read both.
var jsonOptions = json.JoinOptions(
	jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true),
	json.MatchCaseInsensitiveNames(true), json.Deterministic(true),
	json.WithMarshalers(json.MarshalFunc(func(t time.Time) ([]byte, error) {
		if text, err := t.UTC().MarshalJSON(); err == nil {
			return text, nil
		}
		return strconv.AppendInt(nil, t.UnixMilli(), 10), nil
	})),
	json.WithUnmarshalers(json.UnmarshalFunc(func(data []byte, t *time.Time) error {
		if milliseconds, err := strconv.ParseInt(string(data), 10, 64); err == nil {
			*t = time.UnixMilli(milliseconds)
		} else if t.UnmarshalJSON(data) != nil {
			return memory.Errorf(memory.Invalid, "a time is not written like 2026-01-31T09:30:00Z")
		}
		*t = t.Truncate(time.Millisecond)
		return nil
	})),
)
