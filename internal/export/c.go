package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mostnet/mostnet/internal/feature"
)

const _ = uint16(feature.MaxInputs) // the C code numbers inputs in 16 bits

// A cPlan adds what C needs: each number's precision, and text as bytes.
type cPlan struct {
	*plan
	Cells           []cCell
	Floats, Doubles []cCell // the two arrays that the numeric entry point takes
	Scaled          []cCell // the floats that make a value input
	ScaledDoubles   bool
	Folds           []cFold
	Spaces          []string // padding outside ASCII
}

// A cCell is a column as an element of one of those arrays.
type cCell struct {
	*column
	Double bool
	Index  int
	Labels string // the field whose table of labels it uses; columns with the same labels share one
}

// A cFold maps a capital outside ASCII to its lower case.
type cFold struct{ Capital, Lower string }

func renderC(p *plan) ([]byte, error) {
	if err := refuseNUL(p); err != nil {
		return nil, err
	}
	p.nameFields(cField)
	c := &cPlan{plan: p, Folds: cFolds(p.Columns)}
	gains := p.gains()
	tables := map[string]string{}
	for _, column := range p.Columns {
		array := &c.Floats
		cell := cCell{column: column, Double: column.needsDouble(gains[column.At])}
		if cell.Double {
			array = &c.Doubles
		}
		if column.Category != nil {
			key := fmt.Sprintf("%#v", cell.Sorted())
			tables[key] = cmp.Or(tables[key], column.Field)
			cell.Labels = tables[key]
		}
		cell.Index = len(*array)
		*array, c.Cells = append(*array, cell), append(c.Cells, cell)
		if hasValue := cell.Number != nil && !cell.Number.NoValue; hasValue && cell.Double {
			c.ScaledDoubles = true
		} else if hasValue {
			c.Scaled = append(c.Scaled, cell)
		}
	}
	for _, r := range p.Padding() {
		if r >= utf8.RuneSelf {
			c.Spaces = append(c.Spaces, cCharacter(r))
		}
	}
	return fill("c.tmpl", syntax{quote: quoteC, floatSuffix: "f"}, c)
}

func refuseNUL(p *plan) error {
	check := func(column string, labels []string) error {
		if slices.ContainsFunc(labels, func(label string) bool { return strings.Contains(label, "\x00") }) {
			return fmt.Errorf("column %q has a label with a NUL character, which a C string cannot hold", column)
		}
		return nil
	}
	var err error
	for _, c := range p.Columns {
		if c.Category != nil {
			err = cmp.Or(err, check(c.Column, c.Category.Levels))
		}
	}
	for _, t := range p.Targets {
		err = cmp.Or(err, check(t.Name, t.Classes))
	}
	return err
}

// Sorted is the column's spellings in the order that the C code searches them.
func (c cCell) Sorted() []label {
	return slices.SortedFunc(slices.Values(c.LevelSpellings()), func(a, b label) int { return cmp.Compare(a.Text, b.Text) })
}

// Blank is the level of a missing cell.
func (c cCell) Blank() int { return slices.Index(c.Category.Levels, "") }

// Factor, Low and High restate the scaling as clamp((x-Origin)·Factor, Low, High),
// so that limiting never needs double.
func (c cCell) Factor() float64 { return 1 / c.Divisor() }

// LogFactor multiplies the logarithm of that, and is 0 for a column that takes none.
func (c cCell) LogFactor() float64 {
	if c.Number.Log == 0 {
		return 0
	}
	return 1 / c.Number.Scale
}

func (c cCell) Low() float64 { return c.standardise(c.Number.Low) }

func (c cCell) High() float64 { return c.standardise(c.Number.High) }

func (c cCell) standardise(x float64) float64 {
	return min(max((x-c.Origin())/c.Divisor(), -largestFloat), largestFloat)
}

// Steps is each period's angle per second, where 2⁶⁴ is a whole turn.
func (c cCell) Steps() []uint64 {
	var steps []uint64
	for _, period := range c.Number.Periods {
		steps = append(steps, uint64(0x1p64/period))
	}
	return steps
}

// cFolds lists the only capitals outside ASCII that could make a label match.
func cFolds(columns []*column) []cFold {
	capitalsOf, lowerOf := capitals(), map[rune]rune{}
	for _, c := range columns {
		if c.Category == nil || c.Category.ExactCase {
			continue
		}
		for _, s := range c.LevelSpellings() {
			for _, lower := range s.Text {
				for _, capital := range capitalsOf[lower] {
					lowerOf[capital] = lower
				}
			}
		}
	}
	var folds []cFold
	for _, capital := range slices.Sorted(maps.Keys(lowerOf)) {
		if capital >= utf8.RuneSelf {
			folds = append(folds, cFold{cCharacter(capital), cCharacter(lowerOf[capital])})
		}
	}
	return folds
}

// cCharacter is a character's UTF-8 bytes as one number. Such numbers sort as the texts do.
func cCharacter(r rune) string { return fmt.Sprintf("0x%X", string(r)) }

// quoteC writes only ASCII, so that no compiler's choice of encoding matters.
func quoteC(text string) string {
	const longestLiteral = 4095 // that C99 requires a compiler to take
	var quoted strings.Builder
	if len(text) > longestLiteral {
		for _, b := range []byte(text) {
			fmt.Fprintf(&quoted, `'\%03o',`, b)
		}
		return "(const char[]){" + quoted.String() + "0}"
	}
	for _, b := range []byte(text) {
		switch {
		case b == '"' || b == '\\' || b == '?': // two question marks may begin a trigraph
			quoted.Write([]byte{'\\', b})
		case b < ' ' || b > '~':
			fmt.Fprintf(&quoted, `\%03o`, b)
		default:
			quoted.WriteByte(b)
		}
	}
	return `"` + quoted.String() + `"`
}

// cReserved is the keywords of C and C++, and the lower-case macros that
// compilers and standard headers define.
const cReserved = ` alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t
	char8_t class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue
	decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if
	inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public
	register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct
	switch template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned
	using virtual void volatile wchar_t while xor xor_eq
	complex errno far i386 imaginary interface linux math_errhandling mips near noreturn small sparc stderr stdin
	stdout sun unix `

// cField spells "Flow rate" as flow_rate.
func cField(name, fallback string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return !isASCIIWord(r) })
	if len(words) == 0 || !isASCIILetter(rune(words[0][0])) {
		words = slices.Insert(words, 0, fallback)
	}
	field := strings.ToLower(strings.Join(words, "_"))
	for reserved := range strings.FieldsSeq(cReserved) {
		if field == reserved {
			return field + "_" + fallback
		}
	}
	return field
}
