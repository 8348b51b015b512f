package encoder_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"mycelium/internal/encoder/kernel"
	"mycelium/test/harness"
)

// emulate runs a package's tests on each of qemu's processors, with the kernels that it should get.
func emulate(t *testing.T, arch, pkg, tests string, processors map[string]string) {
	t.Helper()
	if harness.External(t, "qemu-user-static"); runtime.GOOS != "linux" {
		t.Skip("qemu runs single programs only on Linux")
	}
	binary := filepath.Join(t.TempDir(), "emulated.test")
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-o", binary, pkg)
	build.Env = append(os.Environ(), "GOARCH="+arch, "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	emulator := map[string]string{"arm64": "qemu-aarch64-static", "amd64": "qemu-x86_64-static"}[arch]
	for processor, kernels := range processors {
		t.Run(processor, func(t *testing.T) {
			run := exec.CommandContext(t.Context(), emulator, "-cpu", processor, binary, "-test.run", tests)
			run.Env = append(os.Environ(), "MYCELIUM_TEST_KERNEL="+kernels)
			if output, err := run.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
		})
	}
}

const kernelPackage = "mycelium/internal/encoder/kernel"

func TestExternalArmKernels(t *testing.T) {
	emulate(t, "arm64", kernelPackage, ".", map[string]string{"neoverse-n1": "neon+int8", "cortex-a72": "neon"})
}

// An instruction that the processor lacks would end the program. Qemu has no AVX-512.
func TestExternalOlderX86Kernels(t *testing.T) {
	emulate(t, "amd64", kernelPackage, "ExpectedSet", map[string]string{"Haswell": "avx2+int8", "Nehalem": "portable"})
}

func TestExternalArmOutputs(t *testing.T) {
	long(t, "some minutes")
	emulate(t, "arm64", ".", "RecordedOutputs/(all-MiniLM-L6|ms-marco)", map[string]string{"neoverse-n1": "neon+int8"})
}

// The coarser weights of x86 without VNNI need a check of their own.
func TestExternalOutputsWithoutAVX512(t *testing.T) {
	if harness.Models(t); kernel.Best().Name != "avx512" {
		t.Skip("the other tests run without it")
	}
	run := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", "RecordedOutputs")
	run.Env = append(os.Environ(), "GODEBUG=cpu.avx512f=off")
	output, err := run.CombinedOutput()
	if t.Logf("%s", output); err != nil || !bytes.Contains(output, []byte("avx2 int8")) {
		t.Fatalf("want AVX2 to pass: %v", err)
	}
}
