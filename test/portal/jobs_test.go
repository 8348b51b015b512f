package portal_test

import (
	"errors"
	"flag"
	"os/exec"
	"strings"
	"testing"

	"mycelium/test/harness"
)

var onlyJobs = flag.String("jobs", "", `a pattern that chooses among the browser's jobs, such as "phone tasks"`)

// Each browser does every job of jobs/jobs.js on a desktop, on a phone and by keyboard.
func TestExternalWholeJobs(t *testing.T) {
	t.Parallel()
	for name, find := range map[string]func(testing.TB) string{"chromium": harness.Chromium,
		"firefox": harness.Firefox} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program, s := find(t), newSite(t, "MYCELIUM_TZ=UTC")
			// Each way of working has a client, a question and a file under its own name.
			for _, person := range []string{"deszor", "phozor", "keyzor"} {
				s.Must("token", "create", person, "--scope", "write")
				_, askErr := s.bridgeFolder().Queue.Ask("Is "+person+" in?", false)
				_, saveErr := s.bridgeFolder().Media.Save(t.Context(), person+".txt", "text/plain", []byte("aGk="))
				harness.Check(t, errors.Join(askErr, saveErr))
			}
			run := exec.CommandContext(t.Context(), "node", "jobs/run.js", name, program, s.url, *onlyJobs)
			output, err := run.CombinedOutput()
			t.Logf("\n%s", output)
			harness.Check(t, err)
			expect(t, string(output), "ok ")
		})
	}
}

func TestExternalLibrariesAreThoseOfTheLockFile(t *testing.T) {
	t.Parallel()
	harness.External(t, "npm packages")
	for served, source := range map[string]string{
		"highlight.min.js":      "@highlightjs/cdn-assets/highlight.min.js",
		"highlight-licence.txt": "@highlightjs/cdn-assets/LICENSE",
		"temml.min.js":          "temml/dist/temml.min.js", "Temml-Local.css": "temml/dist/Temml-Local.css",
		"temml-licence.txt": "temml/LICENSE",
	} {
		want := harness.ReadFile(t, harness.Root(t, "node_modules"), source)
		// The pages' policy allows no font, so the style sheet starts after its one.
		if _, rest, found := strings.Cut(want, "@font-face"); found && strings.HasSuffix(served, ".css") {
			_, want, _ = strings.Cut(rest, "}\n\n")
		}
		if harness.ReadFile(t, harness.Root(t, "internal/serve/portal/static/lib"), served) != want {
			t.Errorf("copy node_modules/%s, less any font, to internal/serve/portal/static/lib/%s", source, served)
		}
	}
}
