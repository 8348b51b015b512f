// Mycelium is a private, encrypted memory for one person's AI assistants.
package main

import (
	"os"

	"mycelium/internal/cli"
)

func main() { os.Exit(cli.Main()) }
