// Package discover finds what could be imported from the usual places on this
// machine. It only looks: nothing is stored or changed.
package discover

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Folders says where to look. An empty one is passed over.
type Folders struct {
	// Home and Config are the user's own.
	Home, Config string
	// These are where the coding assistants keep their files: ~/.claude, ~/.codex and ~/.gemini/tmp.
	ClaudeCode, Codex, GeminiCLI string
}

// Source is something that can be imported.
type Source struct {
	// Kind is the name of its format, such as "codex", or "obsidian" for a vault.
	Kind  string   `json:"kind"`
	Paths []string `json:"paths"`
	Files int      `json:"files"`
	Bytes int64    `json:"bytes"`
	// AtLeast says that there was no time to count all of it.
	AtLeast bool `json:"atLeast,omitzero"`
}

// Result is what a search found.
type Result struct {
	Sources []Source `json:"sources"`
	// Unchecked lists the files and folders that could not be read, or were too large to check in time.
	Unchecked []string `json:"unchecked,omitzero"`
}

// maxCounting is how long the files of one source are counted for.
const maxCounting = 2 * time.Second

// Find looks in the folders. Its only error is the context's.
func Find(ctx context.Context, in Folders) (Result, error) {
	result := Result{Sources: []Source{}}
	result.add(ctx, "claude-code", under(in.ClaudeCode, "projects")...)
	result.add(ctx, "codex", under(in.Codex, "sessions", "archived_sessions")...)
	result.add(ctx, "gemini-cli", under(in.GeminiCLI, ".")...)
	for _, vault := range obsidianVaults(in) {
		result.add(ctx, "obsidian", vault)
	}
	for _, folder := range downloadsFolder(in) {
		result.addExports(ctx, folder)
	}
	return result, ctx.Err()
}

// under returns those of the names that exist in a folder, as paths.
func under(folder string, names ...string) (paths []string) {
	for _, name := range names {
		path := filepath.Join(folder, filepath.FromSlash(name))
		if _, err := os.Stat(path); err == nil && folder != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// add measures a source, and lists it unless it is empty or listed already.
func (r *Result) add(ctx context.Context, kind string, paths ...string) {
	if slices.ContainsFunc(r.Sources, func(s Source) bool { return slices.Equal(s.Paths, paths) }) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, maxCounting)
	defer cancel()
	s := Source{Kind: kind, Paths: paths}
	for _, path := range paths {
		if err := s.measure(ctx, path); err != nil {
			r.Unchecked = append(r.Unchecked, path)
		}
	}
	if s.AtLeast = ctx.Err() != nil; s.Files > 0 {
		r.Sources = append(r.Sources, s)
	}
}

// measure counts the files at a path, other than hidden ones. It fails only if the path itself cannot be read.
func (s *Source) measure(ctx context.Context, path string) error {
	root, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && path == root:
			return err
		case ctx.Err() != nil:
			return fs.SkipAll
		case path != root && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type().IsRegular():
			if info, err := entry.Info(); err == nil {
				s.Files, s.Bytes = s.Files+1, s.Bytes+info.Size()
			}
		}
		return nil
	})
}

// obsidianVaults returns the vaults that Obsidian has opened and that still exist.
func obsidianVaults(in Folders) (vaults []string) {
	const list = "obsidian/obsidian.json"
	// On Linux, its Flatpak and its snap each keep their own settings.
	packaged := under(in.Home, ".var/app/md.obsidian.Obsidian/config/"+list, "snap/obsidian/current/.config/"+list)
	for _, file := range append(under(in.Config, list), packaged...) {
		var settings struct {
			Vaults map[string]struct{ Path string }
		}
		if text, err := os.ReadFile(file); err != nil || json.Unmarshal(text, &settings) != nil {
			continue
		}
		for _, vault := range settings.Vaults {
			if filepath.IsAbs(vault.Path) {
				vaults = append(vaults, under(vault.Path, ".")...)
			}
		}
	}
	slices.Sort(vaults)
	return vaults
}
