package cli

import (
	"time"

	"mycelium/internal/app"
	"mycelium/internal/vault"
)

type meaningStatus struct{}

func (s *meaningStatus) read(*app.App, *vault.Reader) {}

func (s *meaningStatus) describe(statusLine, *time.Location) {}
