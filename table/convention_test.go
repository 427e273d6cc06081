package table

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// readBy reads a file's first column by a convention.
func readBy(text string, o Options, earlier Convention, asDates bool) ([]float64, error) {
	rows, err := readString(text, o)
	if err != nil {
		return nil, err
	}
	if asDates {
		return rows.Columns[0].DatesAs(earlier)
	}
	return rows.Columns[0].NumbersAs(earlier)
}

func TestAConventionSettlesOrRefuses(t *testing.T) {
	point, comma := Convention{Decimal: '.'}, Convention{Decimal: ','}
	const january2, february1 = "[1.7041536e+09]", "[1.7067456e+09]"
	for _, c := range []struct {
		text    string
		options Options
		earlier Convention
		want    string
	}{
		{"a\tb\n1.450\t5,5\n", Options{}, point, "[1.45]"},
		{"a\tb\n1.450\t5.5\n", Options{}, comma, "[1450]"},
		{"a;b\n1.450;5\n", Options{}, point, "decimal mark"},
		{"a,b\n1.450,5\n", Options{}, comma, "decimal mark"},
		{"a;b\n1.450;5\n", Options{}, Convention{Decimal: '.', AnySeparator: true}, "[1.45]"},
		{"a;b\n1.450;5\n0.5;5\n", Options{Decimal: ','}, point, "[1450 0.5]"},
		{"a\tb\n1.450\t5\n0.5\t5\n", Options{}, comma, "decimal mark"},
		{`[{"a": 1.450}, {"a": "1.450"}]`, Options{}, comma, "[1.45 1450]"},
		{"a;b\n1.450;5\n", Options{}, Convention{Min: 1000, Max: 3000}, "[1450]"},
		{"a;b\n1.450;5\n", Options{}, Convention{Max: 3000}, "decimal mark"},
		{"a,b\n2 kg,x\n500 g,x\n7,x\n", Options{}, Convention{Unit: "g"}, "[2000 500 7]"},
		{"a,b\n90 HP,x\n", Options{}, Convention{Unit: "hp"}, "[90]"},
		{"a,b\n90 ps,x\n", Options{}, Convention{Unit: "hp"}, `cannot be converted to "hp"`},
		{"a,b\n12o,x\n", Options{}, point, "is not a number"},
		{"a,b\n12o,x\n523.4K,x\n", Options{}, Convention{Lenient: true}, "[NaN 523400]"},
		{"a,b\n2 kg,x\n500 g,x\n", Options{}, point, `is not in "kg"`},
		{"a,b\n12:30,x\n", Options{}, Convention{Unit: "[h:]m:ss"}, "[750]"},
		{"a,b\n59:30,x\n1:02:10,x\n", Options{}, Convention{Unit: Clock}, "[214200 3730]"},
		{"day,b\n01/02/2024,12/25/2024\n", Options{}, Convention{DateOrder: DayFirst}, february1},
		{"day,b\n01/02/2024,x\n", Options{DateOrder: MonthFirst}, Convention{DateOrder: DayFirst}, january2},
		{"day,b\n01/02/2024,x\n12/25/2024,x\n", Options{}, Convention{DateOrder: DayFirst}, "day or the month"},
		{"day,b\n01/02/2024,x\n25/12/2024,x\n", Options{}, Convention{}, "day or the month"},
		{"day,b\n2024-02-01T00:00Z,x\n", Options{}, Convention{NoZone: true}, february1},
		{"day,b\n2024-02-01T01:00+01:00,x\n", Options{}, Convention{}, february1},
		{"day,b\n2024-02-01T01:00+01:00,x\n", Options{}, Convention{NoZone: true}, "has a time zone"},
	} {
		values, err := readBy(c.text, c.options, c.earlier, strings.HasPrefix(c.text, "day"))
		if got := fmt.Sprint(values, err); !strings.Contains(got, c.want) {
			t.Errorf("%q by %+v: got %s, want %s", c.text, c.earlier, got, c.want)
		}
	}
}

