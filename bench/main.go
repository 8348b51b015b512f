// Bench measures the built program through stdio, as an MCP client would see it.
//
//	go run ./bench speed [-messages N]
//	go run ./bench recall PATH
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// workspace is a temporary folder that holds the program under test.
type workspace struct{ dir, binary string }

var benchmarks = map[string]func(*flag.FlagSet) func(workspace) error{"speed": speed, "recall": recall}

func run(args []string) (err error) {
	if len(args) == 0 || benchmarks[args[0]] == nil {
		return errors.New("usage: go run ./bench speed [FLAGS], or go run ./bench recall [FLAGS] PATH")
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
		if output, err := exec.Command("go", "build", "-o", w.binary, "mycelium/cmd/mycelium").CombinedOutput(); err != nil {
			return fmt.Errorf("building: %w\n%s", err, output)
		}
	}
	return benchmark(w)
}
