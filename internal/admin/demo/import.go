package demo

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"mycelium/internal/memory"
	"mycelium/internal/store/vault"
	"mycelium/internal/transfer/importer"
	"mycelium/internal/transfer/sink"
)

// tides holds the turns of a conversation with a table, a formula and code, parted by rules.
//
//go:embed tides.md
var tides string

// importTides brings that conversation in as a Claude export, so that there is an import to undo.
func importTides(ctx context.Context, v *vault.Vault) error {
	start := memory.AddDays(v.Now(), -1).Add(21 * time.Hour)
	var messages []map[string]any
	for i, text := range strings.Split(strings.ReplaceAll(tides, "\r", ""), "\n---\n") {
		messages = append(messages, map[string]any{
			"uuid": fmt.Sprint("tides-", i), "sender": []string{"human", "assistant"}[i%2], "text": text,
			"created_at": start.Add(time.Duration(i) * time.Minute),
		})
	}
	export, err := json.Marshal([]map[string]any{
		{"uuid": "tides", "name": "Depth over the bar", "created_at": start, "chat_messages": messages},
	})
	if err != nil {
		return err
	}
	file := importer.File{Name: "conversations.json", Data: bytes.NewReader(export), Size: int64(len(export))}
	_, err = sink.ImportFiles(ctx, v, []importer.File{file}, sink.Options{})
	return err
}
