package toolset

import (
	"fmt"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/serve/reply"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
)

type itemArgs struct {
	Type     memory.Kind `arg:"type,required" enum:"message,document,fact,entity,task,attachment" doc:"The first half of the ref."`
	ID       string      `arg:"id,required" doc:"The second half of the ref. An entity's name or alias works too."`
	Around   int         `arg:"around" clamp:"0,20" default:"2" doc:"For a message: how many neighbours to show on each side."`
	Revision int         `arg:"revision" doc:"For a document: the number of an earlier revision to read."`
	offsetArg
	Page int `arg:"page" clamp:"1,100000" default:"1" doc:"Which page of a fact's history, an entity's links or a document's revisions."`
}

// The room for what surrounds an item's text.
const (
	neighbourRoom = 4000 // on each side of a message
	listRoom      = 9000 // for history, links or revisions
	listPageSize  = 50
	metadataSize  = 1000
)

func (s *set) getItem() *tool.Tool {
	return reading(s, tool.Spec{
		Name:  "getItem",
		Title: "Read an item",
		Description: "Read any ref in full: a message with the turns around it, a fact with its earlier values, an entity with everything linked to it, " +
			"a document with its revisions, or a task. Call it on a search hit when the passage is not enough, or on any line that was cut.",
	}, func(r *vault.Reader, args itemArgs) (string, error) {
		h, err := find(r, args.Type, args.ID)
		if err != nil {
			return "", err
		}
		var view itemView
		switch h.Kind {
		case memory.KindMessage:
			view = messageView(r, h, args.Around)
		case memory.KindDocument:
			view, err = documentView(r, h, args.Revision)
		case memory.KindFact:
			view = factView(r, h)
		case memory.KindEntity:
			view = entityView(r, h)
		case memory.KindTask:
			t := r.Task(h)
			view = itemView{entry: taskEntry(t, r.Now), details: []string{"Created " + stamp(t.Created) + "."}}
		default:
			view, err = attachmentView(r, h)
		}
		if err != nil {
			return "", err
		}
		view.details = append(view.details, linkedTo(r, h), zoneNote(r.Now))
		return view.render(args.Offset, args.Page)
	})
}

// itemView is everything that getItem shows of one item.
type itemView struct {
	entry
	details       []string // sentences under the head
	before, after string   // rendered neighbours
	listHeading   string
	list          reply.List
}

