//go:build !purego

package kernel

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

func accelerated() []*Set {
	// Every Mac with an Arm processor has the dot product extension.
	if cpu.ARM64.HasASIMDDP || runtime.GOOS == "darwin" {
		return []*Set{&neon}
	}
	return []*Set{neon.withInt8From(&portable)}
}
