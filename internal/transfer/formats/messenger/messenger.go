// Package messenger reads the chats in Meta's JSON downloads, of Messenger and of Instagram.
package messenger

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/dates"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Formats lists what this package reads. The two products write the same files.
var Formats = importer.Formats{
	{
		Name: "messenger", About: "JSON downloads of Messenger and Instagram", Read: read,
		Recognise: func(s *importer.Sample) bool { return recognise(s) && sourceOf(s.Input) == "messenger" },
	},
	{Name: "instagram", Recognise: recognise, Read: read},
}

// maxSorted is how many messages are put in order at a time. Meta's files hold up to 10,000.
const maxSorted = 20_000

type media = jsonfile.List[jsonfile.Object[struct {
	Path jsonfile.Scalar `json:"uri"`
}]]

type message struct {
	Sender  jsonfile.Scalar `json:"sender_name"`
	Time    jsonfile.Scalar `json:"timestamp_ms"`
	Content jsonfile.Scalar `json:"content"`
	Type    jsonfile.Scalar `json:"type"`
	Unsent  jsonfile.Scalar `json:"is_unsent"`
	Call    jsonfile.Scalar `json:"call_duration"`
	Photos  media           `json:"photos"`
	Videos  media           `json:"videos"`
	Audio   media           `json:"audio_files"`
	Files   media           `json:"files"`

	// The download of encrypted chats has its own names, and does not escape bytes.
	PlainSender jsonfile.Scalar `json:"senderName"`
	PlainTime   jsonfile.Scalar `json:"timestamp"`
	PlainText   jsonfile.Scalar `json:"text"`
	PlainUnsent jsonfile.Scalar `json:"isUnsent"`
	Media       media           `json:"media"`
}

func recognise(s *importer.Sample) bool {
	f := s.Fields
	return f["messages/*/sender_name"] && f["messages/*/timestamp_ms"] || f["participants"] && f["thread_path"] ||
		f["messages"] && f["threadName"] || f["participants"] && f["messages/*/senderName"]
}

// sourceOf tells the product by the nearest folder that names one.
func sourceOf(in *importer.Input) string {
	folders := strings.Split(strings.ToLower(in.Folder()), "/")
	// A thread's own folder is named after a person, who may be called "Instagram user".
	if at := len(folders) - 3; at >= 0 && folders[at] == "messages" {
		folders = folders[:at]
	}
	for _, folder := range slices.Backward(folders) {
		if strings.Contains(folder, "instagram") {
			return "instagram"
		} else if strings.Contains(folder, "facebook") || strings.Contains(folder, "messenger") {
			break
		}
	}
	return "messenger"
}

// speech is a message that waits to be put in order.
type speech struct {
	chat.Turn
	place, author string
}

type reader struct {
	thread
	out           *importer.Output
	source, owner string
	held          []speech
	alike         chat.Repeats
}

func read(in *importer.Input, out *importer.Output) error {
	r := reader{thread: threadOf(in, out), out: out, source: sourceOf(in)}
	r.owner = ownerOf(in, out, &r.thread)
	w := jsonfile.NewWalker(in.Text(), out)
	err := w.File(func(name string) error {
		if name != "messages" {
			return w.Skip()
		}
		return jsonfile.WalkRecords(w, "", "message", r.message)
	})
	return cmp.Or(err, r.flush())
}

func (r *reader) message(place string, m *message) error {
	said := speech{place: place, author: words.ShortName(cmp.Or(repair(m.Sender), string(m.PlainSender)))}
	said.Time, said.Text = cmp.Or(m.Time, m.PlainTime).Time(), cmp.Or(repair(m.Content), string(m.PlainText))
	switch {
	case m.Unsent.IsTrue(), m.PlainUnsent.IsTrue():
		r.out.LeaveOut("unsent messages")
	case words.IsBlank(said.Text):
		r.out.LeaveOut("messages without text")
	case m.Call != "", isNoticeType(m.Type), isNotice(said.Text, said.author):
		r.out.LeaveOut("notices")
	case said.Time.IsZero():
		r.out.Skip(place, dates.BadTime)
	default:
		said.AsRow.Author = words.ShortName(string(m.Sender + m.PlainSender))
		said.AsRow.Content = string(m.Content + m.PlainText)
		for _, file := range slices.Concat(m.Photos, m.Videos, m.Audio, m.Files, m.Media) {
			if name, _, _ := strings.Cut(repair(file.Value.Path), "?"); name != "" {
				said.Files = append(said.Files, path.Base(name))
			}
		}
		if r.held = append(r.held, said); len(r.held) == maxSorted {
			return r.flush()
		}
	}
	return nil
}

func (r *reader) roleOf(author string) string {
	switch {
	case r.owner == "":
		return r.out.RoleOf(author)
	case memory.NameKey(author) == memory.NameKey(r.owner):
		return memory.RoleUser
	}
	return memory.RoleOther
}

// flush stores the held messages, oldest first.
func (r *reader) flush() error {
	held := r.held
	if r.held = nil; len(held) > 1 && !held[0].Time.Before(held[len(held)-1].Time) {
		slices.Reverse(held)
	}
	for i := range held {
		said := &held[i]
		role := r.roleOf(said.author)
		// Neither names nor the product, which only a folder tells, are part of an id.
		key := importer.Digest(22, r.id, strconv.FormatInt(said.Time.UnixMilli(), 10), said.Text)
		err := chat.AddScattered(r.out, said.place, memory.Message{
			ID: "meta-" + key + strconv.Itoa(r.alike.Count(said.Time, key)), Role: role,
			Author: said.author, AsRow: said.AsRow,
			Source: r.source, Conversation: r.conversation(), Time: said.Time, Content: said.Text,
			Metadata: said.Metadata(), Outside: r.unsolicited && role != memory.RoleUser,
		}, r.title)
		if err != nil {
			return err
		}
	}
	return nil
}
