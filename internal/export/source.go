package export

import (
	"bytes"
	"embed"
	"fmt"
	"strconv"
	"strings"
	"text/template"
)

//go:embed templates
var templates embed.FS

// A syntax is how one language writes literals. Users' text reaches source code
// only through quote or, in a line comment, through the template's "show".
type syntax struct {
	quote       func(string) string
	floatSuffix string
}

// fill runs a template on a plan, or on a value that embeds one.
func fill[Plan any](file string, s syntax, p Plan) ([]byte, error) {
	float := func(x float32) string { return decimal(float64(x), 32) + s.floatSuffix }
	t, err := template.New(file).Funcs(template.FuncMap{
		"quote":   s.quote,
		"show":    quoteJavaScript, // safe in a line comment of any language
		"double":  func(x float64) string { return decimal(x, 64) },
		"float":   func(x float64) string { return float(float32(x)) },
		"quotes":  func(texts []string) []string { return each(texts, s.quote) },
		"floats":  func(values []float32) []string { return each(values, float) },
		"doubles": func(values []float64) []string { return each(values, func(x float64) string { return decimal(x, 64) }) },
		"join":    func(items []string) string { return strings.Join(items, ", ") },
		"wrap":    wrap,
		"upper":   strings.ToUpper,
	}).ParseFS(templates, "templates/"+file, "templates/weights.tmpl")
	if err != nil {
		return nil, err
	}
	var source bytes.Buffer
	err = t.Execute(&source, p)
	return source.Bytes(), err
}

func each[T any](values []T, spell func(T) string) []string {
	items := make([]string, len(values))
	for i, value := range values {
		items[i] = spell(value)
	}
	return items
}

// decimal writes a floating-point literal that reads back exactly.
func decimal(x float64, bits int) string {
	text := strconv.FormatFloat(x, 'g', -1, bits)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

// wrap writes items on indented lines, with a comma after each.
func wrap(indent int, items []string) string {
	const width = 100
	var text strings.Builder
	margin, used := strings.Repeat(" ", indent), 0
	for _, item := range items {
		separator := " "
		switch {
		case used == 0:
			separator, used = margin, indent
		case used+len(item)+2 > width:
			separator, used = "\n"+margin, indent
		}
		text.WriteString(separator + item + ",")
		used += len(item) + 2
	}
	return text.String()
}

// quoteJavaScript also escapes "<", so that the code can stand inside a script element.
func quoteJavaScript(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case r != '<' && strconv.IsPrint(r):
			quoted.WriteRune(r)
		case r <= 0xffff:
			fmt.Fprintf(&quoted, `\u%04x`, r)
		default:
			fmt.Fprintf(&quoted, `\u{%x}`, r)
		}
	}
	return `"` + quoted.String() + `"`
}

func renderJavaScript(p *plan) ([]byte, error) {
	return fill("js.tmpl", syntax{quote: quoteJavaScript}, p)
}

func renderPython(p *plan) ([]byte, error) {
	return fill("python.tmpl", syntax{quote: strconv.Quote}, p) // Python has all of Go's escapes
}
