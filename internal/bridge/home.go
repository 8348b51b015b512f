package bridge

import (
	"context"
	"slices"

	"mycelium/internal/bridge/household"
	"mycelium/internal/serve/tool"
)

// maxItems bounds a list of to-dos or chores. The counts are of them all.
const maxItems = 100

var readOnly = tool.Effect{ReadOnly: true, Idempotent: true}

func (b *Bridge) todos() *tool.Tool {
	return declare(tool.Spec{
		Name: "household_todos", Title: "Household to-dos", Effect: readOnly,
		Description: "List the household's open to-dos, at most 100, with counts of the open and the completed. " +
			"Direct: answers at once.",
	}, func(ctx context.Context, _ struct{}) (any, error) {
		all, err := b.Household.Todos(ctx)
		open := slices.DeleteFunc(slices.Clone(all), func(t household.Todo) bool { return t.Completed })
		return b.markExample(object{
			"open": first(open, maxItems), "open_count": len(open), "completed_count": len(all) - len(open),
		}), err
	})
}

func (b *Bridge) chores() *tool.Tool {
	return declare(tool.Spec{
		Name: "household_chores", Title: "Household chores", Effect: readOnly,
		Description: "List the household's repeating chores, at most 100: " +
			"whether each is done or skipped for now, and when it is next due. Direct: answers at once.",
	}, func(ctx context.Context, _ struct{}) (any, error) {
		chores, err := b.Household.Chores(ctx)
		return b.markExample(object{"chores": first(chores, maxItems), "count": len(chores)}), err
	})
}

// first is never nil, which JSON would spell as null.
func first[T any](items []T, n int) []T { return append([]T{}, items[:min(n, len(items))]...) }

// markExample keeps sample data from passing for the real household.
func (b *Bridge) markExample(reply object) object {
	if example, ok := b.Household.(household.Example); ok {
		reply["example"], reply["note"] = true, example.Describe()
	}
	return reply
}

type stateArgs struct {
	Entity string `arg:"entity_id" doc:"Such as light.kitchen. Leave it out to list every id."`
}

func (b *Bridge) haState() *tool.Tool {
	return declare(tool.Spec{
		Name: "ha_state", Title: "Read Home Assistant", Effect: readOnly,
		Description: "Read the state and attributes of one Home Assistant entity, " +
			"or with no argument list the ids of those that the owner shares. " +
			"Direct: answers at once. It cannot switch anything; for that, call ask_muse.",
	}, func(ctx context.Context, args stateArgs) (any, error) {
		if args.Entity != "" {
			return b.HomeAssistant.State(ctx, args.Entity)
		}
		ids, note, err := b.HomeAssistant.EntityIDs(ctx)
		list := object{"count": len(ids), "entity_ids": ids}
		if note != "" {
			list["note"] = note
		}
		return list, err
	})
}
