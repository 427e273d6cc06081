package report

import (
	"io"

	"github.com/mostnet/mostnet/internal/model"
)

// Model writes the page that says what m is, how good it is and why it won. It
// refuses a model that is not valid.
func Model(w io.Writer, m *model.Model) error {
	if err := m.Validate(); err != nil {
		return err
	}
	p := &page{Kind: "model report", Title: "Predicting " + targetNames(m), Warnings: m.Summary.Warnings, Verdict: verdict(m), Tiles: tiles(m)}
	for t := range m.Targets {
		p.addAccuracy(m, t)
	}
	p.addInfluence(m)
	p.addColumns(m)
	p.addSearch(m)
	p.add("How it was made", "", methodFigure(&m.Summary))
	return p.write(w)
}
