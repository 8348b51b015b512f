package slack

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

type profile struct {
	Handle  jsonfile.Scalar `json:"name"`
	Real    jsonfile.Scalar `json:"real_name"`
	Display jsonfile.Scalar `json:"display_name"`
	Email   jsonfile.Scalar `json:"email"`
}

type member struct {
	profile
	ID      jsonfile.Scalar          `json:"id"`
	IsBot   jsonfile.Scalar          `json:"is_bot"`
	Profile jsonfile.Object[profile] `json:"profile"`
}

// names returns all that a member is called, with the fullest name first.
func (m *member) names() []string {
	p := &m.Profile.Value
	return []string{
		string(p.Real), string(m.Real), string(p.Display), string(p.Handle), string(m.Handle), string(p.Email),
		string(m.ID),
	}
}

func (m *member) name() string { return words.ShortName(cmp.Or(m.names()...)) }

type channel struct {
	ID      jsonfile.Scalar                `json:"id"`
	Name    jsonfile.Scalar                `json:"name"`
	Members jsonfile.List[jsonfile.Scalar] `json:"members"`
}

// workspace is what the lists at the top of an export say.
type workspace struct {
	members  map[string]*member  // by id
	channels map[string]*channel // by id and by name, since a folder has either
	// owners are the listed members who go by the name given as the owner's.
	owners []*member

	current string                     // the conversation being read
	stored  map[jsonfile.Scalar]string // digests of its texts, by stamp
}

// storedIn returns what a conversation has given so far, since an edit may come days after its message.
func (w *workspace) storedIn(conversation string) map[jsonfile.Scalar]string {
	if w.current != conversation {
		w.current, w.stored = conversation, map[jsonfile.Scalar]string{}
	}
	return w.stored
}

// workspaceOf returns the workspace of a day's file. An import reads each one once.
func workspaceOf(in *importer.Input, out *importer.Output) *workspace {
	return importer.Shared(out, "slack workspace "+path.Dir(in.Folder()), func() *workspace {
		w := &workspace{members: map[string]*member{}, channels: map[string]*channel{}}
		// The export of an organisation has its workspaces under teams/NAME.
		eachListed(in, out, []string{"../../../org_users", "../org_users", "../users"}, func(m *member) {
			w.members[string(m.ID)] = m
		})
		w.findOwner(out)
		eachListed(in, out, []string{"../channels", "../groups", "../mpims", "../dms"}, func(c *channel) {
			if w.channels[string(c.ID)] = c; c.Name != "" {
				w.channels[norm.NFC.String(string(c.Name))], c.Members = c, nil
			}
		})
		return w
	})
}

// findOwner looks for the owner among the members. Two can share a name, but not a handle, an address or an id.
func (w *workspace) findOwner(out *importer.Output) {
	me := memory.NameKey(out.Options.Me)
	isMe := func(name string) bool { return me != "" && memory.NameKey(name) == me }
	for _, m := range w.members {
		if isMe(string(m.ID)) || isMe(string(m.Profile.Value.Email)) || isMe(string(m.Handle)) {
			w.owners = []*member{m}
			return
		}
		if slices.ContainsFunc(m.names(), isMe) {
			w.owners = append(w.owners, m)
		}
	}
	if len(w.owners) > 1 {
		out.Note("", "is from a workspace where several members have the name given as --me; give your email address")
	}
}

func (w *workspace) roleOf(out *importer.Output, speaker *member) string {
	switch {
	case len(w.owners) == 0:
		return out.RoleOf(speaker.names()...)
	case len(w.owners) == 1 && w.owners[0] == speaker:
		return memory.RoleUser
	}
	return memory.RoleOther
}

func eachListed[T any](in *importer.Input, out *importer.Output, lists []string, use func(*T)) {
	for _, name := range lists {
		if r, ok := in.Neighbour(name + ".json"); ok {
			// The only error is the end of the import, which the day's file meets too.
			_ = jsonfile.EachRecord(r, out, path.Base(name)+".json, entry", func(_ string, record *T) error {
				use(record)
				return nil
			})
		}
	}
}

// conversation returns the id and the title of the conversation in a folder.
func (w *workspace) conversation(folder string) (id, title string) {
	c := w.channels[norm.NFC.String(folder)]
	switch {
	case folder == ".":
		return "", ""
	case c == nil:
		return folder, "#" + folder
	case c.Name != "":
		return string(cmp.Or(c.ID, c.Name)), "#" + string(c.Name)
	}
	var names []string
	for _, id := range c.Members {
		names = append(names, w.nameOf(string(id), ""))
	}
	return string(c.ID), strings.Join(names, ", ")
}

// speaker returns who wrote m. A guest from another workspace is named only in their messages.
func (w *workspace) speaker(m *message) *member {
	id := string(m.User)
	if known := w.members[id]; known != nil && id != "" {
		return known
	}
	speaker := &member{ID: cmp.Or(m.User, m.Bot), Profile: m.Profile}
	if speaker.Handle = cmp.Or(m.BotName, m.BotProfile.Value.Handle); id == "USLACKBOT" {
		speaker.Real = "Slackbot"
	}
	if m.Profile.Present {
		w.members[id] = speaker
	}
	return speaker
}

func (w *workspace) nameOf(id, label string) string {
	if known := w.members[id]; known != nil {
		return known.name()
	}
	return cmp.Or(label, id)
}

var (
	markup   = regexp.MustCompile(`<[^<>\s][^<>]*>`)
	unescape = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
)

// plainText spells out mentions and links as Slack shows them.
func (w *workspace) plainText(text string) string {
	return unescape.Replace(markup.ReplaceAllStringFunc(text, func(span string) string {
		target, label, _ := strings.Cut(span[1:len(span)-1], "|")
		switch {
		case strings.HasPrefix(target, "@"):
			return "@" + w.nameOf(target[1:], label)
		case strings.HasPrefix(target, "#"):
			if known := w.channels[target[1:]]; known != nil {
				label = cmp.Or(label, string(known.Name))
			}
			return "#" + cmp.Or(label, target[1:])
		case strings.HasPrefix(target, "!"): // @here, a group or a date
			return cmp.Or(label, "@"+target[1:])
		case !strings.Contains(target, ":"):
			return span
		case label == "", strings.HasSuffix(target, label):
			return cmp.Or(label, target)
		}
		return label + " (" + target + ")"
	}))
}
