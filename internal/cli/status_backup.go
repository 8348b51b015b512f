package cli

import (
	"time"

	"mycelium/internal/app"
	"mycelium/internal/vault"
)

type backupStatus struct{}

func (s *backupStatus) read(*app.App, *vault.Reader) {}

func (s *backupStatus) describe(statusLine, *time.Location) {}
