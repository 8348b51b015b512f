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
	_ = w.File(func(name string) error { // the second pass meets the same faults
		switch name {
		case "title":
			return w.Scalar(&title)
		case "threadName":
			return w.Scalar(&plainTitle)
		case "thread_path":
			return w.Scalar(&threadPath)
		case "participants":
			var list jsonfile.List[participant]
			raw, err := w.Value()
			if jsonfile.Unmarshal(raw, &list) {
				for _, p := range list {
					t.participants = append(t.participants, string(p.Instead)+repair(p.Value.Name))
				}
			}
			return err
		}
		return w.Skip()
	})
	t.title = cmp.Or(repair(title), fileNumber.ReplaceAllString(string(plainTitle), ""))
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

// ownerOf returns the name of the account's owner, or "" if the download does not show it.
func ownerOf(in *importer.Input, out *importer.Output, t *thread) string {
	isMe := func(name string) bool {
		return name != "" && importer.NameKey(name) == importer.NameKey(out.Options.Me)
	}
	if slices.ContainsFunc(t.participants, isMe) {
		return out.Options.Me
	}
	// Chats lie in ACTIVITY/messages/BOX/CHAT, or formerly in messages/BOX/CHAT.
	messages := path.Dir(path.Dir(in.Folder()))
	if name := importer.Shared(out, "meta owner "+messages, func() string { return profileName(in, out) }); name != "" {
		return name
	}
	// A chat between two people is titled after the other one.
	if at := slices.Index(t.participants, t.title); at >= 0 && len(t.participants) == 2 &&
		t.participants[0] != t.participants[1] {
		return t.participants[1-at]
	}
	return ""
}

// profileFile is the account's profile, as Facebook or Instagram writes it.
type profileFile struct {
	Facebook struct {
		Name struct {
			Full jsonfile.Scalar `json:"full_name"`
		} `json:"name"`
	} `json:"profile_v2"`
	Instagram []struct {
		Fields map[string]struct {
			Value jsonfile.Scalar `json:"value"`
		} `json:"string_map_data"`
	} `json:"profile_user"`
}

func profileName(in *importer.Input, out *importer.Output) (name string) {
	for _, file := range []string{
		"../../../../personal_information/profile_information/profile_information.json",
		"../../../../personal_information/personal_information/personal_information.json",
		"../../../profile_information/profile_information.json",
		"../../../personal_information/personal_information.json",
	} {
		r, ok := in.Neighbour(file)
		if !ok {
			continue
		}
		// A profile that cannot be read only leaves the owner unknown.
		_ = jsonfile.EachRecord(r, out.Discard(), "profile", func(_ string, p *profileFile) error {
			name = cmp.Or(name, repair(p.Facebook.Name.Full))
			for _, user := range p.Instagram {
				name = cmp.Or(name, repair(user.Fields["Name"].Value))
			}
			return nil
		})
	}
	return name
}
