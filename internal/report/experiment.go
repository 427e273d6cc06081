package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mostnet/mostnet/internal/study"
	"github.com/mostnet/mostnet/internal/words"
)

// experimentWarnings says what was left unfinished, and gathers the datasets' own warnings.
func experimentWarnings(ending study.Ending, datasets []study.Table) []string {
	var warnings []string
	if !ending.Complete {
		warning := "The run stopped early because " + stopReason(ending.Stopped) + "."
		if len(ending.Unfinished) > 0 {
			warning += " Unfinished: " + strings.Join(ending.Unfinished, ", ") + "."
		}
		warnings = append(warnings, warning)
	}
	// Many datasets' warnings would bury the verdict, and each is repeated beside its results.
	const few = 3
	var warned, all []string
	for _, dataset := range datasets {
		for _, warning := range dataset.Warnings {
			all = append(all, dataset.Name+": "+warning)
		}
		if len(dataset.Warnings) > 0 {
			warned = append(warned, dataset.Name)
		}
	}
	if len(all) > few {
		all = []string{"There are warnings about " + listed(warned) + ", beside their results."}
	}
	return append(warnings, all...)
}

// addDataset appends a dataset's section, which ends with its warnings and notes.
func (p *page) addDataset(dataset study.Table, finding string, figures ...figure) {
	intro := fmt.Sprintf("%s, %s. %s", words.Counted(dataset.Rows, "row"), dataset.Task, finding)
	if !dataset.Complete {
		intro += " This dataset was not finished."
	}
	if remarks := slices.Concat(dataset.Warnings, dataset.Notes); len(remarks) > 0 {
		figures = append(figures, figure{Title: "Warnings and notes", Width: whole, List: remarks})
	}
	p.add(dataset.Name, intro, figures...)
}

// describeGroups puts Newman–Keuls groups into words.
func describeGroups(measure string, groups [][]string) string {
	switch len(groups) {
	case 0:
		return ""
	case 1:
		return "None differs clearly from another in " + measure + " (Newman–Keuls)."
	}
	var written []string
	for _, group := range groups {
		written = append(written, "("+strings.Join(group, ", ")+")")
	}
	return fmt.Sprintf("Groups with no clear difference in %s, best first (Newman–Keuls): %s.", measure, strings.Join(written, " "))
}

func datasetsTitle(datasets []study.Table) string {
	if len(datasets) == 1 {
		return datasets[0].Name
	}
	return words.Counted(len(datasets), "dataset")
}

const nothingFinished = "Nothing was finished, so there is no result."
