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
	eachOutput(net, data, rows, func(row int32, outputs, truths []float32) {
		share := data.Weight(row) / total
		for h, truth := range truths {
			head := &net.Heads[h]
			// The usual loss is taken in line, since with many targets a call for each costs more than the network.
			if head.Kind == network.Linear && head.Loss.Kind == "" {
				squared := objective.SquaredError(outputs[0], truth)
				means[h].add(Losses{Squared: squared, Error: squared, Log: squared}, share)
			} else {
				means[h].add(Losses(objective.Measure(*head, outputs[:head.Size], truth)), share)
			}
			outputs = outputs[head.Size:]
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
	heads := make([]Losses, len(net.Heads))
	eachOutput(net, data, rows, func(row int32, outputs, truths []float32) {
		for h, head := range net.Heads {
			heads[h] = Losses(objective.Measure(head, outputs[:head.Size], truths[h]))
			outputs = outputs[head.Size:]
		}
		visit(row, heads)
	})
}

// eachOutput calls visit with each row's outputs, and its truth for each head.
func eachOutput(net *network.Network, data *network.Data, rows []int32, visit func(row int32, outputs, truths []float32)) {
	const chunkRows = 256
	predictor, width, heads := network.NewPredictor(net), net.Outputs(), len(net.Heads)
	buffer := make([]float32, min(len(rows), chunkRows)*width)
	for chunk := range slices.Chunk(rows, chunkRows) {
		predictor.Select(data.X, chunk, buffer[:len(chunk)*width])
		for i, row := range chunk {
			visit(row, buffer[i*width:][:width], data.Y[int(row)*heads:][:heads])
		}
	}
}
