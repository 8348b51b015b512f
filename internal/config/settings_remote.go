package config

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
)

// Remote holds the settings of MCP over HTTP and its authorization server.
type Remote struct {
	Enabled    bool
	Host       string
	Port       int    // 0 means any free port
	BaseURL    string // a scheme and host; "" when clients call over loopback
	AuthDB     string
	AuthSecret Secret
	Email      string
	Password   Secret
	LoginToken Secret // what `login` signs in with, in place of a browser

	DailyQuota  int64 // bytes that one client may write in a day
	DiskReserve int64 // bytes that remote writes leave free

	clientDocuments bool
}

// OfferClientDocuments reports whether to invite clients to use metadata documents.
// Those that are invited no longer register, so they need this machine to be online.
func (c *Config) OfferClientDocuments() bool {
	return c.Remote.clientDocuments || c.Origin(clientDocuments) == FromDefault &&
		strings.HasPrefix(c.Remote.BaseURL, "https:")
}

// The settings of remote access that code refers to by name.
const (
	HTTPHost     = "MYCELIUM_HTTP_HOST"
	HTTPPort     = "MYCELIUM_PORT"
	BaseURL      = "MYCELIUM_BASE_URL"
	AuthDB       = "MYCELIUM_AUTH_DB"
	AuthSecret   = "MYCELIUM_AUTH_SECRET"
	UserEmail    = "MYCELIUM_USER_EMAIL"
	UserPassword = "MYCELIUM_USER_PASSWORD"
	LoginToken   = "MYCELIUM_LOGIN_TOKEN"

	clientDocuments = "MYCELIUM_CLIENT_DOCUMENTS"
)

var remoteSettings = []Setting{
	{
		Name: "MYCELIUM_HTTP", Default: "false", Switch: true,
		Description: "Serve MCP over HTTP, as --http does",
		set:         into(parseSwitch, func(c *Config) *bool { return &c.Remote.Enabled }),
	},
	{
		Name: HTTPPort, Default: "4711",
		Description: "Port of MCP over HTTP; 0 picks any free port",
		set:         into(parsePort, func(c *Config) *int { return &c.Remote.Port }),
	},
	{
		Name: HTTPHost, Default: "127.0.0.1",
		Description: "Address that MCP over HTTP binds",
		set:         into(parseHost, func(c *Config) *string { return &c.Remote.Host }),
	},
	{
		Name: BaseURL, Computed: "the loopback address that the client called",
		Description: "Address of the tunnel in front of MCP over HTTP, such as https://vault.example.org",
		set:         into(parseOrigin, func(c *Config) *string { return &c.Remote.BaseURL }),
	},
	{
		Name: AuthSecret, Secret: true,
		Description: "32 or more random characters, needed by --http; changing them signs every client out",
		set:         into(parseText[Secret], func(c *Config) *Secret { return &c.Remote.AuthSecret }),
	},
	{
		Name: UserEmail, Default: "operator@mycelium.local",
		Description: "Email to sign in with; no mail is sent",
		set:         into(parseText[string], func(c *Config) *string { return &c.Remote.Email }),
	},
	{
		Name: UserPassword, Secret: true,
		Description: "Password to sign in with, of 12 or more characters; needed by --http; " +
			"changing it signs clients out",
		set: into(parseText[Secret], func(c *Config) *Secret { return &c.Remote.Password }),
	},
	{
		Name: LoginToken, Secret: true,
		Description: "Token from `token create` with which `login` signs in, in place of a browser",
		set:         into(parseText[Secret], func(c *Config) *Secret { return &c.Remote.LoginToken }),
	},
	{
		Name: AuthDB, Default: "auth.db",
		Description: "File of connected clients and token hashes; the default is in the data folder",
		set:         setAuthDB,
	},
	{
		Name: clientDocuments, Computed: "true if MYCELIUM_BASE_URL is https", Switch: true,
		Description: "Invite OAuth clients to identify themselves by a metadata document instead of registering",
		set:         into(parseSwitch, func(c *Config) *bool { return &c.Remote.clientDocuments }),
	},
	{
		Name: "MYCELIUM_REMOTE_QUOTA", Default: "1GiB",
		Description: "Most that one remote client or token may write in a day",
		set:         into(parseQuota, func(c *Config) *int64 { return &c.Remote.DailyQuota }),
	},
	{
		Name: "MYCELIUM_DISK_RESERVE", Default: "256MiB",
		Description: "Disk space that remote clients and the bridge must leave free",
		set:         into(parseQuota, func(c *Config) *int64 { return &c.Remote.DiskReserve }),
	},
}

func setAuthDB(c *Config, in input) (err error) {
	if c.origins[AuthDB] == FromDefault {
		in.base = cmp.Or(c.DataDir, under(c.folders.data, appFolder))
	}
	c.Remote.AuthDB, err = parsePath(in)
	return err
}

// parseOrigin reads a URL that has no path, or the /mcp that clients are given.
// It spells it as browsers do, since clients compare it as text.
func parseOrigin(in input) (string, error) {
	base, err := parseBaseURL(in)
	if err != nil {
		return "", err
	}
	u, err := url.Parse(strings.TrimSuffix(base, "/mcp"))
	if err != nil || u.Path != "" {
		return "", errors.New(
			"sign-in needs a host name of its own: leave out the path, as in https://vault.example.org")
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort), nil
}
