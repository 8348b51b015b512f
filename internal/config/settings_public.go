package config

// Public holds the settings of the server of published documents, and of the
// tools for ChatGPT's deep research.
type Public struct {
	PublicEnabled bool
	PublicHost    string
	PublicPort    int    // 0 means any free port
	PublicURL     string // has no trailing slash
	ResearchTools bool
}

// The public server's settings that code refers to by name.
const (
	PublicHost = "MYCELIUM_PUBLIC_HOST"
	PublicPort = "MYCELIUM_PUBLIC_PORT"
	PublicURL  = "MYCELIUM_PUBLIC_URL"
)

var publicSettings = []Setting{
	{
		Name: "MYCELIUM_CHATGPT_TOOLS", Default: "false", Switch: true,
		Description: "Also list search and fetch, the two tools that ChatGPT's deep research needs",
		set:         into(parseSwitch, func(c *Config) *bool { return &c.ResearchTools }),
	},
	{
		Name: "MYCELIUM_PUBLIC", Default: "false", Switch: true,
		Description: "Serve published documents, as --public does",
		set:         into(parseSwitch, func(c *Config) *bool { return &c.PublicEnabled }),
	},
	{
		Name: PublicHost, Default: "127.0.0.1",
		Description: "Address the public server binds",
		set:         into(parseHost, func(c *Config) *string { return &c.PublicHost }),
	},
	{
		Name: PublicPort, Default: "8788",
		Description: "Port of the public server; 0 picks any free port",
		set:         into(parsePort, func(c *Config) *int { return &c.PublicPort }),
	},
	{
		Name: PublicURL, Computed: "http://127.0.0.1 with the public port",
		Description: "Address at which visitors reach the public server, such as a tunnel's",
		set:         into(parseBaseURL, func(c *Config) *string { return &c.PublicURL }),
	},
}
