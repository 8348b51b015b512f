package toolset

import (
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
)

// linkRoom is the room for a document's links in each direction.
const linkRoom = 3000

// connectionRemarks names a document's tags and aliases, and its links that lead nowhere.
func connectionRemarks(c memory.Connections) []string {
	return []string{
		when(len(c.Tags) > 0, "Tags: #"+strings.Join(c.Tags, " #")),
		when(len(c.Aliases) > 0, "Also called: "+strings.Join(c.Aliases, "; ")),
		when(len(c.Unresolved) > 0, "Links that lead to no document: "+strings.Join(c.Unresolved, "; ")),
	}
}

// linkSections lists one page of the documents that one links to, and of those that link to it.
func linkSections(c memory.Connections, page int) string {
	section := func(heading string, documents memory.Listing) string {
		list := reply.List{Count: documents.Count, Line: func(i int) reply.Line {
			d := documents.At(i)
			return line("- "+d.Ref.String()+" "+reply.Short(d.Title, labelSize), "", 0)
		}}
		return when(list.Count > 0, "\n\n## "+heading+"\n"+list.Page(page, listPageSize, linkRoom))
	}
	return section("Links to", c.LinksTo) + section("Linked from", c.LinkedFrom)
}
