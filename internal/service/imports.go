package service

import (
	"context"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/importer"
	"mycelium/internal/transfer/sink"
)

// These operations are for the owner alone.

// Imports lists the records of all imports, latest first.
func Imports(r *vault.Reader) ([]memory.Import, error) { return r.Imports() }

// PreviewUndo says what [Service.UndoImport] would do.
func PreviewUndo(r *vault.Reader, id string) (vault.Undoing, error) { return r.PlanUndo(id) }

// UndoImport removes what an import alone brought, and restores what it changed.
func (s *Service) UndoImport(ctx context.Context, id string) (vault.Undoing, error) {
	return s.Vault.Undo(ctx, memory.ViewerOf(ctx), id)
}

// ImportFiles imports uploads. A zone, a name or an order of dates that is set in opts
// also corrects what earlier imports of the same chats stored.
func (s *Service) ImportFiles(ctx context.Context, files []importer.File, opts sink.Options) (sink.Report, error) {
	if memory.ViewerOf(ctx).Audience != memory.AudienceOwner {
		return sink.Report{}, memory.Errorf(memory.Forbidden, "only the owner may import files")
	}
	return sink.ImportFiles(ctx, s.Vault, files, opts)
}
