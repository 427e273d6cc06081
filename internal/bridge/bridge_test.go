package bridge

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"maps"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/table"
)

// The Python package's tests cover the calls. These cover what the race detector and a Go change can break.

func TestARowIsAnsweredThroughPipes(t *testing.T) {
	file, err := os.ReadFile("../../testdata/models/two-classes.json")
	if err != nil {
		t.Fatal(err)
	}
	requests, send := io.Pipe()
	receive, replies := io.Pipe()
	served := make(chan error)
	go func() { served <- Serve(t.Context(), requests, replies) }()

	head := request{Call: "predict", Slot: new(0), Load: true, Options: parameters{"predict_proba": []byte("true")}, Tables: []frame{{Name: "X"}}}
	columns, parts := &head.Tables[0].Columns, [][]byte{nil, file, recast[byte]([]int32{0})}
	*columns = append(*columns, column{Name: "site", Type: "text", Levels: []string{"moon"}})
	numbers := []float64{1500, 2, math.NaN(), 10}
	for i, name := range []string{"speed", "vibration", "temperature", "power"} {
		*columns, parts = append(*columns, column{Name: name, Type: "float64"}), append(parts, recast[byte](numbers[i:i+1]))
	}
	parts[0], _ = json.Marshal(head)
	for _, part := range parts {
		_, _ = send.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(part))), part...))
	}

	reader, got := &partReader{in: receive}, reply{}
	part, _ := reader.next()
	if err := json.Unmarshal(part, &got); err != nil || got.Parts != 3 || !strings.HasSuffix(got.Warnings[0], "first in row 1.") {
		t.Fatalf("got %s: %v", part, err)
	}
	for range got.Parts {
		part, _ = reader.next()
	}
	want := make([]float64, 2)
	if m, err := mostnet.Load(file); err != nil || m.PredictRow(numbers, []string{"moon"}, want) != nil || math.Abs(recast[float64](part)[0]-want[1]) > 1e-6 {
		t.Errorf("got %v, want %v", recast[float64](part), want[1])
	}
	_ = send.Close()
	if err := <-served; err != nil {
		t.Error(err)
	}
}

// Parameters are found by a field's name alone, so two fields of one name would hide each other.
func TestEachTrainingOptionHasItsOwnParameter(t *testing.T) {
	together, apart := map[string]reflect.Value{}, 0
	for _, group := range []any{&mostnet.Goal{}, &mostnet.Columns{}, &mostnet.Method{}, &mostnet.Run{}, &table.Options{}} {
		alone := map[string]reflect.Value{}
		gatherFields(reflect.ValueOf(group).Elem(), alone)
		maps.Copy(together, alone)
		apart += len(alone)
	}
	if len(together) != apart || apart < 30 {
		t.Errorf("%d options have %d parameters", apart, len(together))
	}
}
