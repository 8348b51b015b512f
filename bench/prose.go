package main

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mycelium/internal/search/models"
)

// paragraph is a piece of real English, and the file that it is from.
type paragraph struct{ file, text string }

var (
	commentBlock = regexp.MustCompile(`(?m)(?:^[ \t]*// [^\n]+\n)+`)
	plainWord    = regexp.MustCompile(` [a-z]+\b`)
)

// prose returns the distinct comments of Go's own source, which is the largest
// body of English that every machine with this benchmark has.
func prose() (all []paragraph, err error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	const fewestWords, mostBytes = 7, 480
	seen := map[string]bool{}
	source := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))
	err = fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, ".go") {
			return err
		}
		code, err := fs.ReadFile(source, path)
		if strings.Contains(string(code), "DO NOT EDIT") {
			return err
		}
		for _, block := range commentBlock.FindAllString(string(code), -1) {
			text := strings.ToValidUTF8(strings.Join(strings.Fields(strings.ReplaceAll(block, "// ", "")), " "), "")
			if len(text) <= mostBytes && len(plainWord.FindAllString(text, fewestWords)) == fewestWords && !seen[text] {
				all, seen[text] = append(all, paragraph{path, text}), true
			}
		}
		return err
	})
	return all, err
}

// embedAll returns the texts' vectors. Each batch is kept in the cache folder,
// so that only a first run takes minutes.
func embedAll(ctx context.Context, e *models.Embedder, texts []string, cache string) (all [][]float32, err error) {
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return nil, err
	}
	for batch := range slices.Chunk(texts, 1000) {
		path := filepath.Join(cache, fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, e.ID, batch))))
		values := make([]float32, len(batch)*e.Dim)
		kept, _ := os.ReadFile(path) // if it is missing or cut short, it is made again
		if _, err := binary.Decode(kept, binary.LittleEndian, values); err != nil {
			fmt.Fprintf(os.Stderr, "embedding: %d of %d\r", len(all), len(texts))
			made, err := e.Embed(ctx, batch, models.Document, 0)
			if values = slices.Concat(made...); err == nil {
				kept, err = binary.Append(nil, binary.LittleEndian, values)
			}
			if err == nil {
				err = os.WriteFile(path, kept, 0o600)
			}
			if err != nil {
				return nil, err
			}
		}
		all = slices.AppendSeq(all, slices.Chunk(values, e.Dim))
	}
	return all, nil
}
