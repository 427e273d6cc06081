package bridge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/internal/words"
	"github.com/mostnet/mostnet/table"
)

// parameters are options under their Python names: Goal.MaxError is max_error.
type parameters map[string]json.RawMessage

// irregularParameters lists the fields that Python has other names for.
var irregularParameters = map[string]string{
	"Targets": "y", "Weight": "sample_weight", "Group": "groups", "Seed": "random_state", "Jobs": "n_jobs", "Deadline": "time_limit",
	"Probabilities": "predict_proba", "Interval": "coverage", "Explain": "reasons",
}

func parameterFor(field string) string {
	return cmp.Or(irregularParameters[field], words.Separated(field, '_'))
}

// estimators names the class that stands for each task.
var estimators = strings.NewReplacer("`task` classification", "MostnetClassifier", "`task` regression", "MostnetRegressor")

// closingLine ends a warning about a cell. A data frame has rows instead.
var closingLine = regexp.MustCompile(`on line (\d+)\.$`)

// withParameters rewords one message for a Python user.
func withParameters(message string) string {
	message = closingLine.ReplaceAllString(message, "in row $1.")
	return estimators.Replace(words.RenameOptions(message, func(_, field string) string {
		return "`" + parameterFor(field) + "`"
	}))
}

// fill sets the fields of options, which are pointers to structs, from the
// parameters of the same names. Every parameter must find a field.
func (p parameters) fill(options ...any) error {
	fields := map[string]reflect.Value{}
	for _, pointer := range options {
		gatherFields(reflect.ValueOf(pointer).Elem(), fields)
	}
	for _, name := range slices.Sorted(maps.Keys(p)) {
		field, ok := fields[name]
		if !ok {
			hint := ""
			if nearest := words.Nearest(name, slices.Sorted(maps.Keys(fields))); nearest != "" {
				hint = "; did you mean `" + nearest + "`?"
			}
			return &mostnet.OptionError{Err: fmt.Errorf("there is no parameter %q%s", name, hint)}
		}
		if wanted := set(field, p[name]); wanted != "" {
			return &mostnet.OptionError{Err: fmt.Errorf("`%s` must be %s, not %s", name, wanted, p[name])}
		}
	}
	return nil
}

func gatherFields(options reflect.Value, into map[string]reflect.Value) {
	for field, value := range options.Fields() {
		switch kind := value.Kind(); {
		case kind == reflect.Struct && field.Type != reflect.TypeFor[time.Time]():
			gatherFields(value, into)
		case kind != reflect.Func && kind != reflect.Chan && kind != reflect.Pointer:
			into[parameterFor(field.Name)] = value
		}
	}
}

// set stores a value, or says what was wanted in its place. The library takes
// zero to mean a default, so a zero that was given has to be refused here.
func set(field reflect.Value, value json.RawMessage) (wanted string) {
	switch target := field.Addr().Interface().(type) {
	case *time.Time:
		var seconds float64
		if json.Unmarshal(value, &seconds) != nil || seconds <= 0 {
			return "a number of seconds above 0"
		}
		const century = 100 * 365 * 24 * time.Hour
		*target = time.Now().Add(time.Duration(min(seconds*float64(time.Second), float64(century))))
		return ""
	case *rune:
		return choose(target, value, map[string]rune{`"."`: '.', `","`: ','})
	case *table.DateOrder:
		return choose(target, value, map[string]table.DateOrder{`"day-first"`: table.DayFirst, `"month-first"`: table.MonthFirst})
	}
	kind := field.Kind()
	if kind == reflect.Slice && value[0] != '[' { // one item stands for a list of it
		value = fmt.Appendf(nil, "[%s]", value)
	}
	mayBeZero := kind == reflect.Bool || kind == reflect.Uint64
	if json.Unmarshal(value, field.Addr().Interface()) == nil && (mayBeZero || !field.IsZero()) {
		return ""
	}
	return map[reflect.Kind]string{
		reflect.Bool: "True or False", reflect.Int: "a whole number above 0", reflect.Uint64: "a whole number of 0 or more",
		reflect.Float64: "a number above 0", reflect.String: "a string that is not empty", reflect.Slice: "a list of " + listed(field.Type()),
		reflect.Map: "a dict of numbers by column",
	}[kind]
}

func listed(list reflect.Type) string {
	switch list {
	case reflect.TypeFor[[]int]():
		return "whole numbers"
	case reflect.TypeFor[[]float64]():
		return "numbers"
	}
	return "strings"
}

func choose[T any](target *T, value json.RawMessage, choices map[string]T) (wanted string) {
	chosen, ok := choices[string(value)]
	if !ok {
		return strings.Join(slices.Sorted(maps.Keys(choices)), " or ")
	}
	*target = chosen
	return ""
}
