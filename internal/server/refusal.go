package server

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"

	"github.com/mostnet/mostnet/internal/words"
	"github.com/mostnet/mostnet/table"
)

// A problem is the body of a refusal.
type problem struct {
	Error  string `json:"error"`
	Row    int    `json:"row,omitempty"` // the first is 1; in CSV, the line
	Column string `json:"column,omitempty"`
}

// A refusal is a request that gets no answer. Unlike its problem, its reason never quotes the request.
type refusal struct {
	status int
	reason string
	problem
}

func (r *refusal) Error() string { return r.problem.Error }

func refuse(status int, reason, message string) *refusal {
	return &refusal{status, reason, problem{Error: message}}
}

var (
	errTooManyRows = refuse(http.StatusRequestEntityTooLarge, "too_large", fmt.Sprintf("a request may hold at most %d rows, and %d cells of CSV", maxRows, maxCells))
	errBusy        = refuse(http.StatusServiceUnavailable, "busy", "the server is busy with other large requests")
)

func refusalFor(err error, isCSV bool) *refusal {
	if known, ok := errors.AsType[*refusal](err); ok {
		return known
	}
	if _, ok := errors.AsType[queryError](err); ok {
		return refuse(http.StatusBadRequest, "bad_query", words.RenameOptions(err.Error(), parameterFor))
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return refuse(http.StatusRequestEntityTooLarge, "too_large", fmt.Sprintf("a request may hold at most %d MiB", maxBody>>20))
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return refuse(http.StatusRequestTimeout, "too_slow", fmt.Sprintf("a request must arrive within %v", requestTimeout))
	}
	r := refuse(http.StatusBadRequest, "bad_body", forClients(err.Error(), isCSV))
	if cell, ok := errors.AsType[*table.CellError](err); ok {
		r.Row, r.Column = cell.Line, cell.Column
		if cell.Text != "" {
			r.reason = "bad_cell"
		}
	} else if absent, ok := errors.AsType[*table.NoColumnError](err); ok {
		r.reason, r.problem = "absent_column", problem{Error: "no row has the key " + words.Quote(absent.Name), Row: 1, Column: absent.Name}
		if isCSV {
			r.problem.Error = "the header has no column " + words.Quote(absent.Name)
		}
		if absent.Nearest != "" {
			r.problem.Error += "; the nearest is " + words.Quote(absent.Nearest)
		}
	} else if !isCSV && strings.Contains(r.problem.Error, "expected a JSON array") {
		r.problem.Error += "; or send CSV, with the header Content-Type: text/csv"
	}
	return r
}

func parameterFor(_, field string) string { return words.Separated(field, '-') }

// optionAdvice is the end of a message that tells a program which option to set.
var optionAdvice = regexp.MustCompile(`; [^;"]*table\.Options\.(\w+)[^"]*$`)

// forClients replaces advice on the library's options with what a client can do.
func forClients(message string, isCSV bool) string {
	advice := optionAdvice.FindStringSubmatch(message)
	if advice == nil {
		return message
	}
	remedies := map[string]string{"Decimal": "; send a JSON number", "DateOrder": "; write it like 2024-01-31"}
	if isCSV {
		remedies = map[string]string{
			"Decimal": "; add ?decimal=. or ?decimal=,", "DateOrder": "; add ?date-order=day-first or month-first",
			"Encoding": "; name its charset in the Content-Type header",
		}
	}
	return strings.TrimSuffix(message, advice[0]) + remedies[advice[1]]
}
