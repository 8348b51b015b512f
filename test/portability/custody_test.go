package portability_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"mycelium/internal/config"
	"mycelium/internal/jobs"
	"mycelium/internal/store/vault"
	"mycelium/test/harness"
)

// backUpDaily gives a daily backup into each folder its turn, and counts those made.
func backUpDaily(t *testing.T, h *harness.Home, now time.Time, dirs ...string) (made int) {
	t.Helper()
	v, err := vault.Open(t.Context(), database(h), vault.Options{Keys: sealKeys(t, harness.Key),
		Now: func() time.Time { return now }})
	check(t, err)
	defer func() { check(t, v.Close()) }()
	for _, dir := range dirs {
		job := jobs.DailyBackup{Vault: v, Dir: dir, Keep: 1}
		due, err := job.Due(t.Context())
		if check(t, err); due {
			check(t, job.Run(t.Context(), new(jobs.Shift)))
			made++
		}
	}
	return made
}

var noon = time.Date(2025, 3, 10, 12, 0, 0, 0, time.UTC)

// Each extra backup would push an earlier day's out.
func TestServersWithDifferentFoldersEachBackUpOnceADay(t *testing.T) {
	t.Parallel()
	h, here, there := harness.NewHome(t), t.TempDir(), t.TempDir()
	for _, step := range []struct {
		after time.Duration
		want  int
	}{{0, 2}, {time.Minute, 0}, {24 * time.Hour, 2}} {
		if made := backUpDaily(t, h, noon.Add(step.after), here, there); made != step.want {
			t.Errorf("after %v, %d backups were made, want %d", step.after, made, step.want)
		}
	}
}

func TestARestoredCopyLeavesTheOriginalsDailyBackups(t *testing.T) {
	t.Parallel()
	original, twin, dir := harness.NewHome(t), harness.NewHome(t), t.TempDir()
	only := func() string {
		entries, err := os.ReadDir(dir)
		if check(t, err); len(entries) != 1 {
			t.Fatalf("the folder holds %v", entries)
		}
		return filepath.Join(dir, entries[0].Name())
	}
	backUpDaily(t, original, noon, dir)
	twin.Must("restore", only())
	backUpDaily(t, original, noon.AddDate(0, 0, 1), dir)
	latest := only()
	if backUpDaily(t, twin, noon.AddDate(0, 0, 2), dir) != 1 {
		t.Error("the copy made no backup of its own")
	}
	if _, err := os.Stat(latest); err != nil {
		t.Errorf("the original has no backup left: %v", err)
	}
}

func TestOnePasswordsProgramGetsNoSecret(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for op is a shell script")
	}
	t.Parallel()
	const secret = "quince-quince-quince-quince-quince-quince"
	bin := t.TempDir()
	seen := filepath.Join(bin, "seen")
	check(t, os.WriteFile(filepath.Join(bin, "op"),
		[]byte("#!/bin/sh\nexport -p > '"+seen+"'\necho "+harness.Key+"\n"), 0o700))
	env := []string{"PATH=" + bin, "MYCELIUM_KEY_SOURCE=1password", "MYCELIUM_OP_USER=op://v/key",
		"OP_SERVICE_ACCOUNT_TOKEN=medlar"}
	for _, s := range config.Settings() {
		if s.Secret && !s.EnvOnly {
			env = append(env, s.Name+"="+secret)
		}
	}
	harness.NewHome(t, env...).Must("key", "show")
	has(t, read(t, seen), "medlar")
	lacks(t, read(t, seen), secret, harness.Key)
}

func TestDailyBackupsWaitForTheirDisk(t *testing.T) {
	t.Parallel()
	h := harness.NewHome(t)
	disk := filepath.Join(h.Dir, "disk")
	check(t, os.Mkdir(disk, 0o700))
	backUpDaily(t, h, noon.AddDate(0, 0, -30), disk)
	check(t, os.Rename(disk, disk+"-away"))
	h.Must("backup", "elsewhere.backup")
	wantRefusal := func(reason string) {
		inVault(h, harness.Key, func(v *vault.Vault) {
			has(t, fmt.Sprint(jobs.DailyBackup{Vault: v, Dir: disk, Keep: 1}.Run(t.Context(), new(jobs.Shift))), reason)
		})
	}
	wantRefusal("there is no folder")
	check(t, os.Mkdir(disk, 0o700)) // an empty mount point
	wantRefusal("may not be mounted")
	h.Must("backup", filepath.Join(disk, "confirmed.backup"))
	if backUpDaily(t, h, noon, disk) != 1 {
		t.Error("no backup went into the confirmed folder")
	}
}
