package claudeai

import (
	"cmp"
	"fmt"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

type project struct {
	UUID         jsonfile.Scalar `json:"uuid"`
	Name         jsonfile.Scalar `json:"name"`
	Description  jsonfile.Scalar `json:"description"`
	Instructions jsonfile.Scalar `json:"prompt_template"`
	Created      jsonfile.Scalar `json:"created_at"`
	Updated      jsonfile.Scalar `json:"updated_at"`
	Docs         jsonfile.List[jsonfile.Object[struct {
		Name    jsonfile.Scalar `json:"filename"`
		Content jsonfile.Scalar `json:"content"`
		Created jsonfile.Scalar `json:"created_at"`
	}]] `json:"docs"`
}

func isProjects(s *importer.Sample) bool {
	f := s.Fields
	return f["uuid"] && f["name"] && (f["docs"] || f["prompt_template"] || f["is_starter_project"])
}

// projectFolder is made from the project's id, so that a renamed project keeps its folder.
func projectFolder(id jsonfile.Scalar) string {
	return "claude/projects/" + importer.Digest(10, string(id)) + "/"
}

func readProjects(in *importer.Input, out *importer.Output) error {
	return jsonfile.EachRecord(in.Text(), out, "project", func(place string, p *project) error {
		if p.UUID == "" && p.Name == "" {
			out.Skip(place, "has no uuid and no name")
			return nil
		}
		folder := projectFolder(cmp.Or(p.UUID, p.Name))
		name := cmp.Or(words.ShortName(string(p.Name)), "Untitled project")
		text := "# " + name
		if !words.IsBlank(string(p.Description)) {
			text += "\n\n" + string(p.Description)
		}
		if !words.IsBlank(string(p.Instructions)) {
			text += "\n\n## Instructions\n\n" + string(p.Instructions)
		}
		_, err := out.Document(place, memory.Document{
			Path: folder + "project", Title: name, Content: text, Created: p.Created.Time(), Updated: p.Updated.Time(),
		})
		taken := map[string]int{}
		for i := 0; i < len(p.Docs) && err == nil; i++ {
			doc := &p.Docs[i].Value
			if words.IsBlank(string(doc.Content)) {
				out.LeaveOut("documents without text")
				continue
			}
			file := chat.FileName(string(doc.Name), taken)
			_, err = out.Document(fmt.Sprintf("%s, document %d", place, i+1), memory.Document{
				Path: folder + "docs/" + file, Title: file, Content: string(doc.Content),
				Created: cmp.Or(doc.Created.Time(), p.Created.Time()),
			})
		}
		return err
	})
}

type memories struct {
	Account  jsonfile.Scalar                   `json:"account_uuid"`
	General  jsonfile.Scalar                   `json:"conversations_memory"`
	Projects jsonfile.Members[jsonfile.Scalar] `json:"project_memories"`
	Files    jsonfile.List[jsonfile.Object[struct {
		Path    jsonfile.Scalar `json:"path"`
		Content jsonfile.Scalar `json:"content"`
		Updated jsonfile.Scalar `json:"updated_at"`
	}]] `json:"memory_files"`
}

func isMemories(s *importer.Sample) bool {
	return s.Fields["conversations_memory"] || s.Fields["project_memories"] || s.Fields["memory_files"]
}

func readMemories(in *importer.Input, out *importer.Output) error {
	return jsonfile.EachRecord(in.Text(), out, "account", func(place string, m *memories) error {
		folder := "claude/memory/" + importer.Digest(6, string(m.Account)) + "/"
		docs := []memory.Document{
			{Path: folder + "conversations", Title: "Claude's memory", Content: string(m.General)},
		}
		for _, project := range m.Projects {
			docs = append(docs, memory.Document{
				Path: projectFolder(project.Name) + "memory", Title: "Claude's memory of a project",
				Content: string(project.Value),
			})
		}
		taken := map[string]int{}
		for _, file := range m.Files {
			name := chat.FileName(strings.TrimLeft(string(file.Value.Path), "/"), taken)
			docs = append(docs, memory.Document{
				Path: folder + "files/" + name, Title: "Claude's memory: " + name,
				Content: string(file.Value.Content), Updated: file.Value.Updated.Time(),
			})
		}
		for _, d := range docs {
			d.Summary = "Written by Claude about the person; not the person's own words."
			if words.IsBlank(d.Content) {
				continue
			}
			if _, err := out.Document(place, d); err != nil {
				return err
			}
		}
		return nil
	})
}
