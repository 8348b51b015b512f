package applehealth_test

import (
	"fmt"
	"strings"
	"testing"

	. "mycelium/internal/transfer/formats/formattest"
)

func TestBrokenTagCostsOnlyItself(t *testing.T) {
	steps := func(day int) string {
		return fmt.Sprintf(`<Record type="HKQuantityTypeIdentifierStepCount" sourceName="W" unit="count" value="5" `+
			`startDate="2025-03-0%d 10:00:00 +0000" endDate="2025-03-0%[1]d 10:01:00 +0000"/>`+"\n", day)
	}
	got := ReadText(t, "<HealthData>\n"+steps(1)+strings.Replace(steps(2), `"W"`, `"W`, 1)+steps(3)+steps(4)+
		strings.Replace(steps(5), "/>", "", 1)+steps(6)+strings.Replace(steps(7), `"W"`, `"W`, 1)+steps(8)+
		"</HealthData>\n")
	got.WantDamage(t, "line 3 has a tag that is not closed")
	got.WantNotes(t, "line 6 has a tag that is not closed", "line 8 has a tag that is not closed")
	if days := got.Days(); len(days) != 5 {
		t.Errorf("got %v", days)
	}
}
