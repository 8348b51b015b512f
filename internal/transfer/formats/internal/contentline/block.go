package contentline

import (
	"slices"
	"strings"

	"mycelium/internal/transfer/formats/internal/textfile"
	"mycelium/internal/transfer/importer"
)

// A Block is what stands between a BEGIN line and its END line.
type Block struct {
	Name       string // Such as "VEVENT".
	Place      string // Where it begins, for reports.
	Properties []Property
	Parent     *Block // The block around it, as far as that has been read. It is nil for the outermost.
	// later finds the first property of each name after the searched ones. It keeps First quick in a huge block.
	later map[string]int
}

// searched is how many of a block's properties First looks through.
const searched = 64

func (b *Block) add(p Property) {
	if _, known := b.later[p.Name]; !known && len(b.Properties) >= searched {
		if b.later == nil {
			b.later = map[string]int{}
		}
		b.later[p.Name] = len(b.Properties)
	}
	b.Properties = append(b.Properties, p)
}

// First returns the first property of that name, or the zero Property.
func (b *Block) First(name string) Property {
	for _, p := range b.Properties[:min(len(b.Properties), searched)] {
		if p.Name == name {
			return p
		}
	}
	if i, ok := b.later[name]; ok {
		return b.Properties[i]
	}
	return Property{}
}

// Text returns the text of the first property of that name.
func (b *Block) Text(name string) string { return b.First(name).Text() }

// All returns the properties of that name.
func (b *Block) All(name string) []Property {
	return slices.DeleteFunc(slices.Clone(b.Properties), func(p Property) bool { return p.Name != name })
}

// EachBlock hands each block of a file to use when it ends, so inner blocks
// come first. A block that is in a legacy code page, or that is cut short, is reported and left out.
func EachBlock(in *importer.Input, out *importer.Output, use func(*Block)) error {
	const deepest = 20
	var open []*Block
	// abandon reports the blocks from that depth on, which lack their END lines.
	abandon := func(depth int) {
		if depth < len(open) {
			out.Damage(open[len(open)-1].Place, "is cut short")
			open = open[:depth]
		}
	}
	err := eachProperty(in, out, func(line int, p Property) {
		if p.Name != "BEGIN" && p.Name != "END" {
			if len(open) > 0 && !isBinary(p.Name) {
				open[len(open)-1].add(p)
			}
			return
		}
		name := strings.ToUpper(strings.TrimSpace(p.Value))
		depth := slices.IndexFunc(open, func(b *Block) bool { return b.Name == name })
		switch {
		case p.Name == "BEGIN" && len(open) < deepest:
			if depth >= 0 {
				abandon(depth)
			}
			block := &Block{Name: name, Place: textfile.LineAt(line)}
			if len(open) > 0 {
				block.Parent = open[len(open)-1]
			}
			open = append(open, block)
		case p.Name == "END" && depth >= 0:
			abandon(depth + 1)
			if block := open[depth]; out.AcceptText(block.Place, block.bytes()) {
				use(block)
			}
			open = open[:depth]
		}
	})
	abandon(0)
	return err
}

// isBinary names the properties that hold pictures and other files.
func isBinary(name string) bool {
	return slices.Contains([]string{"PHOTO", "LOGO", "KEY", "SOUND", "ATTACH", "IMAGE"}, name)
}

func (b *Block) bytes() (all []byte) {
	for _, p := range b.Properties {
		all = append(append(all, strings.Join(p.parameters, ";")...), p.Value...)
	}
	return all
}
