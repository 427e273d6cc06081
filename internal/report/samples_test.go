package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/internal/mirror"
	"github.com/mostnet/mostnet/internal/model"
	"github.com/mostnet/mostnet/internal/study"
	tables "github.com/mostnet/mostnet/table"
)

var hostileNames = []string{
	`</script><script>alert(1)</script>`, `<img src=x onerror=alert(1)>`, `*/ }</style>`, `"; x`, `{{.Title}} &amp;`,
	"line\nbreak", "\x1b[31mred", "\u202egnp.exe", strings.Repeat("W", 120), strings.Repeat("温度", 30),
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A maker makes up columns.
type maker struct {
	*rand.Rand
	rows    int
	columns []*tables.Column
}

func (m *maker) numbers(name string, cell func(row int) float64) []float64 {
	values := make([]float64, m.rows)
	for row := range values {
		values[row] = cell(row)
	}
	m.columns = append(m.columns, tables.Numbers(name, values))
	return values
}

func (m *maker) normal(name string, center, scale float64) []float64 {
	return m.numbers(name, func(int) float64 { return center + scale*m.NormFloat64() })
}

func (m *maker) labels(name string, cell func(row int) string) []string {
	values := make([]string, m.rows)
	for row := range values {
		values[row] = cell(row)
	}
	m.columns = append(m.columns, tables.Texts(name, values))
	return values
}

func (m *maker) oneOf(name string, levels ...string) []string {
	return m.labels(name, func(int) string { return levels[m.IntN(len(levels))] })
}

// band numbers count stretches of a normal value, about equally full.
func (m *maker) band(value float64, count int) int {
	return int(float64(count) / (1 + math.Exp(-1.7*(value+0.3*m.NormFloat64()))))
}

func fixed(hidden []int, targets ...string) mostnet.Options {
	return mostnet.Options{Targets: targets, Effort: "quick", Method: mostnet.Method{Hidden: append([]int{}, hidden...), Resampling: "3-fold"}}
}

// samples make a table each, and say how to train on it.
var samples = map[string]func(m *maker) mostnet.Options{
	"classes": func(m *maker) mostnet.Options {
		x, y := m.normal("x", 0, 1), m.normal("y", 0, 1)
		m.oneOf("site", "north", "south", "west")
		m.labels("ring", func(row int) string {
			return []string{"inner", "middle", "outer"}[min(int(1.3*math.Hypot(x[row], y[row])), 2)]
		})
		return mostnet.Options{Targets: []string{"ring"}, Effort: "quick"}
	},
	"linear": func(m *maker) mostnet.Options {
		mass, _, shift := m.normal("mass", 1200, 300), m.normal("wind", 5, 2), m.oneOf("shift", "day", "night")
		m.numbers("fuel", func(row int) float64 {
			return 40 + 0.025*mass[row] + map[string]float64{"night": 3}[shift[row]] + 0.5*m.NormFloat64()
		})
		return fixed(nil, "fuel")
	},
	"extreme scales": func(m *maker) mostnet.Options {
		frequency, charge := m.normal("frequency", 9.2e9, 40), m.normal("charge", 1e-12, 1e-13)
		m.numbers("offset", func(row int) float64 { return -4e8 + (frequency[row]-9.2e9)/10 + charge[row]*1e13 + m.NormFloat64() })
		return fixed(nil, "offset")
	},
	"many classes and columns": func(m *maker) mostnet.Options {
		x := m.normal("x", 0, 1)
		for i := range 60 {
			m.normal(fmt.Sprint("pixel_", i), 0, 1)
		}
		m.labels("letter", func(row int) string { return string(rune('A' + m.band(x[row], 26))) })
		return fixed([]int{20, 16}, "letter")
	},
	"dates": func(m *maker) mostnet.Options {
		times := make([]time.Time, m.rows)
		for row := range times {
			times[row] = time.Date(2024, 3, 1, 5*row, 0, 0, 0, time.UTC)
		}
		m.columns = append(m.columns, tables.Times("time", times))
		x := m.normal("x", 0, 1)
		m.numbers("demand", func(row int) float64 {
			return x[row] + float64(row)/50 + math.Sin(2*math.Pi*float64(times[row].Hour())/24)
		})
		return fixed(nil, "demand")
	},
	"hostile": func(m *maker) mostnet.Options {
		x := m.normal(hostileNames[0], 0, 1)
		m.oneOf(hostileNames[1], hostileNames...)
		for _, name := range hostileNames[2:6] {
			m.normal(name, 0, 1)
		}
		m.labels(hostileNames[6], func(row int) string { return hostileNames[m.band(x[row], len(hostileNames))] })
		m.labels(hostileNames[7], func(row int) string { return hostileNames[8+m.band(x[row], 2)] })
		m.labels(hostileNames[8], func(row int) string { return hostileNames[4+m.band(x[row], 6)] })
		m.numbers(hostileNames[9], func(row int) float64 { return x[row] + m.NormFloat64() })
		return fixed(nil, hostileNames[6:]...)
	},
	learnedSample: learnedTable,
	"no signal": func(m *maker) mostnet.Options {
		m.normal("x", 0, 1)
		m.labels("fault", func(row int) string { return map[bool]string{true: "yes", false: "no"}[row%10 == 0] })
		return fixed(nil, "fault")
	},
	"criterion": func(m *maker) mostnet.Options {
		x := m.normal("x", 0, 1)
		m.numbers("y", func(row int) float64 { return x[row]*x[row] + 0.2*m.NormFloat64() })
		return mostnet.Options{Targets: []string{"y"}, Effort: "quick", Method: mostnet.Method{Criterion: "bic"}, Goal: mostnet.Goal{MaxParameters: 30}}
	},
}

func sampleTable(t testing.TB, name string) (*tables.Table, mostnet.Options) {
	t.Helper()
	data, options := drawSample(t, name, 1)
	if name == "hostile" {
		options.Holdout, _ = drawSample(t, name, 2)
	}
	return data, options
}

func drawSample(t testing.TB, name string, seed uint64) (*tables.Table, mostnet.Options) {
	t.Helper()
	m := &maker{Rand: rand.New(rand.NewPCG(seed, 2)), rows: 300}
	options := samples[name](m)
	data, err := tables.New(name, m.columns...)
	check(t, err)
	return data, options
}

var modelFiles = map[string][]byte{}

// trained gives a fresh copy of a sample's model.
func trained(t testing.TB, name string) *model.Model {
	t.Helper()
	if modelFiles[name] == nil {
		data, options := sampleTable(t, name)
		m, err := mostnet.Train(t.Context(), data, options)
		check(t, err)
		modelFiles[name] = m.Bytes()
	}
	m, err := model.Parse(modelFiles[name])
	check(t, err)
	return m
}

func render(t testing.TB, m *model.Model) string {
	t.Helper()
	var html strings.Builder
	check(t, Model(&html, m))
	return html.String()
}

// experimentTables are two small tables with one target.
func experimentTables(t testing.TB) ([]*tables.Table, mostnet.Options) {
	t.Helper()
	first, _ := sampleTable(t, "criterion")
	second, _ := sampleTable(t, "criterion")
	second.Name = hostileNames[1] + hostileNames[8]
	return []*tables.Table{first, second}, mostnet.Options{
		Targets: []string{"y"}, Effort: "quick", Goal: mostnet.Goal{MaxParameters: 13}, Method: mostnet.Method{Preset: "auto", Resampling: "3-fold"},
	}
}

var pages = map[string]string{}

// samplePages holds a page of every kind.
func samplePages(t testing.TB) map[string]string {
	t.Helper()
	if len(pages) > 0 {
		return pages
	}
	for name := range samples {
		pages[name] = render(t, trained(t, name))
	}
	addMonitoringPages(t, pages)
	data, options := experimentTables(t)
	var studyPage, comparison strings.Builder
	studied, err := mostnet.Study(t.Context(), data, mostnet.StudyOptions{Options: options, Sweep: true})
	check(t, err)
	check(t, Study(&studyPage, mirror.To[*study.Study](studied)))
	compared, err := mostnet.Compare(t.Context(), data, mostnet.CompareOptions{Options: options, Methods: []string{"fixed:0", "fixed:2", "fixed:4"}, Outer: "3-fold"})
	check(t, err)
	check(t, Comparison(&comparison, mirror.To[*study.Comparison](compared)))
	pages["study"], pages["comparison"] = studyPage.String(), comparison.String()
	return pages
}
