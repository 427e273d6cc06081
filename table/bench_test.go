package table

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
)

func randomNumbers(rows, width int) *Table {
	random := rand.New(rand.NewPCG(1, 1))
	columns := make([]*Column, width)
	for i := range columns {
		numbers := make([]float64, rows)
		for row := range numbers {
			numbers[row] = random.Float64()
		}
		columns[i] = Numbers(fmt.Sprint("x", i), numbers)
	}
	t, _ := New("random", columns...)
	return t
}

func BenchmarkRead(b *testing.B) {
	for _, test := range []struct {
		format      string
		newWriter   func(io.Writer) Writer
		rows, width int
	}{{"csv", NewCSVWriter, 150, 5}, {"csv", NewCSVWriter, 50_000, 21}, {"csv", NewCSVWriter, 500, 2000}, {"jsonl", NewJSONLinesWriter, 50_000, 21}} {
		b.Run(fmt.Sprintf("%s/%dx%d", test.format, test.rows, test.width), func(b *testing.B) {
			var file bytes.Buffer
			if err := test.newWriter(&file).Write(randomNumbers(test.rows, test.width)); err != nil {
				b.Fatal(err)
			}
			text := file.String()
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := readString(text, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkParseJSONRow(b *testing.B) {
	body := append(AppendJSONRow([]byte("["), randomNumbers(1, 20), 0), ']')
	b.ReportAllocs()
	for b.Loop() {
		if _, err := ParseJSON("body", body); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkHash(b *testing.B) {
	t := randomNumbers(50_000, 21)
	for b.Loop() {
		t.Hash()
	}
}
