package predict

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/metrics"
	"github.com/mostnet/mostnet/table"
)

// gateLevel is the significance level of each side of a Contest.
const gateLevel = 0.05

// An Evaluation is a model's scores on labelled rows.
type Evaluation struct {
	Rows     int              `json:"rows"`
	Scores   []metrics.Scores `json:"scores"` // per target
	Against  *Contest         `json:"against,omitempty"`
	Warnings []string         `json:"warnings"`
}

// A Contest compares a model with a rival on the same rows.
type Contest struct {
	Scores  []metrics.Scores `json:"scores"` // the rival's
	Test    string           `json:"test"`
	PWorse  float64          `json:"p_worse"` // small when the model is worse than the rival
	PBetter float64          `json:"p_better"`
	Worse   bool             `json:"worse"`
	Better  bool             `json:"better"`
}

// Evaluate scores the model on t's labelled rows and, unless rival is nil, tests one against the other.
func (e *Engine) Evaluate(t *table.Table, rival *Engine) (*Evaluation, error) {
	result := &Evaluation{Warnings: []string{}}
	hash := t.Hash()
	if hash == e.Summary.TableHash {
		result.Warnings = append(result.Warnings,
			"The model was trained on this very table, so these scores flatter it; its own estimate is the honest one.")
	}
	rows, err := e.labelledRows(t)
	if err != nil {
		return nil, err
	}
	if skipped := t.Rows() - len(rows); skipped > 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("%d of the %d rows have no target or no weight, and were not scored.", skipped, t.Rows()))
		t = t.Select(rows)
	}
	outcomes, warnings, err := e.outcomes(t)
	if err != nil {
		return nil, err
	}
	result.Rows, result.Warnings = len(rows), append(result.Warnings, warnings...)
	for _, outcome := range outcomes {
		result.Scores = append(result.Scores, metrics.Score(outcome))
	}
	if rival == nil {
		return result, nil
	}
	if hash == rival.Summary.TableHash {
		result.Warnings = append(result.Warnings, "The other model was trained on this very table, so its scores flatter it.")
	}
	result.Against, err = e.pairedTest(t, hash, outcomes, rival)
	return result, err
}

// labelledRows lists the rows that have every target, and a weight if there is a column of them.
func (e *Engine) labelledRows(t *table.Table) ([]int32, error) {
	unlabelled := make([]bool, t.Rows())
	for _, target := range e.Targets {
		truth, err := feature.Truth(&target, t)
		if err != nil {
			return nil, err
		}
		for row, value := range truth {
			unlabelled[row] = unlabelled[row] || math.IsNaN(value)
		}
	}
	weights, err := e.weights(t)
	if err != nil {
		return nil, err
	}
	var rows []int32
	for row, skip := range unlabelled {
		if !skip && (weights == nil || weights[row] > 0) {
			rows = append(rows, int32(row))
		}
	}
	if rows == nil {
		return nil, fmt.Errorf("%s: no row has a value for %q to score against", t.Name, e.Targets[0].Name)
	}
	return rows, nil
}

// columnAs is t's column that had the given role in training; nil if there was none, or t lacks it.
func (e *Engine) columnAs(t *table.Table, role feature.Role) *table.Column {
	i := slices.IndexFunc(e.Summary.Columns, func(c feature.Column) bool { return c.Role == role })
	if i < 0 {
		return nil
	}
	column, _ := t.Column(e.Summary.Columns[i].Name)
	return column
}

func (e *Engine) weights(t *table.Table) ([]float64, error) {
	if column := e.columnAs(t, feature.Weight); column != nil {
		return column.Numbers()
	}
	return nil, nil
}

