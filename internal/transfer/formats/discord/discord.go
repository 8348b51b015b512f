// Package discord reads Discord's data package and the JSON of DiscordChatExporter.
// Both keep Discord's own ids, so a message that is in both is stored once.
package discord

import (
	"cmp"
	"net/url"
	"path"
	"regexp"

	"mycelium/internal/memory"
	"mycelium/internal/transfer/formats/internal/chat"
	"mycelium/internal/transfer/formats/internal/dates"
	"mycelium/internal/transfer/formats/internal/jsonfile"
	"mycelium/internal/transfer/formats/internal/words"
	"mycelium/internal/transfer/importer"
)

// Formats lists what this package reads.
var Formats = importer.Formats{
	{
		Name: source, About: "Discord's data package and DiscordChatExporter's JSON",
		Recognise: isExporterFile, Read: readExporterFile,
	},
	{Name: source, Recognise: isPackageJSON, Read: readPackageJSON},
	{Name: source, Recognise: isPackageCSV, Read: readPackageCSV},
	importer.Companion(source, "account and activity files", isPackageExtra),
}

const source = "discord"

// channel is where messages were sent.
type channel struct {
	out       *importer.Output
	id, title string
	inServer  bool // strangers can write in it
}

// channelTitle names a server's channel. Direct messages have no server, or one whose id is 0.
func channelTitle(name jsonfile.Scalar, server named) string {
	if server.Name == "" || server.ID == "0" || name == "" {
		return string(name)
	}
	return "#" + string(name) + " in " + string(server.Name)
}

// named is a server or a channel.
type named struct {
	ID   jsonfile.Scalar `json:"id"`
	Name jsonfile.Scalar `json:"name"`
}

func (c *channel) store(place string, said *chat.Turn, author string) error {
	switch {
	case words.IsBlank(said.Text):
		c.out.LeaveOut("messages without text")
		return nil
	case said.Time.IsZero():
		c.out.Skip(place, dates.BadTime)
		return nil
	}
	// An id is unique across Discord. The time guards against one that a spreadsheet has rounded.
	id := importer.Digest(22, cmp.Or(said.Key, said.Text), said.Time.Format("20060102150405"))
	return chat.AddScattered(c.out, place, memory.Message{
		ID: source + "-" + id, Role: said.Role, Author: words.ShortName(author), Source: source,
		Conversation: source + "-" + importer.Digest(10, c.id), Time: said.Time, Content: said.Text,
		Metadata: said.Metadata(), Outside: c.inServer && said.Role != memory.RoleUser,
		AsRow: memory.Row{ID: said.Key, Content: said.Text},
	}, c.title)
}

var (
	mention = regexp.MustCompile(`<@!?(\d+)>`)
	emoji   = regexp.MustCompile(`<a?(:\w+:)\d+>`)
)

// plainText spells out custom emoji, and mentions of those whose names are given by id.
func plainText(text jsonfile.Scalar, names map[string]string) string {
	return mention.ReplaceAllStringFunc(emoji.ReplaceAllString(string(text), "$1"), func(span string) string {
		if name := names[mention.FindStringSubmatch(span)[1]]; name != "" {
			return "@" + name
		}
		return span
	})
}

// fileName returns the name of the file at an attachment's address.
func fileName(address string) string {
	if u, err := url.Parse(address); err == nil && u.Path != "" {
		return path.Base(u.Path)
	}
	return ""
}
