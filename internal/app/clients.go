package app

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mycelium/internal/admin/connect"
	"mycelium/internal/config"
	"mycelium/internal/fsutil"
)

// Clients returns the MCP clients that can be connected on this machine.
func (h *Host) Clients() []connect.Client { return connect.Clients(h.Config.UserFolders()) }

// Entry returns how a client should start this program to reach this vault.
// copied is as [connect.Program] says.
func (h *Host) Entry() (entry connect.Entry, copied bool, err error) {
	entry = connect.Entry{Args: []string{"stdio"}, Env: h.Config.Given()}
	entry.Command, copied, err = connect.Program(filepath.Join(h.Config.DataDir, "bin"))
	return entry, copied, err
}

// ExamineEntry works out whether a client's entry leads to this vault.
func (h *Host) ExamineEntry(ctx context.Context, client connect.Client, entry connect.Entry) Finding {
	if entry.Command == "" {
		return Finding{Notice, client.Title + " connects to a URL, which was not checked.",
			"`mycelium verify oauth` tests that transport."}
	}
	finding := h.examineLaunch(ctx, entry, client.Title, "Run `mycelium connect "+client.Name+"`.")
	if finding.Level != Problem && entry.Env[config.UserMasterKey] != "" {
		return Finding{Problem, client.Title + " keeps the recovery key in plain text, in " + client.File + ".",
			"Store it with `mycelium key restore`, and delete it from that file."}
	}
	return finding
}

// examineLaunch works out whether starting entry leads to this vault. who starts it, and remedy sets it up again.
func (h *Host) examineLaunch(ctx context.Context, entry connect.Entry, who, remedy string) Finding {
	finding := func(level Level, format string, args ...any) Finding {
		return Finding{level, who + " " + fmt.Sprintf(format, args...), remedy}
	}
	program, err := exec.LookPath(entry.Command)
	switch {
	case err != nil:
		return finding(Problem, "starts %s, which is missing or cannot be run.", entry.Command)
	case !connect.IsRunning(program) && !strings.HasPrefix(filepath.Base(program), "mycelium"):
		return finding(Notice, "starts %s, so the vault it reaches is unknown.", entry.Command)
	}
	theirs, err := ConfigOf(entry)
	if err != nil {
		return finding(Problem, "gives Mycelium a bad setting: %v.", err)
	}
	if !fsutil.Within(theirs.DB, h.Config.DB) {
		return finding(Problem, "uses another vault, %s.", theirs.DB)
	}
	switch err := (&Host{Config: theirs, Log: slog.New(slog.DiscardHandler)}).reachesVault(ctx); {
	case err != nil && h.Config.UserMasterKey != "":
		remedy = "Store the key with `mycelium key show | env -u " + config.UserMasterKey + " -u " + config.KeySource +
			" mycelium key restore`, and try again without those variables."
		return finding(Problem, "will not find the key, which is only in this shell's environment.")
	case err != nil:
		return finding(Problem, "cannot get the key: %v.", err)
	case !filepath.IsAbs(entry.Command):
		return finding(Notice, "looks for %s on a PATH that may differ from this shell's.", entry.Command)
	case !connect.IsRunning(program) && !sameBuild(program):
		return finding(Notice, "uses this vault, but through another build, %s.", program)
	}
	return Finding{Fine, who + " uses this vault.", ""}
}

func sameBuild(program string) bool {
	self, _ := os.Executable() // on failure the read fails too
	ours, errOurs := os.ReadFile(self)
	theirs, errTheirs := os.ReadFile(program)
	return errOurs == nil && errTheirs == nil && slices.Equal(ours, theirs)
}

// ConfigOf returns the settings of a process that a client starts: it has the
// entry's flags and variables, and nothing of this shell's but the home folder.
func ConfigOf(entry connect.Entry) (*config.Config, error) {
	flags := map[string]string{}
	for _, s := range config.Settings() {
		for i, arg := range entry.Args {
			name, value, joined := strings.Cut(arg, "=")
			if s.Flag == "" || s.Switch || name != "--"+s.Flag {
				continue
			}
			if !joined && i+1 < len(entry.Args) {
				value = entry.Args[i+1]
			}
			flags[s.Flag] = value
		}
	}
	return config.Load(flags, func(name string) string {
		inherited := slices.Contains([]string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"}, name)
		if value, ok := entry.Env[name]; ok || !inherited {
			return value
		}
		return os.Getenv(name)
	})
}
