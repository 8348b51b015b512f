package textfile

import (
	"errors"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// The JSON walker relies on this: a value past the limit fails whole, and can then be skipped.
func TestLimitedReaderLetsAParserMoveOn(t *testing.T) {
	tooLarge := errors.New("too large")
	limited := &LimitedReader{R: strings.NewReader(`[1,2] [1,2,3,4,5,6,7,8,9] [3]`), Max: 10, Err: tooLarge}
	dec := jsontext.NewDecoder(limited)
	limited.Parsed = dec.InputOffset
	for _, want := range []string{"[1,2]", "", "[3]"} {
		got, err := dec.ReadValue()
		if errors.Is(err, tooLarge) {
			err = dec.SkipValue()
		}
		if err != nil || string(got) != want {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	}
}
