package encoder_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"mycelium/internal/encoder/hub"
	"mycelium/internal/encoder/kernel"
	"mycelium/test/harness"
)

// crossBuild returns the program that a go command builds for arch.
func crossBuild(t *testing.T, arch, pkg string, command ...string) string {
	t.Helper()
	if harness.External(t, "qemu-user-static"); runtime.GOOS != "linux" {
		t.Skip("qemu runs single programs only on Linux")
	}
	binary := filepath.Join(t.TempDir(), "emulated")
	build := exec.CommandContext(t.Context(), "go", append(command, "-o", binary, pkg)...)
	build.Env = append(os.Environ(), "GOARCH="+arch, "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return binary
}

var emulators = map[string]string{"arm64": "qemu-aarch64-static", "amd64": "qemu-x86_64-static"}

// testKernels runs the kernels' tests on each of qemu's processors, naming the set that it should get.
func testKernels(t *testing.T, arch, tests string, processors map[string]string) {
	t.Helper()
	binary := crossBuild(t, arch, "mycelium/internal/encoder/kernel", "test", "-c", "-vet=off")
	for processor, kernels := range processors {
		run := exec.CommandContext(t.Context(), emulators[arch], "-cpu", processor, binary, "-test.v",
			"-test.run", tests)
		run.Env = append(os.Environ(), "MYCELIUM_TEST_KERNEL="+kernels)
		if output, err := run.CombinedOutput(); err != nil || !bytes.Contains(output, []byte("PASS: TestExpectedSet")) {
			t.Errorf("%s: %v\n%s", processor, err, output)
		}
	}
}

func TestExternalArmKernels(t *testing.T) {
	testKernels(t, "arm64", ".", map[string]string{"neoverse-n1": "neon+int8", "cortex-a72": "neon"})
}

// An instruction that the processor lacks would end the program. Qemu has no AVX-512.
func TestExternalOlderX86Kernels(t *testing.T) {
	testKernels(t, "amd64", "ExpectedSet", map[string]string{"Haswell": "avx2+int8", "Nehalem": "portable"})
}

func TestExternalArmOutputs(t *testing.T) {
	known := hub.Catalog()[0]
	folder := must(hub.Locate(harness.Models(t), known.Name))(t)
	binary := crossBuild(t, "arm64", "./embed", "build")
	output := must(exec.CommandContext(t.Context(), emulators["arm64"], "-cpu", "neoverse-n1", binary, folder,
		questions[0]).Output())(t)
	var vectors map[string][][]float32
	if err := json.Unmarshal(output, &vectors); err != nil {
		t.Fatal(err)
	}
	for engine, least := range map[string]float64{"neon fp32": leastCosine, "neon int8": leastCosine8} {
		if len(vectors[engine]) == 0 {
			t.Fatalf("%s did not run", engine)
		}
		got := cosine(vectors[engine][0], floats(t, recorded(t, known)[0]))
		if t.Logf("%s: cosine %.6f", engine, got); !(got >= least) {
			t.Errorf("want at least %g", least)
		}
	}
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
