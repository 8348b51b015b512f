package main

import (
	"errors"
	"flag"
	"fmt"
	"path/filepath"
)

func init() { benchmarks["forget"], benchmarks["migrate"] = forgetBenchmark, migrateBenchmark }

// forgetBenchmark imports messages beside as many others, and forgets them in bulk.
func forgetBenchmark(flags *flag.FlagSet) func(workspace) error {
	n := flags.Int("messages", 10_000, "how many messages to forget")
	history := corpusFlag(flags)
	return func(w workspace) error {
		c, err := history()
		if err != nil {
			return err
		}
		if _, err := w.importFile("forget", c, *n); err != nil {
			return err
		}
		c.clock = c.clock.AddDate(0, 0, 2)
		from := c.clock.Format("2006-01-02")
		importing, err := w.importFile("forget", c, *n)
		if err != nil {
			return err
		}
		forgetting, err := w.timedCommand("forget", fmt.Sprint("Forgot ", *n, " messages"), "forget", "--from",
			from, "--yes")
		var results report
		results.add("import, s", ours, importing)
		results.add("forget, s", ours, forgetting)
		results.add("forget, times the import", ours, forgetting/importing)
		results.print()
		return err
	}
}

// migrateBenchmark fills a vault with an earlier release, and times its first opening.
func migrateBenchmark(flags *flag.FlagSet) func(workspace) error {
	n := flags.Int("messages", 1_000_000, "how many messages the vault holds")
	old := flags.String("old", "", "the program of an earlier release")
	history := corpusFlag(flags)
	return func(w workspace) error {
		c, err := history()
		if *old == "" {
			err = errors.New("give -old, the program of an earlier release")
		}
		if err != nil {
			return err
		}
		earlier := w
		earlier.binary = *old
		if _, err := earlier.importFile("migrated", c, *n); err != nil {
			return err
		}
		var results report
		results.add("on disk before, MB", ours, diskMegabytes(filepath.Join(w.dir, "migrated")))
		seconds, err := w.timedCommand("migrated", fmt.Sprint(*n), "status")
		results.add("migration, s", ours, seconds)
		results.add("on disk after, MB", ours, diskMegabytes(filepath.Join(w.dir, "migrated")))
		results.print()
		return err
	}
}
