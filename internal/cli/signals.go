package cli

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mostnet/mostnet/internal/safefile"
)

// echoWindow is how long a repeated signal counts as the same one. Tools such
// as timeout signal both a process and its group.
const echoWindow = 50 * time.Millisecond

// signals routes Ctrl-C and SIGTERM: the first to a command that can wind down,
// any other to quit.
type signals struct {
	received chan os.Signal
	windDown atomic.Pointer[func()]
	atQuit   atomic.Pointer[func()]
}

func (a *app) watchSignals() {
	a.signals.received = make(chan os.Signal, 2)
	signal.Notify(a.signals.received, os.Interrupt, syscall.SIGTERM)
	go func() {
		var first time.Time
		for range a.signals.received {
			if windDown := a.signals.windDown.Swap(nil); windDown != nil {
				first = time.Now()
				go (*windDown)()
			} else if time.Since(first) > echoWindow {
				a.quit("interrupted")
			}
		}
	}()
}

// untilSignal returns a context that the first Ctrl-C or SIGTERM ends, after
// printing message. Until it is called, and after that signal, one quits at once.
func (a *app) untilSignal(ctx context.Context, message string) context.Context {
	ctx, cancel := context.WithCancel(ctx)
	windDown := func() {
		cancel()
		if !a.quiet {
			a.stderr.paragraph("", message+" Press Ctrl-C again to quit at once.")
		}
	}
	a.signals.windDown.Store(&windDown)
	return ctx
}

// quitOnHangup has a closed terminal clear up unfinished files, until stop is called.
func (a *app) quitOnHangup() (stop func()) {
	if signal.Ignored(syscall.SIGHUP) { // under nohup
		return func() {}
	}
	hangup := make(chan os.Signal, 1)
	signal.Notify(hangup, syscall.SIGHUP)
	go func() {
		for range hangup {
			a.quit("the terminal was closed")
		}
	}()
	return func() {
		signal.Stop(hangup)
		close(hangup)
	}
}

// quit ends the process as a failure, leaving every output as it was.
func (a *app) quit(reason string) {
	safefile.Abandon()
	if clearUp := a.signals.atQuit.Load(); clearUp != nil {
		(*clearUp)()
	}
	// A blocked standard error must not keep the process alive.
	time.AfterFunc(echoWindow, func() { os.Exit(exitFailure) })
	a.stderr.setStatus("")
	a.stderr.line("mostnet: %s", reason)
	os.Exit(exitFailure)
}
