package formattest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// WantTranscript checks the messages, each written as "role: text" or "role
// (author): text". One that is superseded begins with "~".
func (c *Result) WantTranscript(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, m := range c.Messages {
		line := m.Role
		if m.Author != "" {
			line += " (" + m.Author + ")"
		}
		if strings.Contains(m.Metadata, `"superseded":true`) {
			line = "~" + line
		}
		got = append(got, line+": "+m.Content)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("messages (-want +got):\n%s\nreport %s", diff, Encode(t, c.Report))
	}
}

// WantCounted checks what all the files left out, by kind, and that nothing else was skipped or lost.
func (c *Result) WantCounted(t *testing.T, want map[string]int) {
	t.Helper()
	if total := c.Report.Total(); !maps.Equal(total.LeftOut, want) || total.Skipped > 0 || total.Damage != nil {
		t.Errorf("got report %s, want only these left out: %v", Encode(t, total), want)
	}
}

// WantSameIDs checks that c has the ids of other's messages, and that these are all different.
func (c *Result) WantSameIDs(t *testing.T, other *Result) {
	t.Helper()
	got, want := slices.Sorted(slices.Values(c.IDs())), slices.Sorted(slices.Values(other.IDs()))
	if !slices.Equal(got, want) || len(want) == 0 || len(slices.Compact(want)) != len(got) {
		t.Errorf("got ids %q, want %q, all different", c.IDs(), other.IDs())
	}
}
