package encoder_test

import (
	"fmt"
	"strings"
	"testing"

	"mycelium/internal/encoder"
	"mycelium/internal/encoder/hub"
	"mycelium/test/harness"
)

// BenchmarkEmbed is for -cpuprofile. To compare speeds, use go run ./bench encoder.
func BenchmarkEmbed(b *testing.B) {
	folder := must(hub.Locate(harness.Models(b), hub.Catalog()[0].Name))(b)
	for _, precision := range []encoder.Precision{encoder.Float32, encoder.Int8} {
		m := must(encoder.Load(folder, encoder.Options{Precision: precision}))(b)
		b.Cleanup(func() { _ = m.Close() })
		for _, tokens := range []int{16, 64, 256} {
			b.Run(fmt.Sprint(m.Engine(), "/", tokens), func(b *testing.B) {
				for texts := []string{strings.Repeat("word ", tokens-2)}; b.Loop(); {
					must(m.Embed(b.Context(), texts, encoder.Document))(b)
				}
			})
		}
	}
}
