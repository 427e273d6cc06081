package cluster

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/fittest"
	"github.com/mostnet/mostnet/internal/journal"
	"github.com/mostnet/mostnet/internal/wire"
)

func stuckWorker(config Config, _ string) error {
	return work(context.Background(), config, 1, func(context.Context, *fit.Dataset, fit.Spec) (fit.Result, error) {
		fmt.Println("in the middle of a fit")
		select {}
	})
}

func TestAWorkerKilledInMidFit(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	kill := c.spawn("worker", "")
	client := c.dial()
	finish := beginTraining(t, client)
	kill()
	c.addWorker(2, fit.Run)
	finish()
	client.Close(t.Context())
	c.awaitEmpty()
}

func TestAStoppedWorkerHandsItsFitBack(t *testing.T) {
	t.Parallel()
	c, held := newCluster(t), newGate()
	c.config.pace.silence = time.Hour // so that only handing back can end the run
	stop := c.addWorker(1, held.runFit)
	finish := beginTraining(t, c.dial())
	<-held.reached
	stop()
	c.addWorker(1, fit.Run)
	finish()
}

func TestTheServerRestartsInMidFit(t *testing.T) {
	t.Parallel()
	for name, wiped := range map[string]bool{"with its storage": false, "without its storage": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, held := newCluster(t), newGate()
			stop := c.addWorker(1, held.runFit)
			finish := beginTraining(t, c.dial())
			<-held.reached
			c.stop()
			close(held.open)
			if wiped {
				if err := os.RemoveAll(c.options.StoreDir); err != nil {
					t.Fatal(err)
				}
			}
			c.start()
			<-held.reached // the first worker carries on
			stop()
			c.addWorker(1, fit.Run) // and a second, which has no table yet, ends the run
			finish()
		})
	}
}

func openJournal(path string, log func(string)) (*journal.Journal, error) {
	return journal.Open(journal.Config{Path: path, Identity: func() string { return "v1" }, Note: log, Warn: log, Interval: 10 * time.Millisecond})
}

// stuckCoordinator's moment comes once its journal holds a fit.
func stuckCoordinator(config Config, path string) error {
	client, err := Dial(context.Background(), config)
	if err != nil {
		return err
	}
	kept, err := openJournal(path, config.Log)
	if err != nil {
		return err
	}
	go func() {
		for content := []byte(nil); !strings.Contains(string(content), "Weights"); time.Sleep(10 * time.Millisecond) {
			content, _ = os.ReadFile(path)
		}
		for _, err := os.Stat(path + ".tmp"); err == nil; _, err = os.Stat(path + ".tmp") { // until the write ends
			time.Sleep(10 * time.Millisecond)
		}
		fmt.Println("a fit is kept")
	}()
	_, err = trainModel(context.Background(), kept.Around(client))
	return err
}

func TestTheCoordinatorIsKilledAndRunAgain(t *testing.T) {
	t.Parallel()
	c, held, path := newCluster(t), newGate(), filepath.Join(t.TempDir(), "model.json.resume")
	var fits atomic.Int64
	c.addWorker(1, func(ctx context.Context, data *fit.Dataset, spec fit.Spec) (fit.Result, error) {
		if fits.Add(1) <= 2 {
			return fit.Run(ctx, data, spec)
		}
		return held.runFit(ctx, data, spec)
	})
	kill := c.spawn("coordinator", path)
	<-held.reached
	kill()
	c.awaitEmpty() // the worker drops the held fit, and clears up

	close(held.open)
	kept, err := openJournal(path, c.config.Log)
	if err != nil {
		t.Fatal(err)
	}
	defer kept.Remove()
	beginTraining(t, kept.Around(c.dial()))()
	if !c.logged("resuming") {
		t.Error("the second run did not resume")
	}
}

func TestEveryResultDeliveredTwice(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.addWorker(2, fit.Run)
	client := c.dial()
	echo, err := nats.Connect(c.config.URL, nats.NoEcho(), nats.Timeout(time.Minute))
	if err != nil {
		t.Fatal(err)
	}
	defer echo.Close()
	var repeated atomic.Int64
	err = subscribe(echo, client.run.reportSubject(), func(first report, _ *nats.Msg) {
		if _, err := echo.Request(client.run.reportSubject(), wire.Encode(first), time.Minute); err == nil {
			repeated.Add(1)
		}
	})
	if err != nil || echo.Flush() != nil {
		t.Fatal("cannot listen for reports:", err)
	}
	fittest.MatchLocal(t, client, fittest.Dataset(60, 3), fittest.Specs(50))
	beginTraining(t, client)()
	fittest.Await(t, "the repeats", func() bool { return repeated.Load() >= 50 })
}

func TestAFitLongerThanTheAckWaitRunsOnce(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	var started atomic.Int64
	c.addWorker(2, func(ctx context.Context, data *fit.Dataset, spec fit.Spec) (fit.Result, error) {
		started.Add(1)
		pause(ctx, testPace.silence*3/2)
		return fit.Run(ctx, data, spec)
	})
	fittest.MatchLocal(t, c.dial(), fittest.Dataset(60, 3), fittest.Specs(1))
	if started.Load() != 1 {
		t.Errorf("the fit was started %d times", started.Load())
	}
}

func TestTheNextRunClearsAwayAKilledOne(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	killed, ended := c.dial(), make(chan error)
	go func() { ended <- runOne(t.Context(), killed) }()
	fittest.Await(t, "a queued fit", func() bool { return !killed.queueIsEmpty() })
	killed.conn.Close()
	wantError(t, <-ended, "closed")
	fittest.Await(t, "the server to notice", func() bool { return c.server.NumClients() == 0 })
	c.dial()
	c.awaitEmpty()
}
