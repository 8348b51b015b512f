package config

import (
	"cmp"
	"errors"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
)

// Bridge holds the settings of the muse bridge.
type Bridge struct {
	Token      Secret
	Port       int
	PublicHost string // may have a port
	MediaQuota int64
	Answering  bool
	OnAsk      string
	// Answerer is set in the processes of the program that OnAsk names.
	Answerer bool

	Backend    string // "" when nothing chooses one
	Module     string
	ModulePath string
	UserKey    string
	Python     string // "" for the system's

	HAURL        string
	HATokenFile  string
	HAHelper     string
	HAEntities   []string
	HATodoLists  []string
	HAChoreLists []string

	dir string
}

// The bridge's settings that code refers to by name.
const (
	BridgeToken      = "MUSE_MCP_TOKEN"
	BridgePort       = "MUSE_MCP_PORT"
	BridgePublicHost = "MUSE_MCP_PUBLIC_HOST"
	BridgeDataDir    = "MUSE_MCP_DATA_DIR"
	BridgeModule     = "MUSE_MCP_BACKEND_MODULE"
	BridgeAnswerer   = "MYCELIUM_ANSWERER"
	BridgeOnAsk      = "MUSE_MCP_ON_ASK"
	BridgeHAHelper   = "HA_API_BIN"
)

// The household backends.
const (
	BackendVault         = "vault"
	BackendHomeAssistant = "homeassistant"
	BackendPython        = "python"
	BackendExample       = "example"
)

// BridgeDir returns the folder of the bridge's plain files.
func (c *Config) BridgeDir() string { return cmp.Or(c.Bridge.dir, filepath.Join(c.DataDir, "bridge")) }

var bridgeSettings = []Setting{
	{
		Name: BridgeToken, Secret: true, Computed: "the one that `bridge rotate` stored",
		Description: "Secret in the bridge's URL, of 16 characters or more",
		set:         into(parseToken, func(c *Config) *Secret { return &c.Bridge.Token }),
	},
	{
		Name: BridgePort, Default: "8903",
		Description: "Port of the bridge, on 127.0.0.1",
		set:         into(parsePort, func(c *Config) *int { return &c.Bridge.Port }),
	},
	{
		Name:        BridgePublicHost,
		Description: "Host name of the tunnel that leads to the bridge",
		set:         into(parseTunnelHost, func(c *Config) *string { return &c.Bridge.PublicHost }),
	},
	{
		Name: BridgeDataDir, Computed: "bridge in the data folder",
		Description: "Folder of the bridge's questions, answers and media, which are not encrypted",
		set:         into(parsePath, func(c *Config) *string { return &c.Bridge.dir }),
	},
	{
		Name: "MUSE_MCP_MEDIA_QUOTA", Default: "10GiB",
		Description: "Most that the bridge's media may take in all",
		set:         into(parseQuota, func(c *Config) *int64 { return &c.Bridge.MediaQuota }),
	},
	{
		Name: "MYCELIUM_ANSWER_BRIDGE", Default: "false", Switch: true,
		Description: "Let the vault's assistants read and answer the bridge's questions, and keep a record of them",
		set:         into(parseSwitch, func(c *Config) *bool { return &c.Bridge.Answering }),
	},
	{
		Name: BridgeAnswerer, Default: "false", Switch: true,
		Description: "Read as the bridge's answerer, and change nothing; the bridge sets it for its answering program",
		set:         into(parseSwitch, func(c *Config) *bool { return &c.Bridge.Answerer }),
	},
	{
		Name:        BridgeOnAsk,
		Description: "Program run for each new question, given the path of its file",
		set:         into(parseProgram, func(c *Config) *string { return &c.Bridge.OnAsk }),
	},
	{
		Name: "MUSE_MCP_BACKEND", Computed: "python if a module is named, else vault",
		Description: "Where to-dos and chores come from: vault, homeassistant, python or example",
		set:         into(parseHousehold, func(c *Config) *string { return &c.Bridge.Backend }),
	},
	{
		Name:        BridgeModule,
		Description: "Python module that has the class DashboardService",
		set:         into(parseText[string], func(c *Config) *string { return &c.Bridge.Module }),
	},
	{
		Name:        "MUSE_MCP_BACKEND_PATH",
		Description: "Folder searched first for that module",
		set:         into(parsePath, func(c *Config) *string { return &c.Bridge.ModulePath }),
	},
	{
		Name: "MUSE_MCP_USER_KEY", Default: "owner",
		Description: "The user_key that DashboardService is given",
		set:         into(parseText[string], func(c *Config) *string { return &c.Bridge.UserKey }),
	},
	{
		Name: "MUSE_MCP_PYTHON", Computed: "python3, or python on Windows",
		Description: "Interpreter that runs that module, such as a virtual environment's",
		set:         into(parseProgram, func(c *Config) *string { return &c.Bridge.Python }),
	},
	{
		// Other programs use this name too, so only the bridge checks the value.
		Name:        "HA_URL",
		Description: "Address of Home Assistant, such as http://homeassistant.local:8123",
		set:         into(parseText[string], func(c *Config) *string { return &c.Bridge.HAURL }),
	},
	{
		Name:        "HA_TOKEN_FILE",
		Description: "File that holds a long-lived Home Assistant token: mode 0600",
		set:         into(parsePath, func(c *Config) *string { return &c.Bridge.HATokenFile }),
	},
	{
		Name: BridgeHAHelper,
		Description: "Program that reads Home Assistant's states in place of HA_URL, " +
			"run as `PROGRAM GET /api/states[/ID]`",
		set: into(parseProgram, func(c *Config) *string { return &c.Bridge.HAHelper }),
	},
	{
		Name:        "MUSE_MCP_HA_ENTITIES",
		Description: "Home Assistant entities to show besides those exposed there, such as sensor.hall,light.*",
		set:         into(parseEntities, func(c *Config) *[]string { return &c.Bridge.HAEntities }),
	},
	{
		Name:        "MUSE_MCP_HA_TODO_LISTS",
		Description: "Home Assistant lists that hold to-dos, such as todo.shopping,todo.house",
		set:         into(parseTodoLists, func(c *Config) *[]string { return &c.Bridge.HATodoLists }),
	},
	{
		Name:        "MUSE_MCP_HA_CHORE_LISTS",
		Description: "Home Assistant lists that hold chores",
		set:         into(parseTodoLists, func(c *Config) *[]string { return &c.Bridge.HAChoreLists }),
	},
}

