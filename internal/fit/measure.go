package fit

import (
	"math"
	"slices"

	"github.com/mostnet/mostnet/internal/network"
)

// Measure gives net's losses on some rows of data, for each head; all zero when there are no rows.
func Measure(net *network.Network, data *network.Data, rows []int32) []Losses {
	means := make([]Losses, len(net.Heads))
	var total float64
	for _, row := range rows {
		total += data.Weight(row)
	}
	EachLoss(net, data, rows, func(row int32, heads []Losses) {
		for h, losses := range heads {
			means[h].add(losses, data.Weight(row)/total)
		}
	})
	return means
}

// Mean averages the losses of several heads.
func Mean(heads []Losses) Losses {
	var mean Losses
	for _, losses := range heads {
		mean.add(losses, 1/float64(len(heads)))
	}
	return mean
}

func (l *Losses) add(other Losses, share float64) {
	l.Squared += share * other.Squared
	l.Error += share * other.Error
	l.Log += share * other.Log
}

// EachLoss calls visit with each row's losses, one per head, in a slice that it reuses.
func EachLoss(net *network.Network, data *network.Data, rows []int32, visit func(row int32, heads []Losses)) {
	const chunkRows = 256
	predictor, width, heads := network.NewPredictor(net), net.Outputs(), make([]Losses, len(net.Heads))
	buffer := make([]float32, min(len(rows), chunkRows)*width)
	for chunk := range slices.Chunk(rows, chunkRows) {
		outputs := buffer[:len(chunk)*width]
		predictor.Select(data.X, chunk, outputs)
		for _, row := range chunk {
			for h, head := range net.Heads {
				heads[h] = headLosses(head.Kind, outputs[:head.Size], data.Y[int(row)*len(heads)+h])
				outputs = outputs[head.Size:]
			}
			visit(row, heads)
		}
	}
}

func headLosses(kind network.HeadKind, outputs []float32, truth float32) Losses {
	if kind == network.Linear {
		miss := float64(outputs[0] - truth)
		return Losses{Squared: miss * miss, Error: miss * miss, Log: miss * miss}
	}
	if kind == network.Logistic {
		outputs = []float32{1 - outputs[0], outputs[0]}
	}
	const leastProbability = 1e-7
	right, likeliest := float64(outputs[int(truth)]), 0
	losses := Losses{Squared: 1 - 2*right, Log: -math.Log(max(right, leastProbability))}
	for class, p := range outputs {
		losses.Squared += float64(p) * float64(p)
		if p > outputs[likeliest] {
			likeliest = class
		}
	}
	if likeliest != int(truth) {
		losses.Error = 1
	}
	return losses
}
