// Package heap trades this process's memory against the time that collecting
// garbage takes. It leaves alone what GOGC and GOMEMLIMIT set.
package heap

import (
	"os"
	"runtime/debug"
	"sync"
	"time"
)

// How far the heap may grow between collections, in percent.
const smallPercent, importPercent, batchPercent = 30, 60, 150

// importLimit leaves room below 300 MB for the program and the database.
const importLimit = 200 << 20

// pause is how long after a large request the process counts as idle.
const pause = 250 * time.Millisecond

func setPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// KeepSmall collects early. Several processes run all day beside their clients,
// and their heaps hold few pointers, so that saves memory at little cost.
func KeepSmall() { setPercent(smallPercent) }

// AllowImport collects less often, but hard once the heap nears its limit.
func AllowImport() {
	if setPercent(importPercent); os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(importLimit)
	}
}

var trim = sync.OnceValue(func() *time.Timer {
	return time.AfterFunc(pause, func() {
		KeepSmall()
		debug.FreeOSMemory()
	})
})

// NoteRequest is told of a request's size as it starts and ends. While batches
// keep coming it collects less often. Once they pause it returns their memory,
// which an idle process would otherwise hold for minutes.
func NoteRequest(size int) {
	const large, huge = 128 << 10, 8 << 20
	switch {
	case size < large:
		return
	case size < huge:
		setPercent(batchPercent)
	default:
		KeepSmall()
	}
	Trim()
}

// Trim returns spare memory to the system, unless it is called again within a moment.
func Trim() { trim().Reset(pause) }
