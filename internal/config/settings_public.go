package config

// Public holds the settings of the server of published documents.
type Public struct {
	PublicEnabled bool
	PublicPort    int
	PublicURL     string // has no trailing slash
}

var publicSettings = []Setting{
	{
		Name: "MYCELIUM_PUBLIC_PORT", Default: "8788",
		Description: "Port in the default address of published documents",
		set:         into(parsePort, func(c *Config) *int { return &c.PublicPort }),
	},
	{
		Name: "MYCELIUM_PUBLIC_URL", Computed: "http://127.0.0.1 with the public port",
		Description: "Base of the URLs that publishDocument gives",
		set:         into(parseBaseURL, func(c *Config) *string { return &c.PublicURL }),
	},
}
