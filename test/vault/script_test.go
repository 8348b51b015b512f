package vault

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"mycelium/test/harness"
)

func TestCommandLine(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			home := harness.NewHome(t)
			for _, setting := range home.Env {
				name, value, _ := strings.Cut(setting, "=")
				env.Setenv(name, strings.ReplaceAll(value, home.Dir, env.WorkDir))
			}
			env.Setenv("PATH", filepath.Dir(harness.Binary)+string(os.PathListSeparator)+env.Getenv("PATH"))
			return nil
		},
	})
}

func TestExitStatuses(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	for command, want := range map[string]int{
		"version": 0, "call getContext": 0,
		"call nothing": 1, "call getDocument {}": 1, "import absent.zip": 1,
		"nothing": 2, "call": 2, "status --nothing": 2, "key": 2, "search --limit x word": 2,
	} {
		if result := home.Run("", strings.Fields(command)...); result.Status != want || want != 0 &&
			(result.Stdout != "" || result.Stderr == "") {
			t.Errorf("mycelium %s: %+v, want status %d", command, result, want)
		}
	}
}
