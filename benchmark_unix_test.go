//go:build unix

package mostnet_test

import (
	"math"
	"os"
	"syscall"
	"testing"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/table"
)

// BenchmarkPredictFile gives Predict's CPU time on a file's cells. They are read afresh for each call so
// that it must also work out what they mean. bench/speed.py names the model and the file.
func BenchmarkPredictFile(b *testing.B) {
	path := os.Getenv("MOSTNET_BENCH_MODEL")
	if path == "" {
		b.Skip("MOSTNET_BENCH_MODEL and MOSTNET_BENCH_ROWS are not set")
	}
	m := must(mostnet.LoadFile(path))(b)
	fastest := math.Inf(1)
	for b.Loop() {
		data := must(table.ReadFile(os.Getenv("MOSTNET_BENCH_ROWS"), table.Options{}))(b)
		start := cpuTime(b)
		must(m.Predict(data, mostnet.PredictOptions{Probabilities: true}))(b)
		fastest = min(fastest, float64(cpuTime(b)-start)/float64(data.Rows()))
	}
	b.ReportMetric(fastest, "ns/row")
}

// cpuTime is the process's, in nanoseconds, as the peer's is.
func cpuTime(b *testing.B) int64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return usage.Utime.Nano() + usage.Stime.Nano()
}
