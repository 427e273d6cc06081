package network

import (
	"math"
	"math/rand/v2"

	"github.com/mostnet/mostnet/internal/resample"
)

// referencePredict is the forward pass in plain float64.
func referencePredict(shape Shape, weights []float64, x []float32) []float64 {
	values := widen(x)
	for depth, layer := range shape.Layers() {
		sums := make([]float64, layer.Units)
		for u := range sums {
			sum := weights[layer.Biases+u]
			for i, value := range values {
				sum += weights[layer.Weights+u*layer.Inputs+i] * value
			}
			switch {
			case depth == len(shape.Hidden):
				sums[u] = sum
			case shape.Activation == SiLU:
				sums[u] = sum / (1 + math.Exp(-sum))
			default:
				sums[u] = 1 / (1 + math.Exp(-sum))
			}
		}
		values = sums
	}
	rest := values
	for _, head := range shape.Heads {
		switch head.Kind {
		case Logistic:
			rest[0] = 1 / (1 + math.Exp(-rest[0]))
		case Softmax:
			total := 0.0
			for _, score := range rest[:head.Size] {
				total += math.Exp(score)
			}
			for class, score := range rest[:head.Size] {
				rest[class] = math.Exp(score) / total
			}
		case Linear:
		}
		rest = rest[head.Size:]
	}
	return values
}

// referenceLoss is the mean weighted loss over all of data.
func referenceLoss(shape Shape, weights []float64, data *Data) float64 {
	total := 0.0
	for row := range data.Rows {
		outputs, loss := referencePredict(shape, weights, data.X[row*data.Inputs:][:data.Inputs]), 0.0
		for h, head := range shape.Heads {
			y := float64(data.Y[row*len(shape.Heads)+h])
			switch head.Kind {
			case Linear:
				loss += (outputs[0] - y) * (outputs[0] - y) / 2
			case Logistic:
				loss -= y*math.Log(outputs[0]) + (1-y)*math.Log(1-outputs[0])
			case Softmax:
				loss -= math.Log(outputs[int(y)])
			}
			outputs = outputs[head.Size:]
		}
		if data.Weights != nil {
			loss *= float64(data.Weights[row])
		}
		total += loss
	}
	return total / float64(data.Rows)
}

func widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, value := range values {
		wide[i] = float64(value)
	}
	return wide
}

func randomShape(random *rand.Rand, widest int) Shape {
	shape := Shape{Inputs: random.IntN(widest), Activation: []Activation{Sigmoid, SiLU}[random.IntN(2)]}
	for range random.IntN(4) {
		shape.Hidden = append(shape.Hidden, 1+random.IntN(widest))
	}
	for range 1 + random.IntN(3) {
		heads := []Head{{Kind: Linear, Size: 1}, {Kind: Logistic, Size: 1}, {Kind: Softmax, Size: 2 + random.IntN(widest)}}
		shape.Heads = append(shape.Heads, heads[random.IntN(3)])
	}
	return shape
}

// randomNetwork differs from New in having biases.
func randomNetwork(random *rand.Rand, shape Shape) *Network {
	net := New(shape, random.Uint64())
	for _, layer := range shape.Layers() {
		for u := range layer.Units {
			net.Weights[layer.Biases+u] = random.Float32() - 0.5
		}
	}
	return net
}

// randomData has inputs of mean 0 and variance 1, and targets unrelated to them.
func randomData(random *rand.Rand, shape Shape, rows int) *Data {
	data := &Data{Rows: rows, Inputs: shape.Inputs, Heads: shape.Heads, X: make([]float32, rows*shape.Inputs)}
	draw := func() float32 { return float32(random.IntN(2001)-1000) / 577 }
	for i := range data.X {
		data.X[i] = draw()
	}
	for range rows {
		for _, head := range shape.Heads {
			if head.Kind == Linear {
				data.Y = append(data.Y, draw())
			} else {
				data.Y = append(data.Y, float32(random.IntN(max(2, head.Size))))
			}
		}
	}
	return data
}

func train(t *Trainer, steps int, rate float32) {
	for range steps {
		t.Step(rate)
	}
	t.Sync()
}

func finite(values []float32) bool {
	for _, value := range values {
		if math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
			return false
		}
	}
	return true
}

// converge trains until denormals would arise: the first input decides the
// targets, the second is always zero, and half of the weights decay.
func converge(net *Network, data *Data, opt Optimizer) *Trainer {
	for row := range data.Rows {
		x := data.X[row*data.Inputs:]
		x[0], x[1], data.Y[row] = float32(row%2*20-10), 0, float32(row%2)
	}
	penalty := make([]float32, len(net.Weights))
	for i := range len(penalty) / 2 {
		penalty[i] = 0.01
	}
	t := NewTrainer(net, data, resample.AllRows(data.Rows), opt, 1)
	t.SetPenalty(penalty)
	train(t, 12000, 0.05)
	return t
}
