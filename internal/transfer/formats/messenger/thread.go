package messenger

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/importer"
)

// thread is what a file says about its chat.
type thread struct {
	id           string // Meta's own, which outlasts a rename; empty if unknown
	title        string
	participants []string
	folder       string
	unsolicited  bool // it is among the message requests, which come from strangers
}

type participant = jsonfile.Object[struct {
	Name jsonfile.Scalar `json:"name"`
}]

var (
	// threadFolder matches the folder of a chat: its name, and then its id.
	threadFolder = regexp.MustCompile(`(?i)/messages/[^/]+/[^/]*_([^/_]+)$`)
	// fileNumber ends the name of an encrypted chat, and differs between downloads.
	fileNumber = regexp.MustCompile(`_\d+$`)
)

// threadOf makes a first pass over the file, because the title follows the messages.
func threadOf(in *importer.Input, out *importer.Output) thread {
	var title, plainTitle, threadPath jsonfile.Scalar
	t := thread{folder: path.Base(in.Folder())}
	w := jsonfile.NewWalker(in.Preview(), out.Discard())
	_ = w.File(func(name string) (err error) { // the second pass meets the same faults
		switch name {
		case "title":
			return w.Scalar(&title)
		case "threadName":
			return w.Scalar(&plainTitle)
		case "thread_path":
			return w.Scalar(&threadPath)
		case "participants":
			t.participants, err = readParticipants(w)
			return err
		}
		return w.Skip()
	})
	t.title = cmp.Or(repair(title), fileNumber.ReplaceAllString(string(plainTitle), ""))
	box := path.Base(path.Dir(cmp.Or(string(threadPath), in.Folder())))
	t.unsolicited = box == "message_requests" || box == "filtered_threads"
	// The folder above a chat changes when it is archived, and its name when a person's does.
	if t.id = string(threadPath[strings.LastIndexAny(string(threadPath), "_/")+1:]); t.id == "" {
		if match := threadFolder.FindStringSubmatch(in.Folder()); match != nil {
			t.id = match[1]
		}
	}
	t.id = strings.ToLower(t.id)
	return t
}

func (t *thread) conversation() string {
	key := t.id
	if key == "" {
		key = cmp.Or(t.title+strings.Join(slices.Sorted(slices.Values(t.participants)), "\n"), t.folder)
	}
	return "meta-" + importer.Digest(10, key)
}

func readParticipants(w *jsonfile.Walker) (names []string, err error) {
	var list jsonfile.List[participant]
	raw, err := w.Value()
	if jsonfile.Unmarshal(raw, &list) {
		for _, p := range list {
			names = append(names, string(p.Instead)+repair(p.Value.Name))
		}
	}
	return names, err
}
