package server

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mostnet/mostnet/internal/predict"
	"github.com/mostnet/mostnet/internal/words"
	"github.com/mostnet/mostnet/table"
)

// A query is what a request asks for besides its rows.
type query struct {
	options predict.PredictOptions
	isCSV   bool
	csv     table.Options
}

// A queryError is a fault in a request's parameters.
type queryError struct{ error }

func (q *query) isPlain() bool {
	return q.options.Interval == 0 && q.options.Explain == 0 && !q.options.PositiveReasons && q.options.Keys == nil
}

// sendsCSV goes by the Content-Type. Any other type is taken for JSON, since curl -d calls its data a form.
func sendsCSV(r *http.Request) bool {
	contentType := strings.ToLower(r.Header.Get("Content-Type"))
	return strings.Contains(contentType, "csv") || strings.HasPrefix(contentType, "text/tab-separated-values")
}

func parseQuery(r *http.Request) (query, error) {
	var q query
	if sendsCSV(r) {
		_, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // a malformed type names no charset
		q.isCSV, q.csv.Encoding = true, parameters["charset"]
	}
	if r.URL.RawQuery == "" {
		return q, nil
	}
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return q, queryError{errors.New("the query is malformed; write it like ?interval=0.9&explain=2")}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if err := q.set(name, values[name]); err != nil {
			return q, queryError{err}
		}
	}
	return q, nil
}

func (q *query) set(name string, values []string) error {
	var wanted string // if the value is wrong
	switch value := values[0]; name {
	case "key":
		q.options.Keys = values
		return nil
	case "interval":
		q.options.Interval, _ = strconv.ParseFloat(value, 64)
		if !(q.options.Interval > 0 && q.options.Interval < 1) {
			wanted = "between 0 and 1, such as 0.9"
		}
	case "explain":
		q.options.Explain, _ = strconv.Atoi(value)
		if q.options.Explain < 1 {
			wanted = "a whole number from 1 up"
		}
	case "positive-reasons":
		q.options.PositiveReasons = value == "true"
		if value != "true" && value != "false" {
			wanted = "true or false"
		}
	case "decimal":
		q.csv.Decimal = map[string]rune{".": '.', ",": ','}[value]
		if q.csv.Decimal == 0 || !q.isCSV {
			wanted = "a point or a comma, with rows sent as text/csv"
		}
	case "date-order":
		q.csv.DateOrder = map[string]table.DateOrder{"day-first": table.DayFirst, "month-first": table.MonthFirst}[value]
		if q.csv.DateOrder == table.Unknown || !q.isCSV {
			wanted = "day-first or month-first, with rows sent as text/csv"
		}
	default:
		return fmt.Errorf("there is no parameter %s; there are interval, explain, positive-reasons, key, decimal and date-order", words.Quote(name))
	}
	switch {
	case len(values) > 1:
		return fmt.Errorf("%s is given more than once", name)
	case wanted != "":
		return fmt.Errorf("%s must be %s", name, wanted)
	}
	return nil
}

var errCompressed = errors.New("the request is compressed; send it as it is")

func (q *query) parse(body []byte) (rows *table.Table, err error) {
	switch {
	case bytes.HasPrefix(body, []byte("\x1f\x8b")): // gzip would get around the limit on size
		return nil, errCompressed
	case q.isCSV:
		rows, err = parseCSV(body, q.csv)
	default:
		rows, err = table.ParseJSON(requestName, body)
	}
	if err == nil && rows.Rows() > maxRows {
		return nil, errTooManyRows
	}
	return rows, err
}

func parseCSV(body []byte, options table.Options) (*table.Table, error) {
	reader, err := table.NewReader(bytes.NewReader(body), requestName, options)
	if err != nil {
		return nil, err
	}
	defer func() { _ = reader.Close() }() // it holds no file
	// Short lines under a wide header unpack to far more cells than they have bytes.
	most := min(maxRows, maxCells/max(len(reader.Names()), 1))
	rows, err := reader.Next(most + 1)
	switch {
	case errors.Is(err, io.EOF):
		return reader.ReadAll()
	case err == nil && rows.Rows() > most:
		return nil, errTooManyRows
	}
	return rows, err
}
