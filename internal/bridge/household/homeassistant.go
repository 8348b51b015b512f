package household

import (
	"context"

	"mycelium/internal/bridge/hass"
	"mycelium/internal/memory"
)

// HomeAssistant reads to-do lists, named by their entity ids.
type HomeAssistant struct {
	Client                *hass.Client
	TodoLists, ChoreLists []string
}

// Todos implements [Backend]. The category is the list's entity id.
func (h HomeAssistant) Todos(ctx context.Context) ([]Todo, error) {
	return fromLists(ctx, h.Client, "MUSE_MCP_HA_TODO_LISTS", h.TodoLists, func(list string, item hass.Item) Todo {
		return Todo{
			ID: item.UID, Title: item.Summary, Status: item.Status, Due: item.Due, Category: list,
			Completed: item.Completed(),
		}
	})
}

// Chores implements [Backend]. Home Assistant has no way to skip one.
func (h HomeAssistant) Chores(ctx context.Context) ([]Chore, error) {
	return fromLists(ctx, h.Client, "MUSE_MCP_HA_CHORE_LISTS", h.ChoreLists, func(_ string, item hass.Item) Chore {
		return Chore{ID: item.UID, Title: item.Summary, NextDue: item.Due, Completed: item.Completed()}
	})
}

// Describe implements [Backend].
func (h HomeAssistant) Describe() string {
	text := "They come from Home Assistant's to-do lists."
	if len(h.TodoLists) == 0 {
		text += " No list is set for to-dos, so household_todos returns an error."
	}
	if len(h.ChoreLists) == 0 {
		text += " No list is set for chores, so household_chores returns an error."
	}
	return text
}

// fromLists fails if any list does: part of the truth would pass for all of it.
func fromLists[T any](
	ctx context.Context, client *hass.Client, setting string, lists []string, convert func(string, hass.Item) T,
) ([]T, error) {
	if len(lists) == 0 {
		return nil, memory.Errorf(memory.Unavailable,
			"no Home Assistant list is configured for this; the owner must set %s", setting)
	}
	var all []T
	for _, list := range lists {
		items, err := client.Items(ctx, list)
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			all = append(all, convert(list, item))
		}
	}
	return all, nil
}
