package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"mycelium/internal/admin/autostart"
	"mycelium/internal/admin/connect"
)

// Autostart returns this user's service, which need not be installed.
func (h *Host) Autostart() autostart.Service {
	return autostart.Service{Dir: filepath.Join(filepath.Dir(h.Config.File), "service")}
}

// ExaminePlan works out whether a service with this plan would reach this vault.
func (h *Host) ExaminePlan(ctx context.Context, plan autostart.Plan) Finding {
	entry := connect.Entry{Command: plan.Program, Env: plan.Settings}
	return h.examineLaunch(ctx, entry, "The service", "Run `mycelium service install` again.")
}

// ExamineService says whether the installed service is running.
func (h *Host) ExamineService(ctx context.Context) Finding {
	switch state := h.Autostart().State(ctx); {
	case state.Running:
		return Finding{Fine, "The service is running, with its portal at " + state.Address + ".", ""}
	case state.Failure != "":
		return Finding{Problem, "The service failed: " + strings.TrimSuffix(state.Failure, ".") + ".",
			"It keeps trying. Once the cause is fixed, `mycelium service start` tries at once."}
	}
	return Finding{Problem, "The service is installed, but not running.", "Run `mycelium service start`."}
}

func (h *Host) examineAutostart(ctx context.Context) []Finding {
	plan, err := h.Autostart().Plan()
	if errors.Is(err, autostart.ErrNotInstalled) {
		return []Finding{{Notice, "No service keeps Mycelium running.",
			"Assistants need none. For the portal, followed folders and daily backups, " +
				"run `mycelium service install`."}}
	} else if err != nil {
		return failed("The service cannot start.", err)
	}
	findings := []Finding{h.ExamineService(ctx), h.ExaminePlan(ctx, plan)}
	folders := plan.Follow
	if c, err := ConfigOf(connect.Entry{Env: plan.Settings}); err == nil && c.Backup.Dir != "" {
		folders = append(folders, c.Backup.Dir)
	}
	for _, folder := range folders {
		if _, err := os.Stat(folder); err != nil {
			findings = append(findings, Finding{Problem, "The service needs " + folder + ", which is missing.",
				"Connect its disk, or run `mycelium service install` again with the right folder."})
		}
	}
	return findings
}
