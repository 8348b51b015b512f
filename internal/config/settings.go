package config

import "slices"

// Setting declares one thing that the user can set.
type Setting struct {
	Name        string // in the environment and the config file
	Flag        string // without dashes; "" if there is none
	Default     string // as it would be typed; "" if there is none or it is computed
	Computed    string // describes a default that depends on the machine or another setting
	Description string
	Switch      bool // on or off, so its flag needs no value
	Secret      bool // never shown, and never a flag
	EnvOnly     bool // refused in the config file

	set setter
}

// The settings that code refers to by name.
const (
	DataDir       = "MYCELIUM_DATA_DIR"
	DB            = "MYCELIUM_DB"
	Tools         = "MYCELIUM_TOOLS"
	Client        = "MYCELIUM_CLIENT"
	Debug         = "MYCELIUM_DEBUG"
	RESTPort      = "MYCELIUM_REST_PORT"
	RESTHost      = "MYCELIUM_REST_HOST"
	RESTToken     = "MYCELIUM_REST_TOKEN"
	KeySource     = "MYCELIUM_KEY_SOURCE"
	KeyFile       = "MYCELIUM_KEY_FILE"
	KCAccount     = "MYCELIUM_KC_ACCOUNT"
	KCUser        = "MYCELIUM_KC_USER"
	KCSystem      = "MYCELIUM_KC_SYSTEM"
	OPUser        = "MYCELIUM_OP_USER"
	OPSystem      = "MYCELIUM_OP_SYSTEM"
	UserMasterKey = "USER_MASTER_KEY"
)

// Settings returns every setting, in the order the docs list them.
func Settings() []Setting { return slices.Clone(table) }

var table = slices.Concat(
	vaultSettings, meaningSettings, backupSettings, remoteSettings, publicSettings, bridgeSettings,
)

var vaultSettings = []Setting{
	{
		Name: DataDir, Flag: "data-dir", Computed: "mycelium in the user's data folder",
		Description: "Folder that holds the vault",
		set:         into(parsePath, func(c *Config) *string { return &c.DataDir }),
	},
	{
		Name: DB, Flag: "db", Computed: "mycelium.db in the data folder",
		Description: "The vault file",
		set:         into(parsePath, func(c *Config) *string { return &c.DB }),
	},
	{
		Name: "MYCELIUM_TZ", Computed: "the system's zone",
		Description: "Time zone that days are counted in, such as Europe/Lisbon",
		set:         setZone,
	},
	{
		Name: Tools, Default: string(AllTools),
		Description: "Tools that a client is shown: all, or core for the few that daily work needs",
		set:         into(parseToolSet, func(c *Config) *ToolSet { return &c.Tools }),
	},
	{
		Name:        Client,
		Description: "Name of the local client whose grant holds for this process; `mycelium connect` sets it",
		set:         into(parseClient, func(c *Config) *string { return &c.Client }),
	},
	{
		Name: Debug, Flag: "debug", Default: "false", Switch: true,
		Description: "Log more detail to stderr",
		set:         into(parseSwitch, func(c *Config) *bool { return &c.Debug }),
	},
	{
		Name: RESTPort, Flag: "rest-port", Default: "8787",
		Description: "Port of the REST API; 0 picks any free port",
		set:         into(parsePort, func(c *Config) *int { return &c.RESTPort }),
	},
	{
		Name: RESTHost, Flag: "rest-host", Default: "127.0.0.1",
		Description: "Address the REST API binds; any but loopback needs " + RESTToken,
		set:         into(parseHost, func(c *Config) *string { return &c.RESTHost }),
	},
	{
		Name: RESTToken, Secret: true,
		Description: "Bearer token that every REST request must carry",
		set:         into(parseToken, func(c *Config) *Secret { return &c.RESTToken }),
	},
	{
		Name: KeySource, Flag: "key-source", Computed: "env if " + UserMasterKey + " is set, else what init recorded",
		Description: "Where the recovery key is kept: env, keychain, 1password or file",
		set:         into(parseKeySource, func(c *Config) *string { return &c.KeySource }),
	},
	{
		Name: KeyFile, Flag: "key-file",
		Computed:    "a systemd credential, else mycelium-key/recovery.key in the user's config folder",
		Description: "File that holds the recovery key: mode 0600, outside the data folder",
		set:         into(parsePath, func(c *Config) *string { return &c.KeyFile }),
	},
	{
		Name: KCAccount, Default: "mycelium",
		Description: "Keychain account of both keys",
		set:         into(parseText[string], func(c *Config) *string { return &c.KCAccount }),
	},
	{
		Name: KCUser, Default: "mycelium-user-master",
		Description: "Keychain service of the recovery key",
		set:         into(parseText[string], func(c *Config) *string { return &c.KCUser }),
	},
	{
		Name: KCSystem, Default: "mycelium-system-key",
		Description: "Keychain service of the system key",
		set:         into(parseText[string], func(c *Config) *string { return &c.KCSystem }),
	},
	{
		Name:        OPUser,
		Description: "1Password reference to the recovery key, as op://vault/item/field",
		set:         into(parseReference, func(c *Config) *string { return &c.OPUser }),
	},
	{
		Name:        OPSystem,
		Description: "1Password reference to the system key; optional, and only checked",
		set:         into(parseReference, func(c *Config) *string { return &c.OPSystem }),
	},
	{
		Name: UserMasterKey, Secret: true, EnvOnly: true,
		Description: "The recovery key, as 64 hex digits",
		set:         into(parseText[Secret], func(c *Config) *Secret { return &c.UserMasterKey }),
	},
	{
		Name: "SYSTEM_KEY", Secret: true, EnvOnly: true,
		Description: "The key derived from the recovery key; optional, and only checked",
		set:         into(parseText[Secret], func(c *Config) *Secret { return &c.SystemKey }),
	},
}

func lookup(name string) (Setting, bool) {
	i := slices.IndexFunc(table, func(s Setting) bool { return s.Name == name })
	if i < 0 {
		return Setting{}, false
	}
	return table[i], true
}
