package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const noticesHeading = `The program holds the work of others, under the licences below.

It also holds PDFium (https://pdfium.googlesource.com/pdfium/), copyright the PDFium
Authors, under the BSD 3-Clause licence and the Apache License 2.0. Its LICENSE file
there has the terms, and those of the libraries that it is built from.
`

// notices gathers the licences of the modules that the program is built from, on any system.
func notices() ([]byte, error) {
	var modules []string
	for _, system := range []string{"linux", "darwin", "windows"} {
		list := exec.Command("go", "list", "-deps", "-f",
			"{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}\n{{end}}{{end}}", "./cmd/mycelium")
		list.Env, list.Stderr = append(os.Environ(), "GOOS="+system), os.Stderr
		printed, err := list.Output()
		if err != nil {
			return nil, fmt.Errorf("listing the modules: %w", err)
		}
		modules = slices.AppendSeq(modules, strings.Lines(string(printed)))
	}
	slices.Sort(modules)
	text := []byte(noticesHeading)
	for _, module := range slices.Compact(modules) {
		path, dir, _ := strings.Cut(strings.TrimSpace(module), " ")
		entries, _ := os.ReadDir(dir) // a blank line has no folder
		for _, entry := range entries {
			name := strings.ToUpper(entry.Name())
			if entry.IsDir() || !strings.HasPrefix(name, "LICEN") && !strings.HasPrefix(name, "NOTICE") &&
				name != "COPYING" {
				continue
			}
			licence, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "\n==== %s ====\n\n%s", path, licence)
		}
	}
	return withPortalLibraries(text)
}

// withPortalLibraries adds the licences of the scripts that the portal serves.
func withPortalLibraries(text []byte) ([]byte, error) {
	for _, library := range [][2]string{{"highlight.js", "highlight"}, {"Temml", "temml"}} {
		licence, err := os.ReadFile("internal/serve/portal/static/lib/" + library[1] + "-licence.txt")
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "\n==== %s ====\n\n%s", library[0], licence)
	}
	return text, nil
}
