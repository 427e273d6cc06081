package study

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/train"
	"github.com/mostnet/mostnet/stats"
	"github.com/mostnet/mostnet/table"
)

// An experiment is what studies and comparisons share: a list of datasets, a
// runner that counts fits, and an ending that keeps the finished part.
type experiment struct {
	names  []string
	run    train.Run
	report func(Progress)

	mu       sync.Mutex
	progress Progress
}

func newExperiment(tables []*table.Table, run train.Run, report func(Progress)) (*experiment, error) {
	if len(tables) == 0 {
		return nil, errors.New("there are no tables")
	}
	if run.Runner == nil {
		run.Runner = fit.NewPool(run.Jobs)
	}
	return &experiment{names: datasetNames(tables), run: run, report: report, progress: Progress{Datasets: len(tables)}}, nil
}

// datasetNames drops folders and extensions, unless two datasets would then share a name.
func datasetNames(tables []*table.Table) []string {
	short, uses := make([]string, len(tables)), map[string]int{}
	for i, t := range tables {
		name := strings.TrimSuffix(filepath.Base(t.Name), ".gz")
		short[i] = strings.TrimSuffix(name, filepath.Ext(name))
		uses[short[i]]++
	}
	for i, name := range short {
		if uses[name] > 1 || name == "" {
			short[i] = tables[i].Name
		}
	}
	return short
}

func (e *experiment) update(change func(*Progress)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change(&e.progress)
	if e.report != nil {
		e.report(e.progress)
	}
}

func (e *experiment) doing(format string, arguments ...any) {
	e.update(func(p *Progress) { p.Doing = fmt.Sprintf(format, arguments...) })
}

// Run implements fit.Runner.
func (e *experiment) Run(ctx context.Context, data *fit.Dataset, specs []fit.Spec, done func(int, fit.Result)) error {
	return e.run.Runner.Run(ctx, data, specs, func(index int, result fit.Result) {
		e.update(func(p *Progress) { p.Fits++ })
		done(index, result)
	})
}

// each works through the datasets until all are done, the deadline comes or the
// run is interrupted. work says whether it kept anything, even when it fails.
func (e *experiment) each(ctx context.Context, work func(ctx context.Context, dataset int) (kept bool, err error)) (Ending, error) {
	ctx, release := e.run.Phase(ctx, 1, 0)
	defer release()
	for dataset, name := range e.names {
		e.update(func(p *Progress) { p.Dataset, p.Number, p.Doing, p.Finished = name, dataset+1, "", false })
		kept, err := work(ctx, dataset)
		if err == nil {
			e.update(func(p *Progress) { p.Finished = true })
			continue
		}
		cut, ok := errors.AsType[train.CutShort](context.Cause(ctx))
		if !ok {
			return Ending{}, err
		}
		if dataset == 0 && !kept {
			return Ending{}, fmt.Errorf("%w before there was any result", cut)
		}
		return Ending{Stopped: string(cut), Unfinished: e.names[dataset:]}, nil
	}
	return Ending{Complete: true}, nil
}

// groups names the Newman–Keuls groups. There are none without two results each.
func groups(names []string, losses [][]float64, alpha float64) [][]string {
	named := [][]string{}
	grouping, err := stats.NewmanKeuls(losses, alpha)
	if err != nil {
		return named
	}
	for _, group := range grouping.Groups {
		var members []string
		for _, member := range group {
			members = append(members, names[member])
		}
		named = append(named, members)
	}
	return named
}

func refuse(format string, arguments ...any) error {
	return &train.OptionError{Err: fmt.Errorf(format, arguments...)}
}

func refuseRepeats(option string, names []string) error {
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return refuse("%s lists %q twice", option, name)
		}
	}
	return nil
}
