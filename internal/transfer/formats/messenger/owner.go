package messenger

import (
	"cmp"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/importer"
)

// ownerOf returns the name of the account's owner, or "" if the download does not show it.
func ownerOf(in *importer.Input, out *importer.Output, t *thread) string {
	isMe := func(name string) bool {
		return name != "" && memory.NameKey(name) == memory.NameKey(out.Options.Me)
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
	if !strings.EqualFold(path.Base(messages), "messages") {
		return ""
	}
	return importer.Shared(out, "meta participant "+messages, func() string { return commonParticipant(in, out) })
}

// commonParticipant returns the one person who is in all the chats of a
// download, or in nine of ten, since the owner may have left some.
func commonParticipant(in *importer.Input, out *importer.Output) string {
	chats, total := map[string]int{}, 0
	for file := range in.Nearby("../..", "*/*/message_1.json") {
		var names []string
		w := jsonfile.NewWalker(file, out.Discard())
		_ = w.Object(func(member string) error { // a chat that cannot be read has no say
			if member != "participants" {
				return w.Skip()
			}
			names, _ = readParticipants(w)
			return io.EOF // the rest is not needed
		})
		if slices.Sort(names); len(names) > 0 {
			total++
		}
		for _, name := range slices.Compact(names) {
			chats[name]++
		}
	}
	maps.DeleteFunc(chats, func(_ string, count int) bool { return 10*count < 9*total })
	if common := slices.Collect(maps.Keys(chats)); len(common) == 1 && total > 1 {
		return common[0]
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
