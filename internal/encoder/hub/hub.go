// Package hub finds models on disk, and downloads them from a Hugging Face hub.
package hub

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mycelium/internal/memory"
)

// The files of a model. The first three are required.
const (
	WeightsFile   = "model.safetensors"
	ConfigFile    = "config.json"
	TokenizerFile = "tokenizer.json"
	ModulesFile   = "modules.json"
	PoolingFile   = "1_Pooling/config.json"
	LimitFile     = "sentence_bert_config.json"
	PromptsFile   = "config_sentence_transformers.json"
)

// files is the order of download, with the largest last.
var files = []string{ConfigFile, ModulesFile, PoolingFile, LimitFile, PromptsFile, TokenizerFile, WeightsFile}

const manifestFile = "mycelium-manifest.json"

// A Manifest pins a model's files. It is written before the download begins,
// and each file takes its name only once it is verified.
type Manifest struct {
	Name     string          `json:"name"`
	Revision string          `json:"revision"`
	Files    map[string]File `json:"files"`
}

// A File is the expected content of one file.
type File struct {
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// Size returns the bytes in all the files.
func (m Manifest) Size() (total int64) {
	for _, f := range m.Files {
		total += f.Size
	}
	return total
}

var (
	hubName  = regexp.MustCompile(`^\w[\w.-]{0,95}(/\w[\w.-]{0,95})?$`)
	commitID = regexp.MustCompile(`^[0-9a-f]{40}$`)
	sha256ID = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// ReadManifest returns the manifest of a downloaded model. For any other
// folder, the error matches [os.ErrNotExist].
func ReadManifest(folder string) (m Manifest, err error) {
	data, err := os.ReadFile(filepath.Join(folder, manifestFile))
	if err != nil {
		return m, err
	}
	unknown := func(name string) bool { return !slices.Contains(files, name) }
	if json.Unmarshal(data, &m) != nil || !commitID.MatchString(m.Revision) || m.Files[WeightsFile].Size < 1 ||
		slices.ContainsFunc(slices.Collect(maps.Keys(m.Files)), unknown) {
		return Manifest{}, fmt.Errorf("%s is malformed", manifestFile)
	}
	return m, nil
}

// Locate returns the folder of a model, without using the network. The model is
// a folder, or a hub name such as "owner/model" that was fetched into dir. If
// it is missing or incomplete, the error's code is [memory.NotFound].
func Locate(dir, nameOrFolder string) (string, error) {
	folder, local, err := place(dir, nameOrFolder)
	if err != nil || local {
		return folder, err
	}
	m, complete := pinned(folder, nameOrFolder)
	if onDisk, err := ReadManifest(folder); err != nil || onDisk.Revision != m.Revision {
		complete = false
	}
	for name, f := range m.Files {
		if info, err := os.Stat(filepath.Join(folder, name)); err != nil || info.Size() != f.Size {
			complete = false
		}
	}
	if !complete {
		return "", memory.Errorf(memory.NotFound, "the model %s has not been downloaded into %s", nameOrFolder, dir)
	}
	return folder, nil
}

// place returns where a model belongs, and whether that is a folder of the
// user's own. A name in the catalog always means the catalog's model.
func place(dir, name string) (folder string, local bool, err error) {
	_, known := Lookup(name)
	if _, err := os.Stat(filepath.Join(name, WeightsFile)); err == nil && !known && name != "" {
		folder, err = filepath.Abs(name)
		return folder, true, err
	}
	if !hubName.MatchString(name) || strings.Contains(name, "--") || strings.Contains(name, "..") {
		return "", false, memory.Errorf(memory.Invalid,
			"%q is neither a folder that holds %s nor a model's name, such as %s",
			name, WeightsFile, Catalog()[0].Name)
	}
	return filepath.Join(dir, strings.ReplaceAll(name, "/", "--")), false, nil
}

// pinned returns the catalog's manifest, or else the one from the first download.
func pinned(folder, name string) (Manifest, bool) {
	if known, ok := Lookup(name); ok {
		return known.Manifest, true
	}
	m, err := ReadManifest(folder)
	return m, err == nil
}
