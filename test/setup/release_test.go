package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"mycelium/test/harness"
)

func runIn(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Env = dir, env
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", name, args, err, output)
	}
	return string(output)
}

func expectGo(t *testing.T, program string) {
	t.Helper()
	home := t.TempDir()
	output := runIn(t, home, []string{"HOME=" + home}, program, "verify", "mcp")
	if !strings.HasSuffix(output, "VERDICT: GO\n") {
		t.Error(output)
	}
}

func TestExternalReleaseWorksOutsideTheCheckout(t *testing.T) {
	harness.External(t, "tar and the mcpb program")
	t.Parallel()
	dist, target := t.TempDir(), runtime.GOOS+"_"+runtime.GOARCH
	runIn(t, harness.Root(t,
		"."), nil, "go", "run", "./tools/release", "-version", "9.8.7", "-out", dist, runtime.GOOS+"/"+runtime.GOARCH)
	runIn(t, dist, nil, "sha256sum", "--check", "SHA256SUMS")
	runIn(t, dist, nil, "tar", "-xzf", "mycelium_9.8.7_"+target+".tar.gz")
	expectGo(t, filepath.Join(dist, "mycelium"))
	if version := runIn(t, dist, nil, "./mycelium", "version"); !strings.Contains(version, "9.8.7") {
		t.Errorf("its version is %s", version)
	}

	mcpb := harness.Root(t, ".cache/assistants/node_modules/.bin/mcpb")
	runIn(t, dist, nil, mcpb, "unpack", "mycelium_9.8.7_"+target+".mcpb", "bundle")
	runIn(t, dist, nil, mcpb, "validate", "bundle/manifest.json")
	expectGo(t, filepath.Join(dist, "bundle", "server", "mycelium"))
}

func TestExternalCloneInstalls(t *testing.T) {
	harness.External(t, "git")
	t.Parallel()
	dir := t.TempDir()
	runIn(t, dir, nil, "git", "clone", "--quiet", "--depth", "1", "file://"+harness.Root(t, "."), "clone")
	runIn(t, filepath.Join(dir, "clone"), append(os.Environ(), "GOBIN="+dir), "go", "install", "./cmd/mycelium")
	if err := os.RemoveAll(filepath.Join(dir, "clone")); err != nil {
		t.Fatal(err)
	}
	expectGo(t, filepath.Join(dir, "mycelium"))
}
