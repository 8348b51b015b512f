package memory

import (
	"cmp"
	"slices"
	"time"
	"unicode/utf8"
)

// MaxTopicName is how many characters the owner's name for a topic may have.
const MaxTopicName = 80

// TopicName is a name that the owner gave to a topic of the mindscape.
type TopicName struct {
	// Level is "realm", "theme" or "territory".
	Level string    `json:"level"`
	Name  string    `json:"name"`
	Named time.Time `json:"named"`
	// Messages holds the ids of some of the topic's messages, by which it is found again.
	Messages []string `json:"messageIds"`
}

// Check implements [Record].
func (t *TopicName) Check() error {
	return cmp.Or(
		need(slices.Contains([]string{"realm", "theme", "territory"}, t.Level),
			"level is not realm, theme or territory"),
		need(t.Name != "", "name is missing"), CheckTopicName(t.Name), needTime("named", t.Named))
}

// CheckTopicName reports why a topic cannot have a name.
func CheckTopicName(name string) error {
	if utf8.RuneCountInString(name) > MaxTopicName {
		return Errorf(Invalid, "the name is over the limit of %d characters; shorten it", MaxTopicName)
	}
	return CheckName("the name", name)
}
