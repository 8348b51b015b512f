package claudeai

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// toolInput is what Claude gave a tool that writes an artifact or a file.
type toolInput struct {
	ID       jsonfile.Scalar `json:"id"`
	Path     jsonfile.Scalar `json:"path"`
	Title    jsonfile.Scalar `json:"title"`
	Content  jsonfile.Scalar `json:"content"`
	FileText jsonfile.Scalar `json:"file_text"`
	Old      jsonfile.Scalar `json:"old_str"`
	New      jsonfile.Scalar `json:"new_str"`
}

// artifacts replays the writes and edits along one conversation's live branch.
// Older exports have artifacts inline, and those stay in the message.
type artifacts struct {
	list []*artifact
	byID map[jsonfile.Scalar]*artifact
}

type artifact struct {
	id, title, text  string
	created, updated time.Time
	missed           int // edits whose old text was not found
}

func (b *block) writesArtifact() bool {
	name := b.Name.Keyword()
	return b.Type.Keyword() == "tool_use" && (name == "artifacts" || name == "create_file" || name == "str_replace")
}

func (a *artifacts) replay(m *message) {
	for _, block := range m.Content {
		in := &block.Value.Input.Value
		if !block.Value.writesArtifact() {
			continue
		}
		id := cmp.Or(in.ID, in.Path, in.Title)
		current, content := a.byID[id], string(cmp.Or(in.Content, in.FileText))
		switch {
		case content != "" && in.Old == "":
			if current == nil {
				current = &artifact{id: path.Base(string(id)), created: m.Created.Time()}
				a.byID[id], a.list = current, append(a.list, current)
			}
			current.text, current.missed = content, 0
		case current == nil || in.Old == "":
			continue
		case strings.Contains(current.text, string(in.Old)):
			current.text = strings.Replace(current.text, string(in.Old), string(in.New), 1)
		default:
			current.missed++
		}
		current.title, current.updated = cmp.Or(words.ShortName(string(in.Title)), current.title), m.Created.Time()
	}
}

func (a *artifacts) store(place string, c *chat.Conversation, out *importer.Output) error {
	if len(a.list) == 0 {
		return nil
	}
	folder, taken := "claude/artifacts/"+importer.Digest(10, c.StableID())+"/", map[string]int{}
	for i, art := range a.list {
		place, name := fmt.Sprintf("%s, artifact %d", place, i+1), chat.FileName(art.id, taken)
		if art.missed > 0 {
			out.Note(place, "has an edit that does not match its text, and is kept without it")
		}
		_, err := out.Document(place, memory.Document{
			Path: folder + name, Title: cmp.Or(art.title, name), Content: art.text,
			Created: cmp.Or(art.created, c.Created), Updated: art.updated,
		})
		if err != nil {
			return err
		}
	}
	return nil
}
