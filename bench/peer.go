package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

// peer is another MCP memory server, used through its tools with one item a message.
type peer struct {
	name    string
	command []string // its first word is in the folder that install-peers fills
	env     []string
	batch   int // messages in one call
	store   func(first int, texts []string) []byte
	modes   []peerMode
	// key matches what the peer calls an item, when it stores and when it finds one.
	key *regexp.Regexp
}

type peerMode struct {
	name   string
	search func(query string) []byte
}

type object = map[string]any

// searching returns a mode that calls tool with the query and these arguments.
func searching(name, tool string, arguments object) peerMode {
	return peerMode{name, func(query string) []byte {
		arguments["query"] = query
		return request(tool, arguments)
	}}
}

var peers = []peer{
	{
		name: "server-memory", command: []string{"server-memory/node_modules/.bin/mcp-server-memory"},
		env: []string{"MEMORY_FILE_PATH=$HOME/memory.jsonl"}, batch: batchSize,
		store: func(first int, texts []string) []byte {
			entities := make([]object, len(texts))
			for i, text := range texts {
				entities[i] = object{
					"name": fmt.Sprint("m", first+i), "entityType": "message", "observations": []string{text},
				}
			}
			return request("create_entities", object{"entities": entities})
		},
		modes: []peerMode{searching("substring", "search_nodes", object{})},
		key:   regexp.MustCompile(`"name": ?"m\d+"`),
	},
	{
		name: "mcp-memory-service", command: []string{"mcp-memory-service/bin/memory", "server"},
		env: []string{"MCP_MEMORY_USE_ONNX=1", "MCP_MDNS_ENABLED=false"}, batch: 1,
		store: func(_ int, texts []string) []byte { // with a conversation, it keeps messages that resemble others
			return request("memory_store", object{"content": texts[0], "conversation_id": "chat"})
		},
		modes: []peerMode{
			searching("semantic", "memory_search", object{"limit": 10, "mode": "semantic"}),
			searching("hybrid", "memory_search", object{"limit": 10, "mode": "hybrid"}),
		},
		key: regexp.MustCompile(`\b[0-9a-f]{64}\b`),
	},
	{
		name: "basic-memory", command: []string{"basic-memory/bin/basic-memory", "mcp"},
		env: []string{
			"BASIC_MEMORY_NO_PROMOS=1", "BASIC_MEMORY_AUTO_UPDATE=false",
			"BASIC_MEMORY_SEMANTIC_EMBEDDING_MODEL=sentence-transformers/all-MiniLM-L6-v2",
			"BASIC_MEMORY_SEMANTIC_EMBEDDING_CACHE_DIR=$HOME/.cache/fastembed",
			"BASIC_MEMORY_SEMANTIC_MIN_SIMILARITY=0", // its default suits another model's scale
		},
		batch: 1,
		store: func(first int, texts []string) []byte {
			return request("write_note", object{
				"title": fmt.Sprint("m", first), "content": texts[0], "directory": "chat", "output_format": "json",
			})
		},
		modes: []peerMode{
			searching("text", "search_notes", object{"search_type": "text", "output_format": "json"}),
			searching("hybrid", "search_notes", object{"search_type": "hybrid", "output_format": "json"}),
		},
		key: regexp.MustCompile(`"file_path":"chat/m\d+\.md"`),
	},
	{
		name: "mempalace", command: []string{"mempalace/bin/mempalace-mcp"},
		env: []string{"ANONYMIZED_TELEMETRY=False"}, batch: 1,
		store: func(_ int, texts []string) []byte {
			return request("mempalace_add_drawer", object{"wing": "me", "room": "chat", "content": texts[0]})
		},
		modes: []peerMode{
			searching("vector", "mempalace_search", object{"limit": 10}),
			searching("union", "mempalace_search", object{"limit": 10, "candidate_strategy": "union"}),
		},
		key: regexp.MustCompile(`drawer_me_chat_[0-9a-f]+`),
	},
}

// modelPlaces is where, in a home folder, the peers look for all-MiniLM-L6-v2.
var modelPlaces = []string{
	".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx",
	".cache/mcp_memory/onnx_models/all-MiniLM-L6-v2/onnx",
	".cache/fastembed/fast-all-MiniLM-L6-v2",
}

// peerStore is one peer with a home folder of its own.
type peerStore struct {
	peer
	installed, home string
	ids             map[string]string // of messages, by the peer's keys
	stored          int
}

func (w workspace) newPeerStore(p peer, installed string) (s *peerStore, err error) {
	s = &peerStore{peer: p, ids: map[string]string{}}
	if s.installed, err = filepath.Abs(installed); err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(installed, p.command[0])); err != nil {
		return nil, fmt.Errorf("%w; run bench/install-peers", err)
	}
	if s.home, err = os.MkdirTemp(w.dir, p.name); err != nil {
		return nil, err
	}
	for _, place := range modelPlaces {
		place = filepath.Join(s.home, place)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(place), 0o700),
			os.Symlink(filepath.Join(s.installed, "minilm", "onnx"), place))
	}
	return s, err
}

// start runs the peer in a network namespace of its own, so it reaches nothing.
func (s *peerStore) start() (server, error) {
	cmd := exec.Command("unshare",
		slices.Concat([]string{"-rn", filepath.Join(s.installed, s.command[0])}, s.command[1:])...)
	cmd.Dir, cmd.Env = s.home, []string{"HOME=" + s.home, "PATH=" + os.Getenv("PATH"), "HF_HUB_OFFLINE=1"}
	for _, setting := range s.env {
		cmd.Env = append(cmd.Env, os.Expand(setting, func(string) string { return s.home }))
	}
	return startServer(cmd)
}

// add stores messages in one call, and returns the seconds that it took.
func (s *peerStore) add(to server, batch []message) (seconds float64, err error) {
	texts := make([]string, len(batch))
	for i, m := range batch {
		if texts[i] = m.Content; m.Author != "" {
			texts[i] = m.Author + ": " + m.Content
		}
	}
	reply, seconds, err := to.timed(s.store(s.stored, texts))
	keys := s.key.FindAllString(reply, len(batch))
	if len(keys) < len(batch) && !refusedCopy.MatchString(fmt.Sprint(reply, err)) {
		return 0, errors.Join(fmt.Errorf("a message was not stored: %.300s", reply), err)
	}
	for i, key := range keys {
		s.ids[key] = cmp.Or(s.ids[key], batch[i].ID)
	}
	s.stored += len(batch)
	return seconds, nil
}

// refusedCopy matches the reply to a text that a peer holds already.
var refusedCopy = regexp.MustCompile(`(?i)duplicate content`)

// hitsIn returns the ids of the messages in a search reply, in order.
func (s *peerStore) hitsIn(reply string) (ids []string) {
	for _, key := range s.key.FindAllString(reply, -1) {
		if id := s.ids[key]; !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}
