// Package wire encodes fits and datasets for the journal and the cluster.
//
// It uses CBOR. Unlike gob, that gives the same bytes in every process and tells
// a nil slice from an empty one; unlike JSON, it is quick and carries NaN.
package wire

import (
	"math"

	"github.com/fxamacker/cbor/v2"
)

var (
	encoding = must(cbor.EncOptions{NaNConvert: cbor.NaNConvertNone, InfConvert: cbor.InfConvertNone}.EncMode())
	decoding = must(cbor.DecOptions{MaxArrayElements: math.MaxInt32, UTF8: cbor.UTF8DecodeInvalid}.DecMode())
)

// Encode returns the encoding of value, which must be plain data.
func Encode[T any](value T) []byte {
	return must(encoding.Marshal(value))
}

// Decode reverses Encode. It allocates no more than data could fill.
func Decode[T any](data []byte) (T, error) {
	var value T
	err := decoding.Unmarshal(data, &value)
	return value, err
}

// must is for errors that depend on types and constants, never on input.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
