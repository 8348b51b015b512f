package hub

import (
	_ "embed"
	"encoding/json"
	"regexp"
	"sync"
)

// Known describes a model whose files are pinned in this program, and whose
// results were compared with the reference implementation's. Its pooling and
// token limit are in those files.
type Known struct {
	Manifest
	Reranker       bool   `json:"reranker"`
	Int8           bool   `json:"int8"` // its results in int8 passed the comparison too
	QueryPrefix    string `json:"queryPrefix"`
	DocumentPrefix string `json:"documentPrefix"`
}

//go:embed catalog.json
var catalogJSON []byte

// Catalog returns the known models, which the caller must not change.
var Catalog = sync.OnceValue(func() (all []Known) {
	if err := json.Unmarshal(catalogJSON, &all); err != nil {
		panic(err)
	}
	return all
})

// Lookup finds a model in the catalog by its hub name.
func Lookup(name string) (Known, bool) {
	for _, known := range Catalog() {
		if known.Name == name {
			return known, true
		}
	}
	return Known{}, false
}

// Recognize returns what is known of a model: its entry, if the catalog has
// weights with this SHA-256, or else the prefixes of the family that its hub
// name belongs to, where only the model card gives them.
func Recognize(weights, name string) Known {
	for _, known := range Catalog() {
		if known.Files[WeightsFile].SHA256 == weights {
			return known
		}
	}
	switch {
	case regexp.MustCompile(`^intfloat/(multilingual-)?e5-(small|base|large)(-v2)?$`).MatchString(name):
		return Known{QueryPrefix: "query: ", DocumentPrefix: "passage: "}
	case regexp.MustCompile(`^BAAI/bge-(small|base|large)-en(-v1\.5)?$`).MatchString(name):
		return Known{QueryPrefix: "Represent this sentence for searching relevant passages: "}
	}
	return Known{}
}
