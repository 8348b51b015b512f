// Embed prints the vectors of queries as JSON, by engine. It is small enough to run under an emulator.
//
//	go run ./test/encoder/embed FOLDER QUERY...
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"mycelium/internal/encoder"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: embed FOLDER QUERY...")
	}
	vectors := map[string][][]float32{}
	for _, precision := range []encoder.Precision{encoder.Float32, encoder.Int8} {
		m, err := encoder.Load(os.Args[1], encoder.Options{Precision: precision})
		if err != nil {
			log.Fatal(err)
		}
		if vectors[m.Engine()], err = m.Embed(context.Background(), os.Args[2:], encoder.Query); err != nil {
			log.Fatal(err)
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(vectors); err != nil {
		log.Fatal(err)
	}
}
