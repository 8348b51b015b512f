package service

import (
	"context"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/mindscape"
	"mycelium/internal/store/vault"
)

// RenameTopicArgs names a realm, a theme or a territory of the mindscape.
type RenameTopicArgs struct {
	Level string `arg:"level" enum:"realm,theme,territory" default:"territory" doc:"The topic's level."`
	ID    int    `arg:"id,required" doc:"The topic's id."`
	Name  string `arg:"name" doc:"The new name. An empty one brings back the name that was found."`
}

// RenameTopic gives a topic the owner's own name, and returns the name that it now has.
func (s *Service) RenameTopic(ctx context.Context, args RenameTopicArgs) (string, error) {
	if memory.ViewerOf(ctx).Audience != memory.AudienceOwner {
		return "", memory.Errorf(memory.Forbidden, "only the owner may rename a topic")
	}
	name := strings.Join(strings.Fields(args.Name), " ")
	if err := memory.CheckTopicName(name); err != nil {
		return "", err
	}
	return write(ctx, s, func(w *vault.Writer) (string, error) {
		topic, err := w.NameTopic(mindscape.Level(args.Level), args.ID, name)
		if err != nil {
			return "", err
		}
		return topic.Name(), nil
	})
}
