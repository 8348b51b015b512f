package importer

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"mycelium/internal/memory"
)

type claudeProject struct {
	UUID         scalar `json:"uuid"`
	Name         scalar `json:"name"`
	Description  scalar `json:"description"`
	Instructions scalar `json:"prompt_template"`
	Created      scalar `json:"created_at"`
	Updated      scalar `json:"updated_at"`
	Docs         list[object[struct {
		Name    scalar `json:"filename"`
		Content scalar `json:"content"`
		Created scalar `json:"created_at"`
	}]] `json:"docs"`
}

func isClaudeProjects(s *sample) bool {
	f := s.fields
	return f["uuid"] && f["name"] && (f["docs"] || f["prompt_template"] || f["is_starter_project"])
}

// projectFolder goes by the project's id, which its memory shares and a rename keeps.
func projectFolder(id scalar) string { return "claude/projects/" + digest(10, string(id)) + "/" }

func readClaudeProjects(r io.Reader, out *output) error {
	return eachRecord(r, out, "project", func(place string, p *claudeProject) error {
		if p.UUID == "" && p.Name == "" {
			out.skip(place, "has no uuid and no name")
			return nil
		}
		folder, name := projectFolder(cmp.Or(p.UUID, p.Name)), cmp.Or(shortName(string(p.Name)), "Untitled project")
		text := "# " + name
		if !isBlank(string(p.Description)) {
			text += "\n\n" + string(p.Description)
		}
		if !isBlank(string(p.Instructions)) {
			text += "\n\n## Instructions\n\n" + string(p.Instructions)
		}
		_, err := out.document(place, memory.Document{Path: folder + "project", Title: name, Content: text, Created: p.Created.time(), Updated: p.Updated.time()})
		taken := map[string]int{}
		for i := 0; i < len(p.Docs) && err == nil; i++ {
			doc := &p.Docs[i].value
			if isBlank(string(doc.Content)) {
				out.file.Omitted++
				continue
			}
			file := fileName(string(doc.Name), taken)
			_, err = out.document(fmt.Sprintf("%s, document %d", place, i+1), memory.Document{
				Path: folder + "docs/" + file, Title: file, Content: string(doc.Content), Created: cmp.Or(doc.Created.time(), p.Created.time()),
			})
		}
		return err
	})
}

type claudeMemories struct {
	Account  scalar          `json:"account_uuid"`
	General  scalar          `json:"conversations_memory"`
	Projects members[scalar] `json:"project_memories"`
	Files    list[object[struct {
		Path    scalar `json:"path"`
		Content scalar `json:"content"`
		Updated scalar `json:"updated_at"`
	}]] `json:"memory_files"`
}

func isClaudeMemories(s *sample) bool {
	return s.fields["conversations_memory"] || s.fields["project_memories"] || s.fields["memory_files"]
}

func readClaudeMemories(r io.Reader, out *output) error {
	return eachRecord(r, out, "account", func(place string, m *claudeMemories) error {
		folder := "claude/memory/" + digest(6, string(m.Account)) + "/"
		docs := []memory.Document{{Path: folder + "conversations", Title: "Claude's memory", Content: string(m.General)}}
		for _, project := range m.Projects {
			docs = append(docs, memory.Document{Path: projectFolder(project.name) + "memory", Title: "Claude's memory of a project", Content: string(project.value)})
		}
		taken := map[string]int{}
		for _, file := range m.Files {
			name := fileName(strings.TrimLeft(string(file.value.Path), "/"), taken)
			docs = append(docs, memory.Document{Path: folder + "files/" + name, Title: "Claude's memory: " + name, Content: string(file.value.Content), Updated: file.value.Updated.time()})
		}
		for _, d := range docs {
			if d.Summary = "Written by Claude about the person; not the person's own words."; isBlank(d.Content) {
				continue
			}
			if _, err := out.document(place, d); err != nil {
				return err
			}
		}
		return nil
	})
}
