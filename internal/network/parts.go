package network

import "slices"

// Front is the network up to one layer's sums, which it gives as plain numbers, before any activation.
func (n *Network) Front(layer int) *Network {
	last := n.Layers()[layer]
	front := &Network{Shape: n.Shape, Weights: slices.Concat(n.Weights[:last.Biases+last.Units], n.Weights[n.layerWeights():])}
	front.Hidden, front.Heads = n.Hidden[:layer], slices.Repeat([]Head{{Kind: Linear, Size: 1}}, last.Units)
	return front
}

// Tail is the rest of the network after Front(0): it takes the first layer's sums as its inputs.
func (n *Network) Tail() *Network {
	first := n.Layers()[0]
	tail := &Network{Shape: n.Shape, Weights: append(identity(first.Units), n.Weights[first.Biases+first.Units:n.layerWeights()]...)}
	tail.Inputs, tail.Tables = first.Units, nil
	return tail
}

// Activations is the network up to one hidden layer, whose activations it gives.
func (n *Network) Activations(layer int) *Network {
	front := n.Front(layer)
	front.Hidden, front.Weights = n.Hidden[:layer+1], slices.Insert(front.Weights, front.layerWeights(), identity(n.Hidden[layer])...)
	return front
}

// identity is the weights and biases of a layer that changes nothing.
func identity(units int) []float32 {
	weights := make([]float32, (units+1)*units)
	for unit := range units {
		weights[unit*(units+1)] = 1
	}
	return weights
}
