package config

// Backup holds the settings of daily backups.
type Backup struct{}

var backupSettings = []Setting{}
