// Package service holds the operations on a vault. Each takes typed arguments and
// returns a typed result: tools word it, the portal draws it and the command line
// prints it.
//
// An operation that writes is a method of [Service]. It runs in one transaction,
// preconditions included, for the viewer of its context. One that reads takes a
// [vault.Reader], so that a page can put several together from one view. The tags
// on arguments are those of package tool.
package service

import (
	"context"

	"mycelium/internal/memory"
	"mycelium/internal/search"
	"mycelium/internal/store/vault"
)

// Service runs operations on one vault. It is safe for concurrent use.
type Service struct {
	Vault *vault.Vault
	// Searcher adds meaning to searches. Without one they rank by keyword.
	Searcher *search.Searcher
	// SetAside, if set, names the copies of the vault that a restore or a repair left.
	SetAside func() []string
	// ForgetOutside, if set, deletes the bridge's plain files of a message.
	ForgetOutside func(id string) error
	// PublicServer, if set, returns the public server's address, with no trailing
	// slash, and whether any process is running it.
	PublicServer func() (url string, running bool)

	seen seenRevisions
}

// Read calls fn with one view of the vault, for the viewer of ctx.
func (s *Service) Read(ctx context.Context, fn func(*vault.Reader) error) error {
	return s.Vault.Read(ctx, memory.ViewerOf(ctx), fn)
}

// write runs an operation in one transaction, so that a failed one changes nothing.
func write[R any](ctx context.Context, s *Service, op func(*vault.Writer) (R, error)) (result R, err error) {
	err = s.Vault.Write(ctx, memory.ViewerOf(ctx), func(w *vault.Writer) (err error) {
		result, err = op(w)
		return err
	})
	return result, err
}

// PageArg is the argument of every paged listing.
type PageArg struct {
	Page int `arg:"page" clamp:"1,100000" default:"1" doc:"Which page of the listing."`
}

// OffsetArg is the argument of every read of a long text.
type OffsetArg struct {
	Offset int `arg:"offset" doc:"The character to start from. A partial reply ends with the next one."`
}

// AskArg is the argument of every search and listing.
type AskArg struct {
	IncludeSensitive bool `arg:"includeSensitive" doc:"Also show sensitive items. Pass it only when the person asks for them."`
}

// RefArg names an item.
type RefArg struct {
	Type memory.Kind `arg:"type,required" doc:"The first half of the item's ref."`
	ID   string      `arg:"id,required" doc:"The second half of the ref. An entity's name or alias works too."`
}

// Ref returns the ref as the caller spelled it.
func (a RefArg) Ref() memory.Ref { return memory.Ref{Kind: a.Type, ID: a.ID} }

// Saved is the result of storing an item.
type Saved struct {
	Ref memory.Ref
	vault.Outcome
	memory.Marks
}
