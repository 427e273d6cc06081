package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/order"
	"github.com/mostnet/mostnet/internal/words"
)

const (
	mostNodes   = 12 // drawn in one layer
	mostLinks   = 48 // drawn between two layers
	nodeSpacing = 24 // pixels
	leastHeight = 260
)

// A drawnLayer is one column of the drawing: the inputs, a hidden layer or the outputs.
type drawnLayer struct {
	size  int
	nodes []int
}

func networkFigure(m *model.Model) figure {
	net := &m.Networks[0]
	drawn := strongestNodes(net)
	last, tallest := len(drawn)-1, 3
	for _, r := range drawn {
		tallest = max(tallest, r.slots())
	}
	c := &chart{Class: "network", Height: max(tallest*nodeSpacing, leastHeight)}
	c.X.over, c.Y.over = model.Range{High: float64(last)}, model.Range{Low: 1}
	at := func(r, slot int) point {
		step := min(1/float64(drawn[r].slots()), 2/float64(tallest))
		return point{float64(r), 0.5 + step*(float64(slot)-float64(drawn[r].slots()-1)/2)}
	}
	abridged := ""
	for l, layer := range net.Layers() {
		links := strongestLinks(net, layer, drawn[l], drawn[l+1])
		for _, link := range links {
			c.connect(at(l, link.from), at(l+1, link.to), link.weight/math.Abs(links[len(links)-1].weight))
		}
		if len(links) < layer.Inputs*layer.Units {
			abridged = " Only the strongest connections are drawn."
		}
	}
	inputs, outputs := m.Transform.InputNames(), outputNames(m.Targets)
	for r, layer := range drawn {
		for slot, node := range layer.nodes {
			c.dot("quiet hollow", at(r, slot), "")
			switch r {
			case 0:
				c.label("before", at(r, slot), inputs[node])
			case last:
				c.label("after", at(r, slot), outputs[node])
			}
		}
		if rest := layer.size - len(layer.nodes); rest > 0 {
			c.label("rest", at(r, len(layer.nodes)), "+"+words.Thousands(rest))
		}
		c.label("layer", point{float64(r), 0}, layerTitle(layer.size, r, last))
	}
	c.Legend = []key{{"c0", "positive weight"}, {"c1", "negative weight"}}
	caption := "A line's thickness shows the size of its weight, within its layer." + abridged
	if len(m.Networks) > 1 {
		caption += fmt.Sprintf(" This is the first of the %d networks.", len(m.Networks))
	}
	return figure{Title: "The network", Caption: caption, Chart: c}
}

// A link is a weight between two slots of neighbouring layers.
type link struct {
	from, to int
	weight   float64
}

// strongestLinks lists the weakest first, so that the strongest are drawn on top.
func strongestLinks(net *network.Network, layer network.Layer, inputs, units drawnLayer) []link {
	var links []link
	for to, unit := range units.nodes {
		for from, input := range inputs.nodes {
			links = append(links, link{from, to, float64(net.Weights[layer.Weights+unit*layer.Inputs+input])})
		}
	}
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(math.Abs(a.weight), math.Abs(b.weight)) })
	return links[max(len(links)-mostLinks, 0):]
}

// connect draws a weight, given as a share of the layer's largest.
func (c *chart) connect(from, to point, weight float64) {
	const thinnest, thickest = 0.15, 3
	class := "c0"
	if weight < 0 {
		class = "c1"
	}
	c.line(class, from, to).Weight = thinnest + math.Round(thickest*position(math.Abs(weight)))/100
}

func layerTitle(size, r, last int) string {
	switch {
	case last > 2: // there is no room for words
		return words.Thousands(size)
	case r == 0:
		return words.Counted(size, "input")
	case r == last:
		return words.Counted(size, "output")
	}
	return words.Counted(size, "unit")
}

// slots leaves a place to count the nodes that are not drawn.
func (r drawnLayer) slots() int { return min(r.size, len(r.nodes)+1) }

// strongestNodes picks, in each layer, the nodes with the largest weights leaving
// them, or for the outputs, reaching them.
func strongestNodes(net *network.Network) []drawnLayer {
	var drawn []drawnLayer
	var reaching []float64
	for _, layer := range net.Layers() {
		leaving := make([]float64, layer.Inputs)
		reaching = make([]float64, layer.Units)
		for i, weight := range net.Weights[layer.Weights:layer.Biases] {
			leaving[i%layer.Inputs] += math.Abs(float64(weight))
			reaching[i/layer.Inputs] += math.Abs(float64(weight))
		}
		drawn = append(drawn, strongest(leaving))
	}
	return append(drawn, strongest(reaching))
}

func strongest(strengths []float64) drawnLayer {
	count := len(strengths)
	if count > mostNodes+1 { // "+1" would take as much room as the node that it stands for
		count = mostNodes
	}
	return drawnLayer{size: len(strengths), nodes: order.Largest(strengths, count)}
}

func outputNames(targets []objective.Target) []string {
	var names []string
	for _, target := range targets {
		// Two classes share one output, which is the second's.
		classes := target.Classes[max(len(target.Classes)-target.Head().Size, 0):]
		if len(classes) == 0 {
			names = append(names, target.Name)
		}
		for _, class := range classes {
			if len(targets) > 1 || len(classes) == 1 {
				class = target.Name + " = " + class
			}
			names = append(names, class)
		}
	}
	return names
}
