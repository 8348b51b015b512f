// Package bert runs a BERT network over token ids.
package bert

import (
	"encoding/json"
	"errors"
	"fmt"

	"mycelium/internal/encoder/kernel"
)

// A Config is the shape of a network, as its config.json gives it.
type Config struct {
	Type         string  `json:"model_type"`
	Hidden       int     `json:"hidden_size"`
	Inner        int     `json:"intermediate_size"`
	Layers       int     `json:"num_hidden_layers"`
	Heads        int     `json:"num_attention_heads"`
	Vocabulary   int     `json:"vocab_size"`
	Positions    int     `json:"max_position_embeddings"`
	Segments     int     `json:"type_vocab_size"`
	Epsilon      float32 `json:"layer_norm_eps"`
	Activation   string  `json:"hidden_act"`
	PositionKind string  `json:"position_embedding_type"`
	Padding      int     `json:"pad_token_id"`
}

const (
	typeBERT = "bert"
	typeXLMR = "xlm-roberta"
)

// ParseConfig reads a config.json, and refuses a network that cannot be run.
func ParseConfig(data []byte) (Config, error) {
	c := Config{Segments: 2, Epsilon: 1e-12, Activation: "gelu", PositionKind: "absolute"}
	if err := json.Unmarshal(data, &c); err != nil {
		return c, err
	}
	switch {
	case c.Type != typeBERT && c.Type != typeXLMR:
		return c, fmt.Errorf("the model type is %.30q, not %s or %s", c.Type, typeBERT, typeXLMR)
	case c.Activation != "gelu":
		return c, fmt.Errorf("the activation is %.30q, not gelu", c.Activation)
	case c.PositionKind != "absolute":
		return c, fmt.Errorf("the positions are %.30q, not absolute", c.PositionKind)
	case min(c.Hidden, c.Inner, c.Layers, c.Heads, c.Vocabulary, c.Segments, c.Positions, c.MaxTokens()) < 1 ||
		c.Padding < 0 || c.Epsilon <= 0:
		return c, errors.New("a size is missing or not positive")
	case c.Hidden%kernel.Block != 0 || c.Inner%kernel.Block != 0 || c.Hidden%c.Heads != 0:
		return c, fmt.Errorf("the widths must be multiples of %d, and the heads must divide the hidden size",
			kernel.Block)
	}
	return c, nil
}

// MaxTokens returns the length of the longest sequence.
func (c Config) MaxTokens() int { return c.Positions - c.firstPosition() }

func (c Config) firstPosition() int {
	if c.Type == typeXLMR {
		return c.Padding + 1
	}
	return 0
}