// outcomes sets the model's answers beside the truth, on rows that are all labelled.
func (e *Engine) outcomes(t *table.Table) ([]*metrics.Outcome, []string, error) {
	outcomes, remarks, err := e.decide(t, e.Targets, true, nil)
	if err != nil {
		return nil, nil, err
	}
	tally := feature.NewTally(e.Transform)
	tally.Add(t, remarks)
	weights, err := e.weights(t)
	if err != nil {
		return nil, nil, err
	}
	warnings, groups := tally.Warnings(), e.groups(t)
	for i, outcome := range outcomes {
		if outcome.Truth, err = feature.Truth(&e.Targets[i], t); err != nil {
			return nil, nil, err
		}
		outcome.Weights, outcome.Clusters = weights, groups
		if row := slices.Index(outcome.Truth, float64(len(outcome.Classes))); row >= 0 && len(outcome.Classes) > 0 {
			warnings = append(warnings, fmt.Sprintf("Column %q holds a class that the model never saw, first on line %d; such rows count as wrong.",
				outcome.Target, t.Line(row)))
		}
	}
	return outcomes, warnings, nil
}

// groups numbers the rows by the column that grouped the folds, a blank being a group of its own.
func (e *Engine) groups(t *table.Table) []int32 {
	column := e.columnAs(t, feature.Group)
	if column == nil {
		return nil
	}
	codes, levels := column.Labels()
	for row, code := range codes {
		if code < 0 {
			codes[row] = int32(len(levels) + row)
		}
	}
	// A handful of groups could show no difference however large, so then the rows stand for themselves.
	const fewestGroups = 5
	if (&metrics.Outcome{Clusters: codes}).Mean(make([]float64, len(codes))).Count < fewestGroups {
		return nil
	}
	return codes
}

// pairedTest is a paired t test on each row's squared error. For classes that is the
// Brier score, which sees a difference even where a rare class is never the answer.
func (e *Engine) pairedTest(t *table.Table, hash string, outcomes []*metrics.Outcome, rival *Engine) (*Contest, error) {
	theirs, _, err := rival.outcomes(t)
	if err != nil {
		return nil, fmt.Errorf("the other model: %w", err)
	}
	contest := &Contest{Test: "paired t test on each row's squared error"}
	if hash == e.Summary.TableHash || hash == rival.Summary.TableHash {
		contest.Test += ", raised to its out-of-fold level for a model trained on these rows"
	}
	excess := make([]float64, t.Rows())
	for i, ours := range outcomes {
		same := slices.IndexFunc(theirs, func(o *metrics.Outcome) bool {
			return strings.EqualFold(o.Target, ours.Target) && (len(o.Classes) == 0) == (len(ours.Classes) == 0)
		})
		if same < 0 {
			return nil, fmt.Errorf("the models cannot be compared: the other one does not predict %q as the same kind of target", ours.Target)
		}
		theirs[same].Weights, theirs[same].Clusters = ours.Weights, ours.Clusters
		contest.Scores = append(contest.Scores, metrics.Score(theirs[same]))
		floats.Add(excess, e.outOfFoldErrors(ours, i, hash, e.Targets[i].Scale))
		floats.Sub(excess, rival.outOfFoldErrors(theirs[same], same, hash, e.Targets[i].Scale))
	}
	mean := outcomes[0].Mean(excess)
	contest.PWorse = mean.PAboveZero()
	mean.Value = -mean.Value
	contest.PBetter = mean.PAboveZero()
	contest.Worse, contest.Better = contest.PWorse <= gateLevel, contest.PBetter <= gateLevel
	return contest, nil
}

// outOfFoldErrors gives each row's squared error on a target. On the model's own
// training table they are raised to the level of its estimate, or else a model
// that had learnt the rows by heart would pass any test.
func (e *Engine) outOfFoldErrors(o *metrics.Outcome, target int, hash string, scale float64) []float64 {
	errors := o.SquaredErrors(scale)
	if hash == e.Summary.TableHash {
		floats.AddConst(max(0, e.Summary.Estimate[target].SquaredError(scale)-o.Mean(errors).Value), errors)
	}
	return errors
}
