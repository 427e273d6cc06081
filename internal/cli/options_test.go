package cli

import (
	"testing"

	"github.com/mostnet/mostnet"
)

func TestMessagesNameFlags(t *testing.T) {
	for message, want := range map[string]string{
		"Goal.MaxParameters must be positive":              "--max-parameters must be positive",
		"(Columns.Keep or Columns.OrderBy overrides)":      "(--keep or --order-by overrides)",
		"Use Columns.RandomSplit. Name Options.Targets.":   "Use --split random. Name --target.",
		"pass table.Options.Decimal , or this":             "pass --decimal , or this",
		"PredictOptions.Keys: none":                        "--key: none",
		`use Columns.Keep "a \" Goal.Tolerance" Run.Jobs`:  `use --keep "a \" Goal.Tolerance" --jobs`,
		"Run.Two.csv, in/Goal.Two and MyGoal.Two: no rows": "Run.Two.csv, in/Goal.Two and MyGoal.Two: no rows",
	} {
		if got := withFlags(message); got != want {
			t.Errorf("%s became %s, not %s", message, got, want)
		}
	}
}

func TestRewordingSparesNamesAndTheOriginal(t *testing.T) {
	const name = "Columns.Keep"
	original := &mostnet.Inspection{Columns: []mostnet.Column{{Name: name, Reason: name}}, Notes: []string{name}}
	got := reworded(original, withFlags)
	if c := got.Columns[0]; c.Name != name || c.Reason != "--keep" || got.Notes[0] != "--keep" {
		t.Errorf("got %+v", got)
	}
	if original.Columns[0].Reason != name || original.Notes[0] != name {
		t.Errorf("the original became %+v", original)
	}
}
