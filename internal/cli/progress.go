package cli

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/internal/model"
)

// A progress shows that a long command is at work: on a terminal as a status
// line with a clock, and elsewhere as a line a minute.
type progress struct {
	app  *app
	done chan struct{}
	stop func() // removes the status line; it may be called more than once
	drew sync.WaitGroup

	mu     sync.Mutex
	status string
}

// startProgress shows status until the next update. Call stop before printing results.
func (a *app) startProgress(status string) *progress {
	p := &progress{app: a, done: make(chan struct{}), status: status}
	p.stop = sync.OnceFunc(func() {
		close(p.done)
		p.drew.Wait()
	})
	if !a.quiet {
		p.drew.Go(p.draw)
	}
	return p
}

func (p *progress) draw() {
	console, period := p.app.stderr, time.Minute
	if console.terminal {
		period = 100 * time.Millisecond
		defer console.setStatus("")
	}
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-p.done:
			return
		case <-ticker.C:
		}
		p.mu.Lock()
		text := fmt.Sprintf("[%s] %s", elapsed(p.app.started), p.status)
		p.mu.Unlock()
		if console.terminal {
			console.setStatus(text)
		} else {
			console.line("%s", text)
		}
	}
}

// update replaces the status. It is cheap enough to call for every fit.
func (p *progress) update(status string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status = status
}

// line prints a line that stays.
func (p *progress) line(format string, args ...any) {
	if !p.app.quiet {
		p.app.stderr.line(format, args...)
	}
}

// followSearch returns a function that draws a search's events. A terminal gets
// every candidate; a log gets each new best.
func (p *progress) followSearch() func(mostnet.Event) {
	const columns = "  %-36s %10s %10s"
	var best *mostnet.Candidate
	const pipePause = 2 * time.Second // keeps a quick search to a few lines
	var said time.Time
	var heading sync.Once
	return func(event mostnet.Event) {
		if c := event.Tried; c != nil && p.app.stderr.terminal {
			heading.Do(func() { p.line(columns, "hidden units", "parameters", errorHeading(event.Metric)) })
			score := errorValue(event.Metric, c.Error)
			if c.Dropped {
				score = "dropped"
			}
			p.line(columns, variant(c.Hidden, c.Variant), thousands(c.Parameters), score)
		}
		if c := event.Best; c != nil && (best == nil || !slices.Equal(c.Hidden, best.Hidden) || c.Variant != best.Variant) {
			why := ""
			if best != nil && c.Error > best.Error && c.Parameters < best.Parameters {
				why = ", which is smaller and not clearly worse"
			}
			best = new(*c)
			if !p.app.stderr.terminal && time.Since(said) > pipePause {
				said = time.Now()
				p.line("Best so far: %s%s", describeCandidate(best, event.Metric), why)
			}
		}
		status := counted(event.Fits, "fit")
		switch {
		case event.Stage == mostnet.Refitting:
			status = "fitting the winner on all rows"
		case best != nil:
			status += "; best so far: " + describeCandidate(best, event.Metric)
		}
		p.update(status)
	}
}

func describeCandidate(c *mostnet.Candidate, metric string) string {
	return fmt.Sprintf("%s (%s %s)", model.Candidate{Hidden: c.Hidden, Variant: c.Variant}.Name(), errorHeading(metric), errorValue(metric, c.Error))
}

// errorHeading names the library's metric as a person would.
func errorHeading(metric string) string {
	if metric == "RMSE" {
		return metric
	}
	return "error"
}

func errorValue(metric string, value float64) string {
	if metric == "RMSE" {
		return number(value)
	}
	return percent(value)
}

func elapsed(since time.Time) string { return time.Since(since).Round(time.Second).String() }