func (v *itemView) render(offset, page int) (string, error) {
	var top, bottom string
	if offset == 0 {
		top, bottom = when(v.before != "", "## Before\n"+v.before+"\n"), when(v.after != "", "\n\n## After\n"+v.after)
	}
	if offset == 0 && v.list.Count > 0 {
		bottom += "\n\n## " + v.listHeading + "\n" + v.list.Page(page, listPageSize, listRoom)
	}
	top += "## " + v.head + "\n" + strings.Join(slices.DeleteFunc(v.details, func(s string) bool { return s == "" }), "\n")
	if v.text == "" || page > 1 && v.list.Count > 0 {
		return top + bottom, nil
	}
	room := reply.Budget - len(top) - len(bottom)
	part, err := reply.PartOf(v.text, offset, room-2*longFence)
	if err == nil && len(fenceFor(part.Text)) > longFence {
		part, err = reply.PartOf(v.text, offset, room/3)
	}
	fence := fenceFor(part.Text)
	return part.Warning() + top + "\n\n" + fence + "\n" + part.Text + "\n" + fence + bottom + part.Next(), err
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

func messageView(r *vault.Reader, h vault.Handle, around int) itemView {
	m := r.Message(h)
	view := itemView{entry: messageEntry(m)}
	title := r.ConversationTitle(m.Conversation)
	view.details = []string{
		when(m.Conversation != "", "Conversation "+m.Conversation+when(title != "", ", “"+reply.Short(title, titleSize)+"”")+"."),
		when(m.Author != "", "Role: "+m.Role+"."),
		when(m.Attachment != "", "File: "+memory.Ref{Kind: memory.KindAttachment, ID: m.Attachment}.String()),
		when(m.Metadata != "", "Metadata: "+reply.Short(m.Metadata, metadataSize)),
	}
	before, after := r.Neighbours(h, around)
	slices.Reverse(before)
	view.before = neighbours(r, before, slices.Reverse)
	view.after = neighbours(r, after, func([]reply.Line) {})
	return view
}

// neighbours renders the messages on one side, given nearest first.
func neighbours(r *vault.Reader, messages []vault.Handle, arrange func([]reply.Line)) string {
	lines := listOf(r, messages, wholeSize).Take(0, len(messages), neighbourRoom)
	arrange(lines)
	left := len(messages) - len(lines)
	return reply.Render(lines, neighbourRoom) + when(left > 0, fmt.Sprintf("(%d more did not fit; call getItem on the outermost.)\n", left))
}

func documentView(r *vault.Reader, h vault.Handle, revision int) (itemView, error) {
	d := r.Document(h)
	latest := d.Revision
	if revision != 0 {
		var err error
		if d, err = r.DocumentRevision(h, revision); err != nil {
			return itemView{}, err
		}
	}
	view := itemView{
		entry: documentEntry(d),
		details: []string{
			fmt.Sprintf("Revision %d of %d; created %s.", d.Revision, latest, stamp(d.Created)),
			when(d.Summary != "", "Summary: "+reply.Short(d.Summary, metadataSize)),
		},
		listHeading: "Earlier revisions (pass revision to read one)",
		list: reply.Of(slices.Collect(r.Revisions(h)), func(rev memory.Revision) reply.Line {
			return reply.NewLine(fmt.Sprintf("- revision %d, saved %s, %s", rev.Number, stamp(rev.Saved), count(rev.Size, "byte")), "", 0)
		}),
	}
	view.text = d.Content
	return view, nil
}

func factView(r *vault.Reader, h vault.Handle) itemView {
	f := r.Fact(h)
	var history []reply.Line
	for past := range r.FactHistory(h) {
		head := "- " + stamp(past.Since) + " to " + stamp(past.Until) + notes(past.Confidence) + ": "
		history = append(history, reply.NewLine(head, past.Value, listRoom))
	}
	return itemView{
		entry:       factEntry(f),
		details:     []string{"Current since " + stamp(f.Since) + "; confidence " + f.Confidence + "."},
		listHeading: "Earlier values",
		list:        reply.Lines(history),
	}
}

func entityView(r *vault.Reader, h vault.Handle) itemView {
	e := r.Entity(h)
	aliases := strings.Join(e.Aliases, " / ")
	return itemView{
		entry: entityEntry(e),
		details: []string{
			"Known since " + day(e.Created) + "; last touched " + stamp(e.Touched) + ".",
			when(len(aliases) > titleSize, "Aliases: "+reply.Short(aliases, neighbourRoom)),
		},
		listHeading: "Linked items",
		list:        listOf(r, r.LinkedItems(h), briefSize),
	}
}

func attachmentView(r *vault.Reader, h vault.Handle) (itemView, error) {
	a, err := r.Attachment(h)
	return itemView{
		entry:   entry{head: a.Ref().String() + " " + stamp(a.Created) + " " + a.Filename + notes(a.Type, count(int(a.Size), "byte"))},
		details: []string{"Download it from the REST API at /api/v1/attachments/" + a.ID + "."},
	}, err
}

// linkedTo names the entities that an item is linked to, but for sensitive ones.
func linkedTo(r *vault.Reader, item vault.Handle) string {
	var names []string
	for _, h := range r.LinkedEntities(item) {
		if e := r.Entity(h); !e.Sensitive {
			names = append(names, e.Ref().String()+" "+e.Name)
		}
	}
	return when(len(names) > 0, "Linked to "+reply.Short(strings.Join(names, ", "), metadataSize))
}
