package importer

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"mycelium/internal/memory"
)

// claudeToolInput is what Claude gave a tool that writes an artifact or a file.
type claudeToolInput struct {
	ID       scalar `json:"id"`
	Path     scalar `json:"path"`
	Title    scalar `json:"title"`
	Content  scalar `json:"content"`
	FileText scalar `json:"file_text"`
	Old      scalar `json:"old_str"`
	New      scalar `json:"new_str"`
}

// artifacts replays the writes and edits along one conversation's live branch.
// Older exports have artifacts inline, and those stay in the message.
type artifacts struct {
	list []*artifact
	byID map[scalar]*artifact
}

type artifact struct {
	id, title, text  string
	created, updated time.Time
	missed           int // edits whose old text was not found
}

func (a *artifacts) replay(m *claudeMessage) {
	for _, block := range m.Content {
		name, in := block.value.Name.word(), &block.value.Input.value
		if block.value.Type.word() != "tool_use" || name != "artifacts" && name != "create_file" && name != "str_replace" {
			continue
		}
		id := cmp.Or(in.ID, in.Path, in.Title)
		current, whole := a.byID[id], string(cmp.Or(in.Content, in.FileText))
		switch {
		case whole != "" && in.Old == "":
			if current == nil {
				current = &artifact{id: path.Base(string(id)), created: m.Created.time()}
				a.byID[id], a.list = current, append(a.list, current)
			}
			current.text, current.missed = whole, 0
		case current == nil || in.Old == "":
			continue
		case strings.Contains(current.text, string(in.Old)):
			current.text = strings.Replace(current.text, string(in.Old), string(in.New), 1)
		default:
			current.missed++
		}
		current.title, current.updated = cmp.Or(shortName(string(in.Title)), current.title), m.Created.time()
	}
}

func (a *artifacts) store(place string, c *conversation, out *output) error {
	if len(a.list) == 0 {
		return nil
	}
	folder, taken := "claude/artifacts/"+digest(10, c.stableID())+"/", map[string]int{}
	for i, art := range a.list {
		place, name := fmt.Sprintf("%s, artifact %d", place, i+1), fileName(art.id, taken)
		if art.missed > 0 {
			out.note(place, "has an edit that does not match its text, and is kept without it")
		}
		_, err := out.document(place, memory.Document{
			Path: folder + name, Title: cmp.Or(art.title, name), Content: art.text,
			Created: cmp.Or(art.created, c.created), Updated: art.updated,
		})
		if err != nil {
			return err
		}
	}
	return nil
}
