//go:build unix

package main

import (
	"syscall"
	"time"
)

func init() {
	cpuTime = func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on bad arguments
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
}
