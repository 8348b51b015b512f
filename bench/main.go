// Bench measures the built program through stdio, as an MCP client would see it.
// docs/benchmarks.md describes each subcommand.
package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// workspace is a temporary folder that holds the program under test.
type workspace struct {
	dir, binary string
	settings    []string // as NAME=VALUE, overriding the usual ones
}

// benchmarks holds the subcommands. Each file adds its own: a function that
// declares its flags and returns what to run.
var benchmarks = map[string]func(*flag.FlagSet) func(workspace) error{}

func run(args []string) (err error) {
	if len(args) == 0 || benchmarks[args[0]] == nil {
		return fmt.Errorf("usage: go run ./bench %s [FLAGS]", strings.Join(slices.Sorted(maps.Keys(benchmarks)), "|"))
	}
	flags := flag.NewFlagSet(args[0], flag.ExitOnError)
	binary := flags.String("binary", "", "the program to measure (default: built from this checkout)")
	benchmark := benchmarks[args[0]](flags)
	if err := flags.Parse(args[1:]); err != nil {
		return err
	}
	w := workspace{binary: *binary}
	if w.dir, err = os.MkdirTemp("", "mycelium-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(w.dir)) }()
	if w.binary == "" {
		w.binary = filepath.Join(w.dir, "mycelium.exe") // Windows needs the suffix, and others ignore it
		if output, err := exec.Command("go", "build", "-o", w.binary,
			"mycelium/cmd/mycelium").CombinedOutput(); err != nil {
			return fmt.Errorf("building: %w\n%s", err, output)
		}
	}
	return benchmark(w)
}