func TestNoRowChangesAnothersValue(t *testing.T) {
	cells := rapid.SampledFrom(strings.Split("1.450|1,450|0.5|5,5|1.234,5|12|16%|3 kg|250 g|4 hp|1.5K|59:30|1:02:10|NA|x|"+
		"01/02/2024|13/02/2024|02/13/2024|01.02.2024|2024-01-31 10:00+02:00|20240131", "|"))
	rapid.Check(t, func(t *rapid.T) {
		earlier := Convention{
			Decimal: rapid.SampledFrom([]rune{0, '.', ','}).Draw(t, "mark"), Unit: rapid.SampledFrom([]string{"", "kg", "%", Clock}).Draw(t, "unit"),
			DateOrder: DateOrder(rapid.IntRange(0, 2).Draw(t, "order")), Fractions: rapid.Bool().Draw(t, "fractions"), Lenient: true,
		}
		o, asDates := Options{Separator: rapid.SampledFrom([]rune{',', ';', '\t'}).Draw(t, "separator")}, rapid.Bool().Draw(t, "dates")
		line := func() string {
			return fmt.Sprintf("%q%c%q\n", cells.Draw(t, "cell"), o.Separator, cells.Draw(t, "beside"))
		}
		first := fmt.Sprintf("a%cb\n0%[1]c0\n", o.Separator) + line()
		alone, refusal := readBy(first, o, earlier, asDates)
		together, err := readBy(first+line()+line(), o, earlier, asDates)
		if err == nil && (refusal != nil || fmt.Sprint(alone) != fmt.Sprint(together[:len(alone)])) {
			t.Fatalf("%v (%v) alone, and %v with other rows", alone, refusal, together)
		}
	})
}

func TestAColumnBearsOutItsUnit(t *testing.T) {
	for format, want := range map[string]string{
		"%d hp":                     "number hp 11",
		"%dhp":                      "number hp 11",
		"%d sq. ft":                 "number sq. ft 11",
		"%d l/100km":                "number l/100km 11",
		"%d m2":                     "number m2 11",
		"%d bed|%d beds":            "number bed 11",
		"%d kg|%d000 g":             "number kg 11",
		"%d MB|%d GB":               "number MB 11000",
		"%d|%d.4K":                  "number  11400",
		"$%dM|$%d.5 bn":             "number $ 1.15e+10",
		"%d lakh|%d Cr":             "number  1.1e+08",
		"%d K":                      "number K 11",
		"%d:30|1:%d:10":             "number [h:]m:ss 4270",
		"%dh|%dh 5m|%[1]dh 50m|%dm": "number min 665",
		`5'%d"|%d'`:                 `number " 132`,
		"%dA|%dB|%dC":               "text",
		"%dA|%dB":                   "text",
		"%d-year":                   "text",
		"%dfa85":                    "text",
		"%d High Street NW":         "text",
		"%d kg|%d km":               "text",
	} {
		formats, cells := strings.Split(format, "|"), []string{}
		for i := range 30 {
			cells = append(cells, fmt.Sprintf(formats[i%len(formats)], 10+i))
		}
		column := Texts("", cells)
		got := column.Profile().Kind.String()
		if values, err := column.Numbers(); err == nil {
			got += fmt.Sprint(" ", column.Profile().Unit, " ", values[1])
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", format, got, want)
		}
	}
	if kind := Texts("", strings.Fields("3G 4G 5G 4G 3G 4G 5G 4G")).Profile().Kind; kind != Text {
		t.Errorf("3G, 4G and 5G are read as %s", kind)
	}
}

func TestNamesThatStartWithANumberAreAHeader(t *testing.T) {
	if got := mustRead(t, "Sales by year\n2023 sales,2024 sales,3D\n1,2,3\n4,5,6\n").Names(); got[1] != "2024 sales" {
		t.Errorf("the columns are %q", got)
	}
}
