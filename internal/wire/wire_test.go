package wire

import (
	"math"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/fittest"
)

func roundTrip[T any]() func(*testing.T) {
	return rapid.MakeCheck(func(t *rapid.T) {
		sent := rapid.Make[T]().Draw(t, "value")
		got, err := Decode[T](Encode(sent))
		if err != nil || !reflect.DeepEqual(got, sent) {
			t.Fatalf("got %#v, %v", got, err)
		}
	})
}

func TestEveryFieldSurvives(t *testing.T) {
	t.Run("spec", roundTrip[fit.Spec]())
	t.Run("result", roundTrip[fit.Result]())
	t.Run("dataset", roundTrip[fit.Dataset]())
}

func TestAwkwardValuesKeepTheirBits(t *testing.T) {
	sent := [][]float32{nil, {}, {float32(math.NaN()), float32(math.Inf(-1)), float32(math.Copysign(0, -1)), math.SmallestNonzeroFloat32}}
	got, err := Decode[[][]float32](Encode(sent))
	if err != nil || got[0] != nil || got[1] == nil {
		t.Fatalf("got %#v, %v", got, err)
	}
	for i, want := range sent[2] {
		if math.Float32bits(got[2][i]) != math.Float32bits(want) {
			t.Errorf("%v became %v", want, got[2][i])
		}
	}
}

func TestTruncatedInputIsRefused(t *testing.T) {
	whole := Encode(fit.Result{Weights: make([]float32, 20)})
	for length := range whole {
		if _, err := Decode[fit.Result](whole[:length]); err == nil {
			t.Errorf("accepted %d of %d bytes", length, len(whole))
		}
	}
}

func TestNoFieldIsLeftOut(t *testing.T) {
	type message struct {
		Dataset fit.Dataset
		Spec    fit.Spec
		Result  fit.Result
	}
	fittest.EachField(t, func(field string, _, sent message) {
		if got, err := Decode[message](Encode(sent)); err != nil || !reflect.DeepEqual(got, sent) {
			t.Errorf("%s did not survive (%v)", field, err)
		}
	})
}
