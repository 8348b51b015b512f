package toolset

import (
	"fmt"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

func (s *set) saveDocument() *tool.Tool {
	return writing(tool.Spec{
		Name:  "saveDocument",
		Title: "Save a document",
		Description: "Create or replace a document: notes, plans, drafts, anything longer than a fact. " +
			"The path is its identity; saving again makes a new revision and keeps the old one. " +
			"Send the whole text, so read it with getDocument first: the save is refused if it has changed since. " +
			"To add a dated entry without reading it, use updateDocument.",
		Effect: tool.Effect{Idempotent: true},
	}, s.SaveDocument, func(args service.SaveDocumentArgs, saved service.SavedDocument) string {
		return savedReply("Saved", saved, args.Sensitive != nil)
	})
}

func (s *set) updateDocument() *tool.Tool {
	return writing(tool.Spec{
		Name:  "updateDocument",
		Title: "Add an entry to a document",
		Description: "Append one dated entry to a running document, such as a log or a set of observations, " +
			"creating the document if needed. " +
			"The rest of it is untouched. To rewrite a document, use saveDocument.",
	}, s.AppendToDocument, func(_ service.AppendArgs, saved service.SavedDocument) string {
		return savedReply("Added the entry to", saved, false)
	})
}

func (s *set) restoreRevision() *tool.Tool {
	return writing(tool.Spec{
		Name:  "restoreRevision",
		Title: "Bring back an earlier revision",
		Description: "Make an earlier revision of a document its current text again. " +
			"The text that it replaces is kept as a revision too.",
		Effect: tool.Effect{Idempotent: true},
	}, s.RestoreRevision, func(args service.RestoreArgs, saved service.SavedDocument) string {
		return savedReply(fmt.Sprintf("Restored revision %d as", args.Revision), saved, false)
	})
}

func savedReply(verb string, d service.SavedDocument, marked bool) string {
	p := d.Publication
	return fmt.Sprintf("%s %s, revision %d.", verb, d.Ref, d.Revision) +
		when(d.Namesake.ID != "", fmt.Sprintf(" This is a new document, since a path is taken literally. "+
			"To change %s instead, pass the path %q.", d.Namesake, d.Namesake.ID)) +
		when(marked && d.Sensitive, " It is sensitive"+when(d.Withdrawn, ", and no longer published")+".") +
		when(p.Visibility != memory.Private && p.Revision != d.Revision,
			fmt.Sprintf(" Its published page still shows revision %d: "+
				"this one stays private until you publish it again with publishDocument.", p.Revision))
}

func (s *set) getDocument() *tool.Tool {
	return reading(s, tool.Spec{
		Name:  "getDocument",
		Title: "Read a document",
		Description: "Read a document's current text, exactly as stored, under one line with its title and revision. " +
			"A long one comes in parts: follow offset to the end before you save any change. " +
			"A note's name or alias works as its path. Find paths with listDocuments or searchMindscape; " +
			"getItem has backlinks and earlier revisions.",
	}, func(r *vault.Reader, args service.DocumentArgs) (string, error) {
		d, err := s.Document(r, args)
		if err != nil {
			return "", err
		}
		title := "# " + reply.Short(d.Title, titleSize) + " " + d.Ref().String() +
			notes(fmt.Sprint("revision ", d.Revision), markNotes(d.Marks)) + "\n\n"
		part, err := reply.PartOf(d.Content, args.Offset, reply.Budget-len(title))
		return title + part.String(), err
	})
}

func (s *set) listDocuments() *tool.Tool {
	return reading(s, tool.Spec{
		Name:  "listDocuments",
		Title: "List documents",
		Description: "List documents with their titles and summaries, most recently changed first. " +
			"Read one with getDocument; to find one by its content, use searchMindscape.",
	}, func(r *vault.Reader, args service.DocumentsArgs) (string, error) {
		documents := service.Documents(r, args)
		if documents.Count == 0 {
			return "No documents" + when(args.Category != "", " under that category") +
				when(args.Tag != "", " with that tag") + ". Create one with saveDocument.", nil
		}
		return titled(count(documents.Count, "document"), r.Now,
			linesOf(documents, briefSize).Page(args.Page, listPageSize, reply.Budget)), nil
	})
}
