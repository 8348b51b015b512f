package discord

import (
	"bytes"
	"cmp"
	"path"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/dates"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/importer"
)

// sentMessage is a message in the data package, which holds only the owner's own.
type sentMessage struct {
	ID          jsonfile.Scalar `json:"ID"`
	Time        jsonfile.Scalar `json:"Timestamp"`
	Contents    jsonfile.Scalar `json:"Contents"`
	Attachments jsonfile.Scalar `json:"Attachments"`
}

func isPackageJSON(s *importer.Sample) bool {
	return s.Fields["ID"] && s.Fields["Timestamp"] && s.Fields["Contents"]
}

// isPackageExtra spots the package's log of events and its opening letter.
func isPackageExtra(s *importer.Sample) bool {
	if s.HasExtension(".txt") && bytes.Contains(s.Opening, []byte("Discord")) {
		_, upper := s.Neighbour("Messages/index.json")
		_, lower := s.Neighbour("messages/index.json")
		return strings.EqualFold(s.DocumentTitle(), "README") && (upper || lower)
	}
	return s.Fields["event_type"] && s.Fields["event_id"] && s.Fields["user_id"] && s.Fields["domain"]
}

// sentChannel is a channel of the data package.
type sentChannel struct {
	channel
	owner string
}

// neighbour reads the first of these files that exists. They give only names,
// so the messages do not depend on their being there or being sound.
func neighbour[T any](in *importer.Input, out *importer.Output, names ...string) (value T) {
	for _, name := range names {
		if r, ok := in.Neighbour(name); ok {
			_ = jsonfile.EachRecord(r, out.Discard(), "record", func(_ string, record *T) error {
				value = *record
				return nil
			})
			break
		}
	}
	return value
}

func newSentChannel(in *importer.Input, out *importer.Output) *sentChannel {
	type account struct {
		Name   jsonfile.Scalar `json:"username"`
		Global jsonfile.Scalar `json:"global_name"`
	}
	root := path.Dir(in.Folder())
	owner := importer.Shared(out, "discord account "+root, func() account {
		return neighbour[account](in, out, "../../account/user.json", "../../Account/user.json")
	})
	titles := importer.Shared(out, "discord titles "+root, func() map[string]jsonfile.Scalar {
		return neighbour[map[string]jsonfile.Scalar](in, out, "../index.json")
	})
	about := neighbour[struct {
		named
		Guild jsonfile.Object[named] `json:"guild"`
	}](in, out, "channel.json")
	id := cmp.Or(string(about.ID), strings.TrimPrefix(path.Base(in.Folder()), "c"))
	title := cmp.Or(channelTitle(about.Name, about.Guild.Value), string(titles[id]))
	name := cmp.Or(string(owner.Global), string(owner.Name), out.Options.Me)
	return &sentChannel{channel{out: out, id: id, title: title}, name}
}

func (c *sentChannel) sent(place string, m *sentMessage) error {
	said := chat.Turn{Key: string(m.ID), Time: m.Time.Time(), Text: plainText(m.Contents, nil), Role: memory.RoleUser}
	// A spreadsheet respells dates, but leaves them in UTC.
	if stamp, ok := dates.Parse(string(m.Time)); said.Time.IsZero() && ok {
		if order := c.out.Options.DateOrder; order != "" || stamp.Unambiguous() {
			said.Time = stamp.Time(order, time.UTC).UTC()
		}
	}
	for address := range strings.FieldsSeq(string(m.Attachments)) {
		said.Files = append(said.Files, fileName(address))
	}
	return c.store(place, &said, c.owner)
}

func readPackageJSON(in *importer.Input, out *importer.Output) error {
	return jsonfile.EachLine(in.Text(), out, false, newSentChannel(in, out).sent)
}
