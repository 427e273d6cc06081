// Package report writes results as self-contained HTML pages, which need no
// network and no script.
package report

import (
	"bytes"
	_ "embed"
	"html/template"
	"io"
	"sync"

	"github.com/mostnet/mostnet/internal/words"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	styleSource string
)

// pageTemplate is parsed on first use, so that other commands start quickly.
var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"text":  words.Visible,
		"style": func() template.CSS { return template.CSS(styleSource) }, //nolint:gosec // our own file
	}).Parse(pageSource))
})

// A page is plain data. Only the template writes markup, so no name in a
// user's table can become any.
type page struct {
	Kind, Title string
	Warnings    []string
	Verdict     []string // the first is set large
	Tiles       []tile
	Sections    []section
}

// A tile is one headline figure.
type tile struct{ Label, Value, Detail string }

type section struct {
	Title, Intro string
	Figures      []figure
}

// A figure holds a chart, a table or a list.
type figure struct {
	Title, Caption string
	Width          width
	Chart          *chart
	Table          *table
	List           []string
}

// A width is the share of a wide screen that a figure takes. On a phone each takes it all.
type width string

const (
	half  width = ""
	third width = "third"
	whole width = "whole"
)

// add appends a section, unless it has nothing to show.
func (p *page) add(title, intro string, figures ...figure) {
	if len(figures) > 0 {
		p.Sections = append(p.Sections, section{title, intro, figures})
	}
}

func (p *page) write(w io.Writer) error {
	var html bytes.Buffer
	if err := pageTemplate().Execute(&html, p); err != nil {
		return err
	}
	_, err := html.WriteTo(w)
	return err
}
