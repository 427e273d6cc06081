package fit

import (
	"slices"

	"github.com/mostnet/mostnet/internal/network"
	"github.com/mostnet/mostnet/internal/objective"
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
				heads[h] = Losses(objective.Measure(head, outputs[:head.Size], data.Y[int(row)*len(heads)+h]))
				outputs = outputs[head.Size:]
			}
			visit(row, heads)
		}
	}
}
