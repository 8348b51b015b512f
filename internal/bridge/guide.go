package bridge

import (
	"context"
	"strings"

	"mycelium/internal/serve/tool"
)

// GuideURI names the guide as a resource.
const GuideURI = "muse://guide"

type guideArgs struct {
	Topic string `arg:"topic" doc:"rules, household, Home Assistant, media or questions. Default: all."`
}

func (b *Bridge) guide() *tool.Tool {
	return declare(tool.Spec{
		Name: "muse_guide", Title: "How to use muse", Effect: readOnly,
		Description: "Read what muse can do here, and which tool to use for what. Direct: answers at once.",
	}, func(_ context.Context, args guideArgs) (any, error) {
		return object{"guide": b.Guide(args.Topic)}, nil
	})
}

// Guide returns the first section whose heading holds topic, or else the whole
// guide. It describes what is really configured.
func (b *Bridge) Guide(topic string) string {
	topic = strings.ToLower(strings.TrimSpace(topic))
	guide := "# muse\n\nmuse is the owner's own assistant. These tools reach it and its household.\n"
	for _, section := range [][2]string{
		{"Rules: direct tools and errors", "Use a direct tool when one fits: it runs code and answers at once. " +
			"A direct tool never guesses, and neither should you. " +
			"When one returns an error, put the question to ask_muse."},
		{"Household to-dos and chores (household_todos, household_chores)",
			"household_todos lists what is open, and household_chores what repeats. " +
				b.Household.Describe() + " To add or change one, call ask_muse."},
		{"Home Assistant (ha_state)", b.homeAssistantGuide()},
		{"Media: photos, audio and files (muse_store_media, muse_list_media)",
			"muse_store_media keeps a file of up to 25 MiB, sent as base64, and returns its stored_path. " +
				"To have muse look at it, put that path in a message to ask_muse. " +
				"muse_list_media lists one day's files; days are in UTC."},
		{"Questions (ask_muse, muse_status)", "ask_muse queues a message of up to 64 KiB and returns a task_id. " +
			"Call muse_status with it and wait_seconds 25, again while it is pending. " + b.answererGuide() +
			" Answers are kept for 30 days."},
	} {
		text := "## " + section[0] + "\n\n" + section[1] + "\n"
		if topic != "" && strings.Contains(strings.ToLower(section[0]), topic) {
			return text
		}
		guide += "\n" + text
	}
	return guide
}

func (b *Bridge) homeAssistantGuide() string {
	if b.HomeAssistant.Check() != nil {
		return "Home Assistant is not set up here, so ha_state returns an error. " +
			"Put questions about the home to ask_muse."
	}
	return "ha_state with no argument lists the entity ids that the owner shares, " +
		"and with one gives that entity's state and attributes. It only reads. To switch something, call ask_muse."
}

func (b *Bridge) answererGuide() string {
	switch {
	case b.OnAsk != nil:
		return "muse is woken for each question."
	case b.Archive != nil:
		return "muse sees the question when the owner next talks to it, which may be hours away."
	}
	return "The question waits until muse next checks its queue, which may take a while."
}
