package config

import (
	"errors"
	"strconv"
)

// Backup holds the settings of daily backups, and of importing a V1 vault.
type Backup struct {
	Dir       string // "" for no daily backups
	Keep      int
	AgentRoot string
}

// BackupDir is the setting that turns daily backups on.
const BackupDir = "MYCELIUM_BACKUP_DIR"

var backupSettings = []Setting{
	{
		Name:        BackupDir,
		Description: "Folder for a verified backup each day, made by any process that is serving",
		set:         into(parsePath, func(c *Config) *string { return &c.Backup.Dir }),
	},
	{
		Name: "MYCELIUM_BACKUP_KEEP", Default: "7",
		Description: "How many daily backups to keep",
		set:         into(parseKeep, func(c *Config) *int { return &c.Backup.Keep }),
	},
	{
		Name:        "MYCELIUM_AGENT_ROOT",
		Description: "Where a V1 vault kept its mind folder, if not in its data folder; only `import` reads it",
		set:         into(parsePath, func(c *Config) *string { return &c.Backup.AgentRoot }),
	},
}

func parseKeep(in input) (int, error) {
	n, err := strconv.Atoi(in.text)
	if err != nil || n < 1 {
		return 0, errors.New("give a whole number from 1 up")
	}
	return n, nil
}
