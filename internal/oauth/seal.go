// Package oauth is a one-person OAuth 2.1 authorization server, and the guard
// of the routes that its tokens open. Its store is a sealed file of its own,
// which holds no vault text and no usable token.
package oauth

import (
	"mycelium/internal/keys"
	"mycelium/internal/sealedfs"
)

// SealKeys returns the keys that seal the store under a system key. Nothing in
// the store depends on them, so resealing the file is all that a rotation needs.
func SealKeys(system keys.Key) sealedfs.Keys {
	return sealedfs.Keys{Master: system, System: system}
}
