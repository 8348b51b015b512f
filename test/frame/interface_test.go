package frame

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mycelium/internal/bridge"
	"mycelium/internal/cli"
	"mycelium/internal/config"
	"mycelium/internal/serve/tool"
	"mycelium/internal/serve/toolset"
	"mycelium/test/samples"
)

func allTools() []*tool.Tool { return append(everyTool(), bridge.New(bridge.Options{}).Tools()...) }

// toolPromises lists what a program may rely on in the tools' schemas.
func toolPromises(tools []*tool.Tool) (lines []string) {
	for _, t := range tools {
		subject := map[bool]string{false: "tool ", true: "prompt "}[t.Prompt] + t.Name
		lines = append(lines, subject)
		eachParam("", t.Params, func(name string, p *tool.Param) {
			lines = append(lines, subject+" takes "+name+" "+p.Type)
			if !p.Required {
				lines = append(lines, subject+" does without "+name)
			}
			if p.Default != "" {
				lines = append(lines, subject+" defaults "+name+"="+p.Default)
			}
			for _, value := range enumOf(p) {
				lines = append(lines, subject+" accepts "+name+"="+value)
			}
		})
	}
	return lines
}

// promises lists the program's whole interface, one fact a line.
func promises() []string {
	lines := toolPromises(append(allTools(), toolset.Prompts(toolset.Options{})...))
	for _, s := range config.Settings() {
		lines = append(lines, strings.TrimSpace("setting "+s.Name+" "+s.Default))
	}
	eachCommand(cli.Root(), func(cmd *cobra.Command) {
		subject := "command " + cmd.CommandPath()
		lines = append(lines, subject)
		for _, alias := range cmd.Aliases {
			lines = append(lines, subject+" alias "+alias)
		}
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			lines = append(lines, subject+" --"+f.Name+" "+f.Value.Type())
		})
	})
	return lines
}

// The file only ever grows: -update adds what is new, and removes nothing.
func TestReleasedInterfaceStays(t *testing.T) {
	const path = "testdata/interface.txt"
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	released := strings.FieldsFunc(string(stored), func(r rune) bool { return r == '\n' || r == '\r' })
	current := promises()
	for _, line := range released {
		if !slices.Contains(current, line) {
			t.Errorf("a release had this, and programs may rely on it: %s", line)
		}
	}
	for _, declared := range allTools() {
		subject := "tool " + declared.Name
		eachParam("", declared.Params, func(name string, p *tool.Param) {
			if p.Required && slices.Contains(released, subject) &&
				!slices.Contains(released, subject+" takes "+name+" "+p.Type) {
				t.Errorf("%s was released without %s, so it cannot require it", subject, name)
			}
		})
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(released, current))))
	if *update && !t.Failed() {
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if len(all) > len(released) {
		t.Errorf("%s lacks %d new lines; run %s", path, len(all)-len(released), regenerate)
	}
}

type v1Schema struct {
	Name       string
	Type       any
	Enum       []string
	Items      *v1Schema
	Properties map[string]v1Schema
	Required   []string
}

func (s v1Schema) promises(subject, prefix string) (lines []string) {
	for name, p := range s.Properties {
		if kind, plain := p.Type.(string); plain {
			lines = append(lines, subject+" takes "+prefix+name+" "+kind)
		}
		if !slices.Contains(s.Required, name) {
			lines = append(lines, subject+" does without "+prefix+name)
		}
		if p.Items != nil {
			p.Enum = p.Items.Enum
			lines = append(lines, p.Items.promises(subject, prefix+name+"[].")...)
		}
		for _, value := range p.Enum {
			lines = append(lines, subject+" accepts "+prefix+name+"="+value)
		}
	}
	return lines
}

func TestEveryCallThatV1TookIsTaken(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(samples.Dir(t), "..", "spec", "tool-shapes.json"))
	check(t, err)
	var shapes []v1Schema
	if err := json.Unmarshal(text, &shapes); err != nil || len(shapes) != 27 {
		t.Fatalf("read %d of V1's 27 tools: %v", len(shapes), err)
	}
	current := promises()
	for _, shape := range shapes {
		for _, line := range append(shape.promises("tool "+shape.Name, ""), "tool "+shape.Name) {
			if !slices.Contains(current, line) {
				t.Errorf("V1 had this: %s", line)
			}
		}
	}
}
