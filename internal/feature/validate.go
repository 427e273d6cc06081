package feature

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mostnet/mostnet/internal/words"
)

// MaxInputs is the most network inputs that all columns together may make.
const MaxInputs = 50_000

// Validate checks a transform that was read from a file. A valid one gives
// finite inputs for any cells.
func (t Transform) Validate() error {
	dates, snapshots := map[string]bool{}, map[string]bool{}
	for _, f := range t {
		if f.Number != nil {
			dates[f.Column], snapshots[f.Number.Before] = f.Role == Date && f.Number.Before == "", true
		}
	}
	seen := make(map[string]bool, len(t))
	for _, f := range t {
		if seen[f.Column] {
			return fmt.Errorf("column %s is described twice", words.Quote(f.Column))
		}
		seen[f.Column] = true
		err := f.validate()
		switch {
		case err != nil:
		case f.Width() == 0 && f.Role != Exposure && (f.Column == "" || !snapshots[f.Column]):
			err = errors.New("it makes no inputs")
		case f.Number != nil && f.Number.Before != "" && (f.Role != Date || !dates[f.Number.Before]):
			err = fmt.Errorf("it cannot be counted in days before %s", words.Quote(f.Number.Before))
		}
		if err != nil {
			return fmt.Errorf("column %s: %w", words.Quote(f.Column), err)
		}
	}
	if width := t.Width(); width > MaxInputs {
		return fmt.Errorf("there are %d network inputs, and the limit is %d", width, MaxInputs)
	}
	return nil
}

func (f Feature) validate() error {
	switch {
	case f.Role == Categorical && f.Category != nil && f.Number == nil && f.Words == nil:
		return f.Category.validate()
	case (f.Role == Numeric || f.Role == Date || f.Role == Exposure && f.Number != nil && f.Width() == 0) && f.Number != nil && f.Category == nil && f.Words == nil:
		return f.Number.validate()
	case f.Role == Text && f.Words != nil && f.Number == nil && f.Category == nil:
		return f.Words.validate()
	}
	return fmt.Errorf("its encoding does not suit the role %s", words.Quote(string(f.Role)))
}

func (n *Number) validate() error {
	switch scale := n.scale(); {
	case slices.ContainsFunc([]float64{n.Min, n.Max, n.Low, n.High, n.Center, n.Scale, n.Bend, n.Log}, absent):
		return errors.New("its scaling is not finite")
	case n.Min > n.Max || n.Low > n.High:
		return errors.New("its range runs backwards")
	case slices.ContainsFunc(n.Periods, func(period float64) bool { return absent(period) || period < 2*math.Pi }):
		return errors.New("it has a cycle that is too short")
	case !slices.Contains([]string{"", ".", ","}, n.Decimal) || !slices.Contains([]Zones{"", NoZones, OffsetsGiven}, n.Zones):
		return errors.New("it names an unknown decimal mark or kind of time zone")
	case n.Curve != nil:
		return n.Curve.Validate()
	case n.Scale <= 0 || n.Bend < 0:
		return errors.New("its scale must be positive, and its bend not negative")
	case n.Log != 0 && !n.hasSoundLogarithm():
		return errors.New("its logarithm is out of bounds")
	case n.Log == 0 && (absent(float64(scale.Apply(n.Low))) || absent(float64(scale.Apply(n.High)))):
		return errors.New("its scaling overflows")
	}
	return nil
}

// hasSoundLogarithm holds the ratio to what a float32 can take, as the C export needs.
func (n *Number) hasSoundLogarithm() bool {
	const widest = 1e30
	return n.Log > 0 && n.Bend == 0 && n.Low >= 0 && n.Center >= 0 && n.Scale >= 1/widest &&
		n.ratio(n.Low) >= 1/widest && n.ratio(n.High) <= widest
}

func (c *Category) validate() error {
	if c.Signed && len(c.Levels) != 2 {
		return fmt.Errorf("a signed input needs 2 levels, not %d", len(c.Levels))
	}
	if c.Center < -1 || c.Center > 1 {
		return fmt.Errorf("the center of two levels lies between -1 and 1, not at %g", c.Center)
	}
	if c.Vectors != nil {
		if err := c.Vectors.validate(len(c.Levels)); err != nil {
			return err
		}
	}
	return checkDifferent(slices.Concat(c.Levels, c.Pooled), c.ExactCase)
}

func checkDifferent(levels []string, exactCase bool) error {
	seen := make(map[string]bool, len(levels))
	for _, level := range levels {
		if !exactCase {
			level = strings.ToLower(level)
		}
		if seen[level] {
			return fmt.Errorf("%s is listed twice", words.Quote(level))
		}
		seen[level] = true
	}
	return nil
}
