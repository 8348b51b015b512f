//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func accelerated() []*Set {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return nil
	case !cpu.X86.HasAVX512F:
		return []*Set{&avx2}
	case !cpu.X86.HasAVX512VNNI:
		return []*Set{avx512.withInt8From(&avx2), &avx2}
	}
	return []*Set{&avx512, &avx2}
}
