package cluster

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/fittest"
	"github.com/mostnet/mostnet/table"
)

// testPace recovers quickly, but leaves a busy machine plenty of patience.
var testPace = pace{tick: 50 * time.Millisecond, silence: 3 * time.Second, patience: 2 * time.Minute, outage: 2 * time.Minute}

// A testCluster is a real NATS server on loopback.
type testCluster struct {
	testing.TB
	options *server.Options
	server  *server.Server
	config  Config

	logLock sync.Mutex
	log     string
}

func newCluster(t testing.TB, changes ...func(*server.Options)) *testCluster {
	t.Helper()
	c := &testCluster{TB: t, options: &server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoLog: true, NoSigs: true, AuthTimeout: 60, TLSTimeout: 60,
	}}
	for _, change := range changes {
		change(c.options)
	}
	c.start()
	t.Cleanup(c.stop)
	c.options.Port = c.server.Addr().(*net.TCPAddr).Port
	c.config = testConfig(fmt.Sprintf("nats://127.0.0.1:%d", c.options.Port))
	c.config.Log = func(line string) {
		c.logLock.Lock()
		defer c.logLock.Unlock()
		c.log += line + "\n"
	}
	return c
}

func testConfig(url string) Config {
	return Config{URL: url, Version: "v1", Log: func(string) {}, pace: testPace}
}

func (c *testCluster) start() {
	started, err := server.NewServer(c.options.Clone())
	if err != nil {
		c.Fatal(err)
	}
	started.Start()
	if !started.ReadyForConnections(time.Minute) {
		c.Fatal("the server did not start")
	}
	c.server = started
}

func (c *testCluster) stop() {
	c.server.Shutdown()
	c.server.WaitForShutdown()
}

func (c *testCluster) logged(text string) bool {
	c.logLock.Lock()
	defer c.logLock.Unlock()
	return strings.Contains(c.log, text)
}

func (c *testCluster) addWorker(jobs int, runFit fitFunc) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	ended, config := make(chan error), c.config
	go func() { ended <- work(ctx, config, jobs, runFit) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			c.Error(err)
		}
	})
	c.Cleanup(stop)
	return stop
}

func (c *testCluster) dial() *Client {
	c.Helper()
	client, err := Dial(c.Context(), c.config)
	if err != nil {
		c.Fatal(err)
	}
	c.Cleanup(func() { client.Close(context.Background()) })
	return client
}

// awaitEmpty waits until the server holds nothing but an empty queue.
func (c *testCluster) awaitEmpty() {
	c.Helper()
	fittest.Await(c, "the server to be empty", func() bool {
		state, err := c.server.Jsz(nil)
		return err == nil && state.Streams == 1 && state.Messages == 0
	})
}

// trainModel runs a real search, of a few dozen fits.
func trainModel(ctx context.Context, runner fit.Runner) ([]byte, error) {
	var x, y, z []float64
	for i := range 40 {
		x, y = append(x, math.Sin(float64(i))), append(y, math.Cos(float64(7*i)))
		z = append(z, x[i]*y[i])
	}
	data, err := table.New("saddle", table.Numbers("x", x), table.Numbers("y", y), table.Numbers("z", z))
	if err != nil {
		return nil, err
	}
	model, err := mostnet.Train(fit.WithRunner(ctx, runner), data, mostnet.Options{
		Targets: []string{"z"}, Effort: "quick",
		Method: mostnet.Method{Resampling: "3-fold", MaxUnits: 4, MaxLayers: 1},
	})
	if err != nil {
		return nil, err
	}
	return model.Bytes(), nil
}

var localModel = sync.OnceValues(func() ([]byte, error) { return trainModel(context.Background(), nil) })

// beginTraining returns a function that waits for the model, and compares it with a local run's.
func beginTraining(t *testing.T, runner fit.Runner) (finish func()) {
	var got []byte
	ended := make(chan error, 1)
	go func() {
		var err error
		got, err = trainModel(t.Context(), runner)
		ended <- err
	}()
	return func() {
		t.Helper()
		if err := <-ended; err != nil {
			t.Fatal(err)
		}
		if want, err := localModel(); err != nil || !bytes.Equal(got, want) {
			t.Errorf("the model differs from the local run's (%v)", err)
		}
	}
}

// A gate holds fits in mid-course until it is opened.
type gate struct{ reached, open chan struct{} }

func newGate() gate { return gate{make(chan struct{}, 1000), make(chan struct{})} }

func (g gate) runFit(ctx context.Context, data *fit.Dataset, spec fit.Spec) (fit.Result, error) {
	g.reached <- struct{}{}
	select {
	case <-g.open:
	case <-ctx.Done():
	}
	return fit.Run(ctx, data, spec)
}

const roleVariable = "MOSTNET_TEST_ROLE"

// roles are played by copies of the test binary, so that they can be killed.
// Each prints a line when its moment has come.
var roles = map[string]func(config Config, path string) error{
	"worker":      stuckWorker,
	"coordinator": stuckCoordinator,
}

func TestMain(m *testing.M) {
	role := roles[os.Getenv(roleVariable)]
	if role == nil {
		os.Exit(m.Run())
	}
	go func() { // never outlive the test
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	panic(role(testConfig(os.Args[1]), os.Args[2]))
}

// spawn starts a process in a role, and returns a function that kills it at its moment.
func (c *testCluster) spawn(role, path string) (kill func()) {
	c.Helper()
	process := exec.CommandContext(c.Context(), os.Args[0], c.config.URL, path)
	process.Env, process.Stderr = append(os.Environ(), roleVariable+"="+role), os.Stderr
	output, err := process.StdoutPipe()
	if err == nil {
		_, err = process.StdinPipe()
	}
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		c.Fatal(err)
	}
	return func() {
		if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
			c.Fatal(err)
		}
		if err := process.Process.Kill(); err != nil {
			c.Fatal(err)
		}
		_ = process.Wait() // reports the kill
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func runOne(ctx context.Context, client *Client) error {
	_, err := fit.All(ctx, client, fittest.Dataset(60, 3), fittest.Specs(1))
	return err
}
