package report

import (
	"bytes"
	"cmp"
	"flag"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/internal/model"
	tables "github.com/mostnet/mostnet/table"
)

var picture = flag.Bool("picture", false, "remake docs/report.png")

// TestPicture remakes the README's picture, which is the top of the example's report:
//
//	go test ./internal/report -run Picture -picture
func TestPicture(t *testing.T) {
	if !*picture {
		t.Skip("no -picture given")
	}
	data, err := tables.ReadFile("../../examples/pumps.csv", tables.Options{})
	check(t, err)
	pumps, err := mostnet.Train(t.Context(), data, mostnet.Options{Targets: []string{"state"}})
	check(t, err)
	m, err := model.Parse(pumps.Bytes())
	check(t, err)

	const width, scale, margin = 1000, 1.5, 10
	b := newTab(t)
	b.open(t, render(t, m))
	b.resize(t, width)
	height := runScript[float64](t, b, `document.querySelector('figure').getBoundingClientRect().bottom`) + margin
	check(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(width, int64(height), chromedp.EmulateScale(scale))))
	shot, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	check(t, err)
	full, err := png.Decode(bytes.NewReader(shot))
	check(t, err)
	var file bytes.Buffer
	check(t, (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&file, paletted(full)))
	check(t, os.WriteFile("../../docs/report.png", file.Bytes(), 0o600))
}

// paletted shrinks a picture to its commonest colours, counting near ones as one.
func paletted(full image.Image) *image.Paletted {
	const most, coarsening = 256, 11
	counts, bounds := map[color.Color]int{}, full.Bounds()
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			counts[full.At(x, y)]++
		}
	}
	coarse := func(c color.Color) uint32 {
		r, g, b, _ := c.RGBA()
		return r>>coarsening<<16 | g>>coarsening<<8 | b>>coarsening
	}
	var palette color.Palette
	taken := map[uint32]bool{}
	for _, c := range slices.SortedFunc(maps.Keys(counts), func(a, b color.Color) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(coarse(a), coarse(b)))
	}) {
		if len(palette) < most && !taken[coarse(c)] {
			palette, taken[coarse(c)] = append(palette, c), true
		}
	}
	small := image.NewPaletted(bounds, palette)
	draw.Draw(small, bounds, full, bounds.Min, draw.Src)
	return small
}
