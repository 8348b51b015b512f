package app

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"mycelium/internal/bridge/hass"
	"mycelium/internal/bridge/household"
	"mycelium/internal/bridge/program"
	"mycelium/internal/config"
	"mycelium/internal/memory"
	"mycelium/internal/serve/tool"
	"mycelium/internal/store/vault"
)

// exampleModule selects the sample data, unless a module of that name exists.
const exampleModule = "example_backend"

func (h *Host) backendName() string {
	if c := h.Config.Bridge; c.Backend != "" {
		return c.Backend
	} else if c.Module != "" {
		return config.BackendPython
	}
	return config.BackendVault
}

func (h *Host) household(tasks household.Tasks, homeAssistant *hass.Client) household.Backend {
	switch c := h.Config.Bridge; h.backendName() {
	case config.BackendExample:
		return household.Example{}
	case config.BackendHomeAssistant:
		return household.HomeAssistant{Client: homeAssistant, TodoLists: c.HATodoLists, ChoreLists: c.HAChoreLists}
	case config.BackendPython:
		return h.pythonHousehold()
	}
	if tasks == nil {
		return household.Missing{
			Reason: memory.Errorf(memory.Unavailable,
				"no household backend is set up; the owner must give the bridge a vault, or set MUSE_MCP_BACKEND"),
		}
	}
	return household.Vault{Tasks: tasks}
}

func (h *Host) pythonHousehold() household.Backend {
	c := h.Config.Bridge
	if c.Module == "" {
		h.Log.Warn("the python backend has no module; set " + config.BridgeModule)
		return household.Missing{
			Reason: memory.Errorf(memory.Unavailable, "no household module is named; the owner must set %s",
				config.BridgeModule),
		}
	}
	interpreter := "python3"
	if runtime.GOOS == "windows" {
		interpreter = "python"
	}
	python := household.Python{
		Interpreter: program.New("Python", cmp.Or(c.Python, interpreter), h.programEnv()),
		Module:      c.Module, Path: c.ModulePath, UserKey: c.UserKey, Log: h.Log,
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	switch exists, err := python.Exists(ctx); {
	case err == nil && !exists && c.Module == exampleModule:
		return household.Example{}
	case !exists:
		h.Log.Warn("the household module was not found; check " + config.BridgeModule +
			", MUSE_MCP_BACKEND_PATH and MUSE_MCP_PYTHON")
	}
	return python
}

func (h *Host) homeAssistant() *hass.Client {
	c := h.Config.Bridge
	client := hass.New(hass.Options{
		URL: c.HAURL, TokenFile: c.HATokenFile, Entities: c.HAEntities,
		Helper: h.ownersProgram(config.BridgeHAHelper, c.HAHelper),
	})
	if c.HAURL != "" || c.HATokenFile != "" || c.Backend == config.BackendHomeAssistant {
		if err := client.CheckREST(); err != nil {
			h.Log.Warn(err.Error())
		}
	}
	return client
}

// ownersProgram returns the program that a setting names, or nil. env adds to its environment.
func (h *Host) ownersProgram(setting, path string, env ...string) *program.Program {
	if path == "" {
		return nil
	}
	p := program.New("the program in "+setting, path, append(h.programEnv(), env...))
	if err := p.Check(); err != nil {
		h.Log.Warn(err.Error())
	}
	return p
}

// programEnv is the environment without Mycelium's secrets, and with the
// bridge's folder, so that `mycelium bridge answer` finds the same queue.
func (h *Host) programEnv() []string {
	settings := config.Settings()
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(settings, func(s config.Setting) bool {
			return s.Secret && strings.EqualFold(s.Name, name)
		})
	})
	return append(env, config.BridgeDataDir+"="+h.Config.BridgeDir())
}

// bridgeVault is all of the vault that the bridge can reach.
type bridgeVault struct{ app *App }

// observe puts a call of one of the bridge's tools in the access log.
func (b bridgeVault) observe(ctx context.Context, name string, failed bool) {
	b.app.Registry.Observed(tool.WithCaller(memory.WithViewer(ctx, memory.Answerer), "muse bridge"), name, failed)
}

func (b bridgeVault) Now() time.Time { return b.app.Vault.Now() }

func (b bridgeVault) ProjectTasks(ctx context.Context, project string) (tasks []memory.Task, err error) {
	err = b.app.Vault.Read(ctx, memory.Answerer, func(r *vault.Reader) error {
		for _, h := range r.Tasks("", project) {
			task := r.Task(h)
			task.Content = r.ForEditing(task.Content)
			tasks = append(tasks, task)
		}
		return nil
	})
	return tasks, err
}

func (b bridgeVault) Capture(ctx context.Context, messages []memory.Message) (forgotten []string, err error) {
	// Most are stored already, and finding that out needs no write lock.
	var fresh []memory.Message
	err = b.app.Vault.Read(ctx, memory.Answerer, func(r *vault.Reader) error {
		admit := r.OutcomeOf(memory.KindMessage)
		for _, m := range messages {
			switch admit(m.ID) {
			case vault.Added:
				fresh = append(fresh, m)
			case vault.Forgotten:
				forgotten = append(forgotten, m.ID)
			default:
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(fresh) > 0 {
		err = b.app.Vault.Write(ctx, memory.Answerer, func(w *vault.Writer) error {
			_, err := w.AddMessages(fresh)
			return err
		})
	}
	return forgotten, err
}
