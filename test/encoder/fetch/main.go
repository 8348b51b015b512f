// Fetch downloads models for the tests: those named, or else the whole catalog.
//
//	go run ./test/encoder/fetch DIR [NAME...]
package main

import (
	"context"
	"log"
	"os"
	"sync"

	"mycelium/internal/encoder/hub"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: fetch DIR [NAME...]")
	}
	names := os.Args[2:]
	if len(names) == 0 {
		for _, known := range hub.Catalog() {
			names = append(names, known.Name)
		}
	}
	for _, name := range names {
		var once sync.Once
		announce := func(p hub.Progress) { once.Do(func() { log.Print(p) }) }
		if _, err := hub.Fetch(context.Background(), os.Args[1], name, announce); err != nil {
			log.Fatal(err)
		}
	}
}
