package config

// Meaning holds the settings of search by meaning.
type Meaning struct {
	// Disabled leaves keyword search alone, and downloads nothing.
	Disabled bool

	EnrichEnabled bool
	EnrichPort    int
}

// The settings of search by meaning that code refers to by name.
const (
	DisableEmbed = "MYCELIUM_DISABLE_EMBED"
	EnrichPort   = "MYCELIUM_ENRICH_PORT"
)

var meaningSettings = []Setting{
	{
		Name: DisableEmbed, Default: "false", Switch: true,
		Description: "Search by keyword only, and download no model",
		set:         into(parseSwitch, func(c *Config) *bool { return &c.Meaning.Disabled }),
	},
	{
		Name: "MYCELIUM_ENRICH", Default: "false", Switch: true,
		Description: "Serve the enrichment listener, as --enrich does",
		set:         into(parseSwitch, func(c *Config) *bool { return &c.Meaning.EnrichEnabled }),
	},
	{
		Name: EnrichPort, Default: "8095",
		Description: "Port of the enrichment listener; 0 picks any free port",
		set:         into(parsePort, func(c *Config) *int { return &c.Meaning.EnrichPort }),
	},
}
