// Release builds Mycelium for every supported system: an archive and an MCP
// bundle each, and a file of their checksums. The same source gives the same bytes.
//
//	go run ./tools/release [-version 1.2.3] [-out dist] [OS/ARCH…]
package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"mycelium/internal/app"
)

var everyTarget = []string{
	"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64",
}

func main() {
	version := flag.String("version", app.Version, "the release's version")
	out := flag.String("out", "dist", "the folder to write to")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = everyTarget
	}
	if err := release(*version, *out, targets); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version, out string, targets []string) error {
	licences, err := notices()
	if err != nil {
		return err
	}
	papers := []member{{"NOTICES", 0o644, licences}}
	for _, name := range []string{"README.md", "LICENSE"} {
		content, err := os.ReadFile(name)
		if err != nil {
			return fmt.Errorf("run this from the root of the repository: %w", err)
		}
		papers = append(papers, member{name, 0o644, content})
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		system, arch, _ := strings.Cut(target, "/")
		program, err := build(version, system, arch)
		if err != nil {
			return err
		}
		suffix, pack := ".tar.gz", tarball
		if system == "windows" {
			program.name += ".exe"
			suffix, pack = ".zip", zipFile
		}
		bundled := member{"server/" + program.name, program.mode, program.content}
		base := fmt.Sprintf("mycelium_%s_%s_%s", version, system, arch)
		archive, archiveErr := pack(append(papers, program))
		bundle, bundleErr := zipFile(append(papers, bundled, manifest(version, system, bundled.name)))
		if err := errors.Join(archiveErr, bundleErr); err != nil {
			return err
		}
		for _, file := range []member{{base + suffix, 0o644, archive}, {base + ".mcpb", 0o644, bundle}} {
			if err := os.WriteFile(filepath.Join(out, file.name), file.content, file.mode); err != nil {
				return err
			}
			sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(file.content), file.name)
			fmt.Println(filepath.Join(out, file.name))
		}
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums, 0o644)
}

func build(version, system, arch string) (program member, err error) {
	dir, err := os.MkdirTemp("", "mycelium-release-")
	if err != nil {
		return program, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	program = member{name: "mycelium", mode: 0o755}
	path := filepath.Join(dir, program.name)
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false",
		"-ldflags", "-s -w -X mycelium/internal/app.Version="+version, "-o", path, "./cmd/mycelium")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	if output, err := cmd.CombinedOutput(); err != nil {
		return program, fmt.Errorf("building for %s/%s: %w\n%s", system, arch, err, output)
	}
	program.content, err = os.ReadFile(path)
	return program, err
}

// manifest describes a bundle to the client that installs it.
func manifest(version, system, program string) member {
	type object = map[string]any
	command, args := "${__dirname}/"+program, []string{"bundle", "${user_config.key_folder}"}
	if system != "windows" { // Claude Desktop may unpack the program without its permission to run
		command, args = "/bin/sh", append([]string{"-c", `[ -x "$0" ] || chmod u+x "$0"; exec "$0" "$@"`, command},
			args...)
	}
	content, _ := json.MarshalIndent(object{ // plain data always encodes
		"manifest_version": "0.3",
		"name":             "mycelium",
		"display_name":     "Mycelium",
		"version":          version,
		"description":      "A private, encrypted memory for your AI assistants, kept on your own machine.",
		"author":           object{"name": "The Mycelium authors"},
		"license":          "MIT",
		"tools_generated":  true,
		"compatibility":    object{"platforms": []string{strings.Replace(system, "windows", "win32", 1)}},
		"server": object{
			"type": "binary", "entry_point": program,
			"mcp_config": object{"command": command, "args": args},
		},
		"user_config": object{"key_folder": object{
			"type": "directory", "required": true, "title": "Folder for a copy of your recovery key",
			"description": "Mycelium saves the key to your vault here, once, as a text file. Choose a folder that " +
				"is not synced and that assistants cannot read, such as one on a USB stick. Then move the key to " +
				"your password manager.",
		}},
	}, "", "  ")
	return member{"manifest.json", 0o644, content}
}
