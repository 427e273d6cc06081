package infer

import (
	"fmt"
	"slices"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/objective"
	"github.com/mostnet/mostnet/internal/words"
	"github.com/mostnet/mostnet/table"
)

// Options overrides the automatic choices. Columns are named as in the table,
// though letter case and padding need not match.
type Options struct {
	Targets []string
	Task    string // Classification or Regression for every target; "" decides for each

	Ignore      []string // not inputs
	Keep        []string // inputs, even if they look like identifiers or leaks
	Numeric     []string // kept, as numbers; unreadable cells count as missing
	Categorical []string // kept, as categories

	Weight      string // the column of row weights
	Group       string // rows that share this column's value share a fold
	OrderBy     string // validate on rows that are later in this column
	RandomSplit bool   // no grouping or ordering, whatever the rows look like

	Like *Like // an earlier model's choices, which the other options override

	// Literal encodes as the MOST papers do: one input for every value seen,
	// constants included, no inputs for missing cells, and copies not grouped.
	Literal bool
}

// Like is what an earlier analysis chose.
type Like struct {
	Columns     []feature.Column
	Targets     []objective.Target
	Scheme      string
	OrderColumn string
}

// A wish is what the options ask of one column.
type wish struct {
	role feature.Role // "" leaves the role to the rules
	keep bool         // never leave the column out
	task string       // for a target; "" leaves it to the rules
	flag string       // the flag that asked
}

func (w wish) reason() string { return "set by " + w.flag }

// Validate refuses options that no table could satisfy.
func (o *Options) Validate() error {
	switch {
	case o.Task != "" && o.Task != objective.Classification && o.Task != objective.Regression:
		return fmt.Errorf("--task is %s or %s, not %s", objective.Classification, objective.Regression, words.Quote(o.Task))
	case o.RandomSplit && (o.Group != "" || o.OrderBy != ""):
		return fmt.Errorf("--split %s cannot be combined with --group or --order-by", Random)
	}
	return nil
}

// applyOptions makes a variable for each column, holding what is asked of it.
func (a *analyser) applyOptions() error {
	o := &a.options
	if err := o.Validate(); err != nil {
		return err
	}
	for _, column := range a.table.Columns {
		a.variables = append(a.variables, &variable{Column: feature.Column{Name: column.Name}, cells: column})
	}
	for _, request := range []struct {
		names []string
		wish  wish
	}{
		{o.Targets, wish{role: feature.TargetRole, task: o.Task, flag: "--target"}},
		{listOf(o.Weight), wish{role: feature.Weight, flag: "--weight"}},
		{listOf(o.Group), wish{role: feature.Group, flag: "--group"}},
		{o.Ignore, wish{role: feature.Ignored, flag: "--ignore"}},
		{o.Numeric, wish{role: feature.Numeric, keep: true, flag: "--numeric"}},
		{o.Categorical, wish{role: feature.Categorical, keep: true, flag: "--categorical"}},
		{o.Keep, wish{keep: true, flag: "--keep"}},
	} {
		for _, name := range request.names {
			if err := a.ask(name, request.wish); err != nil {
				return err
			}
		}
	}
	if o.Like != nil {
		return a.applyLike(o.Like)
	}
	return nil
}

func listOf(name string) []string {
	if name == "" {
		return nil
	}
	return []string{name}
}

// find is the variable that a flag names.
func (a *analyser) find(name, flag string) (*variable, error) {
	column, err := a.table.Column(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return a.variableOf(column), nil
}

func (a *analyser) variableOf(column *table.Column) *variable {
	return a.variables[slices.Index(a.table.Columns, column)]
}

// ask records a wish, unless it contradicts an earlier one.
func (a *analyser) ask(name string, w wish) error {
	v, err := a.find(name, w.flag)
	if err != nil {
		return err
	}
	earlier := v.wish
	taskOf := map[feature.Role]string{feature.Numeric: objective.Regression, feature.Categorical: objective.Classification}
	switch {
	case earlier.flag == "":
		v.wish = w
		if w.role == feature.TargetRole {
			a.targets = append(a.targets, v)
		}
	case earlier.flag == w.flag, earlier.keep && w.role == "", earlier.role == feature.Group && w.role == feature.Ignored:
		// Nothing new is asked.
	case earlier.role == feature.TargetRole && w.keep && w.role == "":
		v.wish.keep = true // markers such as NA are classes, and wild values are real
	case earlier.role == feature.TargetRole && taskOf[w.role] != "" && (earlier.task == "" || earlier.task == taskOf[w.role]):
		v.wish.task, v.wish.flag = taskOf[w.role], w.flag
	default:
		return fmt.Errorf("column %s cannot be given to both %s and %s", words.Quote(v.Name), earlier.flag, w.flag)
	}
	return nil
}

// applyLike gives the columns that no other option names their earlier roles.
func (a *analyser) applyLike(like *Like) error {
	o := &a.options
	if err := a.applyEarlierTargets(like.Targets); err != nil {
		return err
	}
	foldsAsked := o.RandomSplit || o.Group != "" || o.OrderBy != ""
	if !foldsAsked && like.Scheme == Ordered {
		o.OrderBy = like.OrderColumn
	}
	for _, earlier := range like.Columns {
		role := earlier.Role
		if role == feature.TargetRole || role == feature.Weight && o.Weight != "" || role == feature.Group && foldsAsked {
			role = feature.Ignored
		}
		v, err := a.find(earlier.Name, "--like")
		switch {
		case err != nil && role != feature.Ignored:
			return err
		case err == nil && v.wish.flag == "":
			v.wish = wish{role: role, keep: role.MakesInputs(), flag: "--like"}
		}
	}
	for _, v := range a.variables {
		if v.wish.flag == "" {
			v.wish = wish{role: feature.Ignored, flag: "--like"}
			a.notef("%s is left out, as the earlier model did not have it; --keep uses it.", words.Quote(v.Name))
		}
	}
	return nil
}

// applyEarlierTargets repeats the earlier tasks, and the earlier targets unless others are named.
func (a *analyser) applyEarlierTargets(targets []objective.Target) error {
	named := len(a.targets) > 0
	for _, earlier := range targets {
		if !named {
			if err := a.ask(earlier.Name, wish{role: feature.TargetRole, task: a.options.Task, flag: "--like"}); err != nil {
				return err
			}
		}
		if v, err := a.find(earlier.Name, "--like"); err == nil && v.wish.role == feature.TargetRole && v.wish.task == "" {
			v.wish.task, v.wish.flag = earlier.Task(), "--like"
			v.wish.keep = v.wish.keep || slices.ContainsFunc(earlier.Classes, feature.IsMarker)
		}
	}
	return nil
}

// taskReason says which flag set a target's task.
func (a *analyser) taskReason(v *variable) string {
	flag := v.wish.flag
	if a.options.Task != "" {
		flag = "--task"
	}
	return v.wish.task + ", set by " + flag
}
