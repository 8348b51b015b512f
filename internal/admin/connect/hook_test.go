package connect

import "testing"

func TestCommandsAreSpelledForPowerShell(t *testing.T) {
	for program, want := range map[string]string{
		`C:\bin\mycelium.exe`:            `C:\bin\mycelium.exe hook 'A=$x; y'`,
		`C:\Users\O'Néil’s\mycelium.exe`: `& 'C:\Users\O''Néil’’s\mycelium.exe' hook 'A=$x; y'`,
	} {
		if got := shellCommand("windows", program, []string{"hook", "A=$x; y"}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
