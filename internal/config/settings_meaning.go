package config

import (
	"os"
	"path/filepath"
	"strings"
)

// Meaning holds the settings of search by meaning.
type Meaning struct {
	// Disabled leaves keyword search alone, and downloads nothing.
	Disabled bool
	// EmbedModel and RerankModel are each a hub name, an absolute path or empty.
	// With EmbedURL, EmbedModel is the name to ask that service for.
	EmbedModel  string
	RerankModel string
	EmbedURL    string // has no trailing slash
	EmbedToken  Secret
	modelDir    string

	EnrichEnabled bool
	EnrichPort    int
}

// The settings of search by meaning that code refers to by name.
const (
	DisableEmbed = "MYCELIUM_DISABLE_EMBED"
	EmbedModel   = "MYCELIUM_EMBED_MODEL"
	RerankModel  = "MYCELIUM_RERANK_MODEL"
	ModelDir     = "MYCELIUM_MODEL_DIR"
	EmbedURL     = "MYCELIUM_EMBED_URL"
	EmbedToken   = "MYCELIUM_EMBED_TOKEN" //nolint:gosec // the name of a setting
	EnrichPort   = "MYCELIUM_ENRICH_PORT"
)

var meaningSettings = []Setting{
	{
		Name: DisableEmbed, Default: "false", Switch: true,
		Description: "Search by keyword only, and download no model",
		set:         into(parseSwitch, func(c *Config) *bool { return &c.Meaning.Disabled }),
	},
	{
		Name: EmbedModel, Computed: "the English model",
		Description: "Embedding model: multilingual, a hub name or a folder; with " + EmbedURL +
			", that service's name for it",
		set: into(parseModel, func(c *Config) *string { return &c.Meaning.EmbedModel }),
	},
	{
		Name: RerankModel, Computed: "the English reranker, or none with a multilingual or outside embedder",
		Description: "Reranking model: a hub name, a folder or none",
		set:         into(parseModel, func(c *Config) *string { return &c.Meaning.RerankModel }),
	},
	{
		Name: ModelDir, Computed: "mycelium/models in the user's cache folder",
		Description: "Folder that holds downloaded models",
		set:         into(parsePath, func(c *Config) *string { return &c.Meaning.modelDir }),
	},
	{
		Name: EmbedURL,
		Description: "An outside embedder to use instead: an OpenAI-style service, " +
			"such as Ollama's http://127.0.0.1:11434, or V1's",
		set: into(parseBaseURL, func(c *Config) *string { return &c.Meaning.EmbedURL }),
	},
	{
		Name: EmbedToken, Secret: true,
		Description: "Bearer token for the outside embedder, if it needs one",
		set:         into(parseToken, func(c *Config) *Secret { return &c.Meaning.EmbedToken }),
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

// parseModel reads a name, or a folder if it is written as a path or exists.
func parseModel(in input) (string, error) {
	path, err := parsePath(in)
	if filepath.IsAbs(in.text) || strings.ContainsAny(in.text[:1], "~.$%") {
		return path, err
	}
	if _, missing := os.Stat(filepath.Join(path, "config.json")); err == nil && missing == nil {
		return path, nil
	}
	return in.text, nil
}

// ModelFolder returns the folder that holds downloaded models.
func (c *Config) ModelFolder() string {
	if c.Meaning.modelDir != "" {
		return c.Meaning.modelDir
	}
	if cache, err := os.UserCacheDir(); err == nil {
		return filepath.Join(cache, appFolder, "models")
	}
	return filepath.Join(c.DataDir, "models")
}
