package cli

import (
	"time"

	"mycelium/internal/app"
	"mycelium/internal/vault"
)

type mindscapeStatus struct{}

func (s *mindscapeStatus) read(*app.App, *vault.Reader) {}

func (s *mindscapeStatus) describe(statusLine, *time.Location) {}
