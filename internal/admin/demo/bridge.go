package demo

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"image"
	"image/color"
	"image/png"
	"math"

	"mycelium/internal/bridge"
)

var questions = []string{
	"Marit asks whether Saturday's swim is still on. Slack water is at 08:40.",
	"The grocer has no rye flour this week. Would spelt do?",
}

var pictures = []struct {
	name      string
	sky, land color.RGBA
}{
	{"great-tern-at-dawn.png", color.RGBA{247, 214, 178, 255}, color.RGBA{84, 74, 112, 255}},
	{"view-from-plot-14.png", color.RGBA{222, 236, 226, 255}, color.RGBA{44, 98, 70, 255}},
	{"skerry-light.png", color.RGBA{206, 226, 240, 255}, color.RGBA{34, 72, 108, 255}},
}

func fillBridge(ctx context.Context, folder *bridge.Folder) error {
	err := folder.Queue.Prepare()
	for _, question := range questions {
		_, failure := folder.Queue.Ask(question, false)
		err = errors.Join(err, failure)
	}
	save := func(name, mediaType string, content []byte) {
		_, failure := folder.Media.Save(ctx, name, mediaType, base64.StdEncoding.AppendEncode(nil, content))
		err = errors.Join(err, failure)
	}
	save("shopping-list.txt", "text/plain", []byte("Rye flour\nLeeks\nBlack ink\n"))
	for i, p := range pictures {
		var file bytes.Buffer
		err = errors.Join(err, png.Encode(&file, hills(p.sky, p.land, float64(i))))
		save(p.name, "image/png", file.Bytes())
	}
	return err
}

// hills paints ridges that fade into the sky.
func hills(sky, land color.RGBA, seed float64) image.Image {
	const width, height, ridges = 480, 360, 4
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	for x := range width {
		var crests [ridges]float64
		for i := range crests {
			along, ridge := float64(x)/width, float64(i)
			crests[i] = height * (.38 + .14*ridge + .06*math.Sin(5*along+2.1*ridge+1.7*seed) +
				.02*math.Sin(13*along+ridge*seed))
		}
		for y := range height {
			var depth float64
			for _, crest := range crests {
				depth += min(1, max(0, float64(y)-crest)) / ridges
			}
			mix := func(a, b uint8) uint8 { return uint8(float64(a) + depth*(float64(b)-float64(a))) }
			picture.SetRGBA(x, y, color.RGBA{mix(sky.R, land.R), mix(sky.G, land.G), mix(sky.B, land.B), 255})
		}
	}
	return picture
}
