package toolset

import (
	"fmt"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/service"
	"mycelium/internal/store/vault"
)

// The room for what surrounds an item's text.
const (
	neighbourRoom = 4000 // on each side of a message
	listRoom      = 9000 // for history, links or revisions
	listPageSize  = 50
	remarkSize    = 2000
)

func (s *set) getItem() *tool.Tool {
	return reading(s, tool.Spec{
		Name:  "getItem",
		Title: "Read an item",
		Description: "Read any ref in full: a conversation in order, a message with the turns around it, " +
			"a fact with its sources and earlier values, an entity with everything linked to it, " +
			"a document with its links, backlinks, tags and revisions, or a task. " +
			"Call it on a search hit when the passage is not enough, or on any line that was cut.",
	}, func(r *vault.Reader, args service.ItemArgs) (string, error) {
		d, err := s.Item(r, args)
		if err != nil {
			return "", err
		}
		head := "## " + headOf(d.Item) + "\n" + remarksOn(d) + zoneNote(r.Now)
		if d.Ref.Kind == memory.KindConversation {
			return head + "\n\n" + transcript(d.Members, args.Page, reply.Budget-len(head)), nil
		}
		return detailReply(d, head, args.Offset, args.Page)
	})
}

// remarksOn writes the sentences under an item's head, one a line.
func remarksOn(d memory.Detail) (text string) {
	var entities []string
	for _, e := range d.Entities.Slice(0, listPageSize) {
		entities = append(entities, e.Ref.String()+" "+e.Title)
	}
	for _, remark := range append(slices.Concat(d.Remarks, connectionRemarks(d.Connections)),
		when(len(entities) > 0, "Linked to "+strings.Join(entities, ", "))) {
		text += when(remark != "", reply.Short(remark, remarkSize)+"\n")
	}
	return text
}

// detailReply fits an item's text, from offset, between what surrounds it.
func detailReply(d memory.Detail, head string, offset, page int) (string, error) {
	var top, bottom string
	if offset == 0 {
		top = when(d.Before.Count > 0, "## Before\n"+neighbours(d.Before, true)+"\n")
		bottom = when(d.After.Count > 0, "\n\n## After\n"+neighbours(d.After, false))
	}
	if offset == 0 && d.Sources.Count > 0 {
		bottom += "\n\n## Sources\n" + linesOf(d.Sources, briefSize).Page(page, listPageSize, neighbourRoom)
	}
	links := when(offset == 0, linkSections(d.Connections, page))
	if bottom += links; offset == 0 && d.Related.Count > 0 {
		bottom += "\n\n## " + d.RelatedHeading + "\n" + relatedLines(d.Related).Page(page, listPageSize, listRoom)
	}
	if top += head; d.Text == "" || page > 1 && (d.Related.Count+d.Sources.Count > 0 || links != "") {
		return top + bottom, nil
	}
	part, text, err := fencedPart(d.Text, offset, reply.Budget-len(top)-len(bottom))
	return part.Warning() + top + "\n\n" + text + bottom + part.Next(), err
}

// relatedLines cuts what getItem can read whole, but not an earlier value, which it cannot.
func relatedLines(related memory.Listing) reply.List {
	return reply.List{Count: related.Count, Line: func(i int) reply.Line {
		if item := related.At(i); item.Ref.Kind != "" {
			return lineOf("", item, briefSize)
		}
		return lineOf("", related.At(i), listRoom)
	}}
}

// neighbours renders the messages on one side in order, given nearest first.
func neighbours(messages memory.Listing, before bool) string {
	lines := linesOf(messages, uncutSize).Take(0, messages.Count, neighbourRoom)
	if before {
		slices.Reverse(lines)
	}
	left := messages.Count - len(lines)
	return reply.Render(lines, neighbourRoom) +
		when(left > 0, fmt.Sprintf("(%d more did not fit; call getItem on the outermost.)\n", left))
}

// fencedPart returns as much of text, from offset, as fits in room with its fences.
func fencedPart(text string, offset, room int) (part reply.Part, fenced string, err error) {
	part, err = reply.PartOf(text, offset, room-2*longFence)
	if err == nil && len(fenceFor(part.Text)) > longFence {
		part, err = reply.PartOf(text, offset, room/3)
	}
	fence := fenceFor(part.Text)
	return part, fence + "\n" + part.Text + "\n" + fence, err
}

// longFence is the longest fence that a part leaves room for without shrinking.
const longFence = 32

// fenceFor returns a code fence that nothing in text can close, so that text is
// shown verbatim and yet cannot pose as the reply's own structure.
func fenceFor(text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", longest+1)
}
