package config

// Remote holds the settings of MCP over HTTP and its authorization server.
type Remote struct {
	Enabled bool
}

var remoteSettings = []Setting{}