// parseTunnelHost also takes the address as a tunnel prints it.
func parseTunnelHost(in input) (string, error) {
	host := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(in.text), "https://"), "/")
	if u, err := url.Parse("https://" + host); err != nil || u.Host != host || u.Hostname() == "" ||
		strings.ContainsAny(host, "*,") {
		return "", errors.New("use one host name with no path, such as muse.example.org")
	}
	return host, nil
}

func parseQuota(in input) (int64, error) {
	size, err := humanize.ParseBytes(in.text)
	if err != nil || size > math.MaxInt64 {
		return 0, errors.New("use a size, such as 500MB or 10GiB")
	}
	return int64(size), nil
}

// parseProgram leaves a bare name to be found on PATH.
func parseProgram(in input) (string, error) {
	if filepath.Base(in.text) == in.text {
		return in.text, nil
	}
	return parsePath(in)
}

func parseHousehold(in input) (string, error) {
	switch name := strings.ToLower(in.text); name {
	case BackendVault, BackendHomeAssistant, BackendPython, BackendExample:
		return name, nil
	}
	return "", errors.New("use vault, homeassistant, python or example")
}

func parseEntities(in input) ([]string, error) {
	patterns := strings.Fields(strings.ToLower(strings.ReplaceAll(in.text, ",", " ")))
	for _, p := range patterns {
		if strings.Trim(p, "abcdefghijklmnopqrstuvwxyz0123456789_.*") != "" || !strings.ContainsAny(p, ".*") {
			return nil, errors.New("use entity ids with commas between them, such as sensor.hall,light.*")
		}
	}
	return patterns, nil
}

func parseTodoLists(in input) (lists []string, _ error) {
	for list := range strings.FieldsSeq(strings.ReplaceAll(in.text, ",", " ")) {
		if name, ok := strings.CutPrefix(list, "todo."); !ok || name == "" {
			return nil, errors.New("use entity ids with commas between them, such as todo.shopping,todo.house")
		}
		if !slices.Contains(lists, list) {
			lists = append(lists, list)
		}
	}
	return lists, nil
}
