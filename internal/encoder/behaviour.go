package encoder

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mycelium/internal/encoder/bert"
	"mycelium/internal/encoder/hub"
	"mycelium/internal/memory"
)

// minTokens is the lowest token limit: it leaves room for markers and some text.
const minTokens = 16

// behaviour is how a model is meant to be used, beyond its weights.
type behaviour struct {
	Output    bert.Output
	Limit     int
	Lowercase bool
	Prefixes  [2]string // by Task
}

// readBehaviour follows the files that sentence-transformers saves. Without
// them it does as that library does: mean pooling, up to the network's limit.
func readBehaviour(from source, network *bert.Network, known hub.Known) (behaviour, error) {
	b := behaviour{Limit: network.MaxTokens(), Prefixes: [2]string{known.QueryPrefix, known.DocumentPrefix}}
	for _, file := range []struct {
		name string
		read func([]byte) error
	}{
		{hub.ModulesFile, checkModules}, {hub.PoolingFile, b.readPooling}, {hub.LimitFile, b.readLimit},
		{hub.PromptsFile, b.readPrompts},
	} {
		_, expected := from.manifest.Files[file.name]
		if err := from.parse(file.name, file.read); err != nil && (expected || memory.CodeOf(err) != memory.NotFound) {
			return b, err
		}
	}
	if b.Limit < minTokens {
		return b, unsupported(from.folder, "", fmt.Errorf("it reads fewer than %d tokens", minTokens))
	}
	if network.Scores() {
		b.Output = bert.Score
	}
	return b, nil
}

func checkModules(data []byte) error {
	var modules []struct{ Type string }
	if err := json.Unmarshal(data, &modules); err != nil {
		return err
	}
	for _, module := range modules {
		kind := module.Type[strings.LastIndex(module.Type, ".")+1:]
		if !slices.Contains([]string{"Transformer", "Pooling", "Normalize"}, kind) {
			return fmt.Errorf("the module %.30q is not supported", kind)
		}
	}
	return nil
}

func (b *behaviour) readPooling(data []byte) error {
	var settings map[string]any
	if err := json.Unmarshal(data, &settings); err != nil {
		return err
	}
	modes, _ := settings["pooling_mode"].(string)
	for key, value := range settings {
		if mode, ok := strings.CutPrefix(key, "pooling_mode_"); ok && value == true {
			modes += mode
		}
	}
	switch {
	case settings["include_prompt"] == false:
		return errors.New("pooling without the prompt is not supported")
	case modes == "cls_token" || modes == "cls":
		b.Output = bert.First
	case modes != "mean_tokens" && modes != "mean":
		return errors.New("the pooling must be by the mean or by the first token")
	}
	return nil
}

func (b *behaviour) readLimit(data []byte) error {
	var settings struct {
		Limit     int  `json:"max_seq_length"`
		Lowercase bool `json:"do_lower_case"`
	}
	err := json.Unmarshal(data, &settings)
	b.Limit, b.Lowercase = min(b.Limit, cmp.Or(settings.Limit, b.Limit)), settings.Lowercase
	return err
}

func (b *behaviour) readPrompts(data []byte) error {
	var settings struct{ Prompts map[string]string }
	err := json.Unmarshal(data, &settings)
	p := settings.Prompts
	b.Prefixes = [2]string{
		cmp.Or(p["query"], b.Prefixes[Query]), cmp.Or(p["document"], p["passage"], p["corpus"], b.Prefixes[Document]),
	}
	return err
}
