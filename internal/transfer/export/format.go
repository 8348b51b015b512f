// Package export writes a whole vault as a folder of open formats, and reads such
// a folder back. docs/export.md specifies it.
package export

import (
	"encoding/json"
	"time"

	"mycelium/internal/memory"
)

// Manifest is the name of the file that marks a folder as an export.
const Manifest = "mycelium-export.json"

// version grows only with a change that an older reader would misread.
const version = 1

// The other files of an export.
const (
	messagesFile    = "messages.jsonl"
	documentsFile   = "documents.jsonl"
	factsFile       = "facts.jsonl"
	entitiesFile    = "entities.jsonl"
	linksFile       = "links.jsonl"
	tasksFile       = "tasks.jsonl"
	mindFile        = "mind.jsonl"
	attachmentsFile = "attachments.jsonl"
	healthFile      = "health.csv"
	samplesFile     = "health-samples.jsonl"
	tombstonesFile  = "tombstones.jsonl"
	accessFile      = "access-log.jsonl"

	documentsFolder   = "documents"
	revisionsFolder   = "revisions"
	mindFolder        = "mind"
	attachmentsFolder = "attachments"
)

type manifest struct {
	Version  int   `json:"myceliumExport"`
	Created  stamp `json:"created"`
	Complete bool  `json:"complete"`
	// Records counts each file's, so that a copy cut at a line's end is noticed.
	Records map[string]int `json:"records"`
}

// stamp is a time, written as RFC 3339 in UTC.
type stamp struct{ time.Time }

// MarshalJSON falls back on Unix milliseconds for a year that RFC 3339 cannot spell.
func (s stamp) MarshalJSON() ([]byte, error) {
	if text, err := s.UTC().MarshalJSON(); err == nil {
		return text, nil
	}
	return json.Marshal(s.UnixMilli())
}

func (s *stamp) UnmarshalJSON(data []byte) error {
	var milliseconds *int64
	if json.Unmarshal(data, &milliseconds) != nil {
		if s.Time.UnmarshalJSON(data) != nil {
			return memory.Errorf(memory.Invalid, "a time is not written like 2026-01-31T09:30:00Z")
		}
		s.Time = s.Truncate(time.Millisecond)
	} else if milliseconds != nil {
		s.Time = time.UnixMilli(*milliseconds)
	}
	return nil
}

type marks struct {
	Pinned    bool `json:"pinned"`
	Sensitive bool `json:"sensitive"`
}

// content points at a file of the export. Without a hash, any content is taken.
type content struct {
	File   string `json:"file,omitempty"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256,omitempty"`
}

type messageLine struct {
	ID           string `json:"id"`
	Role         string `json:"role"`
	Author       string `json:"author"`
	Agent        string `json:"agent,omitempty"`
	Source       string `json:"source"`
	Conversation string `json:"conversationId"`
	Title        string `json:"title,omitempty"`
	Timestamp    stamp  `json:"timestamp"`
	Position     stamp  `json:"position,omitzero"`
	Content      string `json:"content"`
	marks
	Metadata json.RawMessage `json:"metadata"`
}

type documentLine struct {
	Path string `json:"path"`
	content
	Title   string `json:"title,omitempty"`
	Summary string `json:"summary,omitempty"`
	Folder  string `json:"folder,omitempty"`
	Canvas  string `json:"canvas,omitempty"`
	Created stamp  `json:"created"`
	Updated stamp  `json:"updated"`
	marks
	Revision    int             `json:"revision"`
	Revisions   []revisionLine  `json:"revisions,omitempty"`
	Publication publicationLine `json:"publication,omitzero"`
}

type revisionLine struct {
	Revision int   `json:"revision"`
	Saved    stamp `json:"saved"`
	content
}

type publicationLine struct {
	Slug       string            `json:"slug"`
	Visibility memory.Visibility `json:"visibility"`
	Visits     int               `json:"visits"`
	Links      []shareLinkLine   `json:"links,omitempty"`
}

type shareLinkLine struct {
	Token   string `json:"token"`
	Created stamp  `json:"created"`
	Expires stamp  `json:"expires,omitzero"`
}

type factLine struct {
	Category   string `json:"category"`
	Key        string `json:"key"`
	Value      string `json:"value"`
	Confidence string `json:"confidence"`
	Since      stamp  `json:"since"`
	Updated    stamp  `json:"updated"`
	marks
	History []pastValueLine `json:"history,omitempty"`
}

type pastValueLine struct {
	Value      string `json:"value"`
	Confidence string `json:"confidence"`
	Since      stamp  `json:"since"`
	Until      stamp  `json:"until"`
}

type entityLine struct {
	ID      string   `json:"id"`
	Type    string   `json:"type"`
	Name    string   `json:"name"`
	Aliases []string `json:"aliases"`
	Summary string   `json:"summary"`
	Created stamp    `json:"created"`
	Touched stamp    `json:"touched"`
	marks
}

type linkLine struct {
	Entity     string      `json:"entity"`
	EntityType string      `json:"entityType"`
	EntityName string      `json:"entityName"`
	Kind       memory.Kind `json:"kind"`
	ID         string      `json:"id"`
	Created    stamp       `json:"created"`
}

type taskLine struct {
	ID       string        `json:"id"`
	Content  string        `json:"content"`
	Status   memory.Status `json:"status"`
	Priority int           `json:"priority"`
	Project  string        `json:"projectPath,omitempty"`
	Deadline string        `json:"deadline,omitempty"`
	Repeat   string        `json:"repeat,omitempty"`
	Anchor   string        `json:"anchor,omitempty"`
	Created  stamp         `json:"created"`
	Closed   stamp         `json:"closed,omitzero"`
	Outcome  memory.Status `json:"outcome,omitempty"`
}

type mindLine struct {
	Name       string `json:"name"`
	SnapshotOf string `json:"snapshotOf,omitempty"`
	content
	Updated stamp `json:"updated"`
}

type attachmentLine struct {
	ID       string `json:"id"`
	Filename string `json:"filename"`
	Type     string `json:"type"`
	content
	Created stamp  `json:"created"`
	Message string `json:"messageId,omitempty"`
}

type sampleLine struct {
	Metric    memory.Metric `json:"metric"`
	Start     stamp         `json:"start"`
	End       stamp         `json:"end"`
	UTCOffset int           `json:"utcOffsetSeconds"`
	Value     float64       `json:"value"`
	Source    string        `json:"source"`
	Total     bool          `json:"total"`
}

// tombstoneLine holds either a key, or the rest.
type tombstoneLine struct {
	Key  string      `json:"key,omitempty"`
	Hash string      `json:"hash,omitempty"`
	Kind memory.Kind `json:"kind,omitempty"`
	Time stamp       `json:"time,omitzero"`
}
