package service

import (
	"path"
	"slices"
	"strings"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
)

// projectItems returns what the vault holds under the name of a project's folder: its entity and its open tasks.
func projectItems(r *vault.Reader, args BriefingArgs) (items []vault.Handle) {
	name := path.Base(strings.ReplaceAll(args.Project, `\`, "/"))
	if name == "/" {
		return nil
	}
	if entity, err := r.EntityNamed(name, ""); err == nil && r.Shows(entity) && args.Wants("people") {
		items = append(items, entity)
	}
	if args.Wants("tasks") {
		for _, task := range slices.Concat(r.Tasks(memory.Pending, args.Project), r.Tasks(memory.Pending, name)) {
			if !slices.Contains(items, task) {
				items = append(items, task)
			}
		}
	}
	return items
}
