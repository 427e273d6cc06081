package table

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestCellSpellings(t *testing.T) {
	for want, spellings := range map[string][]string{
		"1234.5": {"1234.50", "+1234.5", "1,234.5", "1.234,5", "1 234,5", "1\u00a0234,50 €", "1'234.5", "$1,234.50", "USD 1234.5",
			"1234.5 kg", "1234.5%", "1.2345e3", "1,2345E+03", "１２３４.５", "R$ 1.234,50"},
		"-12.5":        {"-12.5", "(12.5)", "12.5-", "−12,5", "-$12.50", "$-12.50", "($12.50)", "$ (12.50)", "(12.5%)"},
		"0.5":          {".5", ",5", "5e-1", "$.50"},
		"1.234567e+06": {"12,34,567", "1.234.567", "1,234,567", "1234567."},
		"2024-01-31": {"2024-01-31", "2024/1/31", "2024.01.31", "31/01/2024", "1/31/24", "31.01.2024", "31-01-24", "31 Jan 2024", "31-JAN-24",
			"January 31, 2024", "Wed, 31 Jan 2024", "31st January 2024", "2024年1月31日", "2024-01-31T01:00:00+01:00", "1/31/2024 12:00 AM"},
		"47100":      {"13:05", "13:05:00", "1:05 PM", "1:05:00.0 p.m.", "0 days 13:05:00", "PT13H5M"},
		"-5400":      {"-01:30:00", "-1 days +22:30:00"},
		"129600":     {"36:00", "1 day, 12:00:00"},
		"249.5":      {"4:09.5", "00:04:09,5"},
		"2014-12-29": {"2015-W01", "2015W01", "2015-W01-1"},
		"2021-01-03": {"2020-W53-7"},
		"2015-10-01": {"2015Q4", "2015-Q4", "Q4 2015", "2015M10", "Oct-15", "2015-Oct", "01. Oktober 2015", "1er octobre 2015",
			"1 de octubre de 2015", "1 ott 2015", "Thu Oct  1 00:00:00 2015", "Thu Oct 01 02:00:00 +0200 2015", "01/Oct/2015:00:00:00 +0000"},
		"2015-03-02":            {"2. März 2015", "2 mrt. 2015", "2 de março de 2015"},
		"1969-09-01":            {"1-Sep-69", "Sept 1969", "1969-09", "09/1969"},
		"2024-01-31 13:05:09.5": {"2024-01-31T13:05:09.500Z", "2024-01-31 1:05:09.5 pm", "2024-01-31 18:35:09,5 +0530", "2024-01-31 13:05:09.5 +0000 UTC"},
	} {
		for _, text := range spellings {
			if got, err := values(Texts("x", []string{text})); err != nil || got[0] != want {
				t.Errorf("%q reads as %v, %v; want %s", text, got, err, want)
			}
		}
	}
	for want, texts := range map[Kind][]string{
		Empty: {"NA", "n/a", "?", "-", "NaN", "null", "#DIV/0!", "-inf", "1e999", `\N`},
		Text: {"<2.5", "1,2,3", "12,34.5", "1.2.10", "10-20", "3a", "0x1F", "1_000", "CAD-12", "T-18843", "--5", "(5", "$5%", "+", "true",
			"2024-02-30", "13/13/2024", "12:3", "10:00-11:00", "1:100", "13:00 pm", "PT", "2015Q5", "2016-W53", "4711Q1", "GEN-15", "SET-4711", "1 jui 2024",
			"2024-01-31 25:00", "2024-01-31 10:00 EST", "555-123-4567", "4711-01", "May", "1 2"},
	} {
		for _, text := range texts {
			if got := Texts("x", []string{text}).Profile().Kind; got != want {
				t.Errorf("%q is %v, want %v", text, got, want)
			}
		}
	}
}

// checkPlain holds parsePlain to strconv, and to giving its text back.
func checkPlain(t *testing.T, text string) (isPlain bool) {
	t.Helper()
	got, spelling := parsePlain(text)
	if !spelling.isNumber() {
		return false
	}
	want, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if again := string(spelling.appendNumber(nil, got)); err != nil || math.Float64bits(got) != math.Float64bits(want) || again != text {
		t.Fatalf("%q reads as %v and is spelt %q; strconv gives %v, %v", text, got, again, want, err)
	}
	return true
}

func TestPlainNumbersAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		value := random.NormFloat64() * math.Pow(10, float64(random.IntN(24)-12))
		for _, text := range []string{
			strconv.FormatFloat(value, 'g', -1, 64), strconv.FormatFloat(value, 'g', 17, 64),
			strconv.FormatFloat(value, 'E', random.IntN(20), 64), strconv.FormatFloat(value, 'f', random.IntN(20), 64),
		} {
			if !checkPlain(t, text) {
				t.Fatalf("%q was kept as text", text)
			}
		}
		digits := strconv.FormatUint(random.Uint64()>>random.IntN(20), 10)
		point := 1 + random.IntN(len(digits)-1)
		checkPlain(t, digits)
		checkPlain(t, digits[:point]+","+digits[point:])
	}
}

func TestDatesAgreeWithTimeFormat(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for layout, order := range map[string]DateOrder{
		time.RFC3339: Unknown, time.RFC1123Z: Unknown, "Jan 2, 2006 3:04:05 PM -07:00": Unknown,
		"02/01/2006 15:04:05 -0700": DayFirst, "1/2/06 15:04:05Z07:00": MonthFirst,
	} {
		for range 500 {
			at := time.Unix(random.Int64N(3e9), 0).In(time.FixedZone("", (random.IntN(48)-24)*1800))
			if got, err := Texts("d", []string{at.Format(layout)}).Dates(order); err != nil || got[0] != float64(at.Unix()) {
				t.Fatalf("%s reads as %v, %v; want %d", at.Format(layout), got, err, at.Unix())
			}
		}
	}
}

func FuzzCell(f *testing.F) {
	for _, seed := range []string{"0.12345678901234567", "-1,5", "1.5e-07", "1e-7", "($1,234.50)", "１２ kg", "Wed, 31 Jan 2024 1:05 PM +01:00", "01/02/24"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text = trim(text); text == "" {
			return
		}
		r := readText(text)
		if (r.kind == Number || r.kind == Date) && (math.IsNaN(r.value(firstWay)) || math.IsInf(r.value(firstWay), 0)) {
			t.Fatalf("%q is a %v with no value", text, r.kind)
		}
		if value, _ := parsePlain(text); checkPlain(t, text) && (r.kind != Number || r.first != value && r.second != value) {
			t.Fatalf("%q is %v when plain, but %+v as text", text, value, r)
		}
	})
}
