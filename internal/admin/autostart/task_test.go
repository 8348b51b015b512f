package autostart

import (
	"encoding/xml"
	"io"
	"strings"
	"testing"
)

func TestTheScheduledTaskRunsAsItsOwnerAtLogin(t *testing.T) {
	decoder := xml.NewDecoder(strings.NewReader(scheduledTask(`PC\R&D`, `C:\R&D <x>\mycelium.exe`, `C:\Zoë's`)))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var task struct {
		Trigger   string `xml:"Triggers>LogonTrigger>UserId"`
		User      string `xml:"Principals>Principal>UserId"`
		Arguments string `xml:"Actions>Exec>Arguments"`
	}
	err := decoder.Decode(&task)
	if err != nil || task.Trigger != `PC\R&D` || task.User != task.Trigger ||
		task.Arguments != `--headless "C:\R&D <x>\mycelium.exe" service run "C:\Zoë's"` {
		t.Errorf("%+v: %v", task, err)
	}
}
