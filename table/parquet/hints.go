package parquet

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
)

// hints are what pandas and Arrow record about columns, by name, that Parquet's own types cannot say.
type hints struct {
	unnamedIndex map[string]bool
	ticks        map[string]time.Duration // of durations, which are stored as plain integers
}

func readHints(file *parquet.File) (hints, error) {
	h := hints{unnamedIndex: map[string]bool{}, ticks: map[string]time.Duration{}}
	if text, ok := file.Lookup("pandas"); ok {
		h.readPandas(text)
	}
	// Arrow comes last, as it describes what was stored, and pandas what was in memory.
	if encoded, ok := file.Lookup("ARROW:schema"); ok {
		return h, h.readArrow(encoded, file.Root())
	}
	return h, nil
}

// These names outlive the metadata when another tool copies the file.
var indexName = regexp.MustCompile(`^__(index_level_\d+|null_dask_index)__$`)

func (h *hints) isUnnamedIndex(name string) bool {
	return h.unnamedIndex[name] || indexName.MatchString(name)
}

var timedeltaType = regexp.MustCompile(`^(?:timedelta64|duration)\[([mun]?s)\]`)

func (h *hints) readPandas(text string) {
	var frame struct {
		Index   []json.RawMessage `json:"index_columns"` // names, or ranges that are not stored
		Columns []struct {
			Name  json.RawMessage `json:"name"`
			Field string          `json:"field_name"`
			Type  string          `json:"numpy_type"`
		} `json:"columns"`
	}
	// Python may write NaN, which is not JSON. The file is still whole, and Arrow's schema still speaks.
	if json.Unmarshal([]byte(text), &frame) != nil {
		return
	}
	isIndex := map[string]bool{}
	for _, entry := range frame.Index {
		var name string
		if json.Unmarshal(entry, &name) == nil {
			isIndex[name] = true
		}
	}
	for _, c := range frame.Columns {
		h.unnamedIndex[c.Field] = isIndex[c.Field] && string(c.Name) == "null"
		if match := timedeltaType.FindStringSubmatch(c.Type); match != nil {
			h.ticks[c.Field], _ = time.ParseDuration("1" + match[1])
		}
	}
}

func nameOf(c *parquet.Column) string { return strings.Join(c.Path(), ".") }
