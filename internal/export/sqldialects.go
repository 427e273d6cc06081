package export

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// An sqlDialect holds all that differs between engines. In its formats, $1 and $2 are the arguments.
type sqlDialect struct {
	name        string
	mostColumns int
	sameName    func(string) string // gives equal results for names that the engine does not tell apart
	// fence ends a step. It stops the planner from copying the step's expressions into each place that uses them.
	fence           string
	character       string // with a code point
	greatest, least string
	asText          string // a cell, compared byte by byte
	holdsNumber     string // a cell whose type is numeric
	asNumber        string // such a cell
	isNumber        string // text in lower case
	isGrouped       string // text such as -1,234.5
	matches         func(text, glob string) string
	dayStart        string // text such as 2024-01-31, in seconds since 1970; NULL or an error if there is no such day
	fail            string // stops the query with a message

	// bag lists the distinct values of $3 over each piece of the text $1, which $2 breaks.
	// $3 refers to a piece as "piece", without the padding $4.
	bag        string
	separators func(q *sqlQuery, characters string) string // $2 for tags
	nonLetters func(q *sqlQuery, letters string) string    // $2 for free text, given the inside of a character class
	sumOverBag string                                      // of $2, which refers to each element of $1 as "word"
}

const sqlNumberPattern = `[-+]?([0-9]+([.][0-9]+)?|[.][0-9]+)(e[-+]?[0-9]+)?`

var sqlDialects = map[string]*sqlDialect{
	"sqlite": {
		name: "SQLite", mostColumns: 2000, sameName: lowerASCII, fence: " LIMIT -1 OFFSET 0",
		character: "char($1)", greatest: "max", least: "min",
		asText:      "CAST($1 AS TEXT) COLLATE BINARY",
		holdsNumber: "typeof($1) IN ('integer', 'real')",
		asNumber:    "CAST($1 AS REAL)",
		isNumber:    "CAST($1 AS REAL) = $1 AND $1 NOT GLOB '*.' AND $1 NOT GLOB '*.e*'", // the comparison converts only a whole, sound number
		isGrouped: "substr($1, 1, instr($1 || '.', '.') - 1) = printf('%,d', CAST(replace($1, ',', '') AS INTEGER)) " +
			"AND $1 NOT GLOB '*.' AND $1 NOT GLOB '*.*[^0-9]*'",
		matches:  func(text, glob string) string { return text + " GLOB '" + glob + "'" },
		dayStart: "CASE WHEN date($1, '+0 days') = $1 THEN CAST(strftime('%s', $1) AS REAL) END",
		fail:     "json_extract('{}', $1)",
		bag: "(WITH RECURSIVE cut(start, at, is_break) AS (SELECT 1, 0, 0 UNION ALL SELECT CASE WHEN is_break THEN at + 1 ELSE start END, at + 1, " +
			"at = length($1) OR (SELECT $2 FROM (SELECT substr($1, at + 1, 1) AS letter)) FROM cut WHERE at <= length($1)) " +
			"SELECT json_group_array(DISTINCT $3) FROM (SELECT trim(substr($1, start, at - start), $4) AS piece FROM cut WHERE is_break LIMIT -1 OFFSET 0))",
		separators: func(q *sqlQuery, characters string) string { return "instr(" + q.text(characters) + ", letter) > 0" },
		nonLetters: func(q *sqlQuery, letters string) string {
			return "letter NOT GLOB CASE WHEN unicode(letter) < 128 THEN '[0-9a-z]' ELSE " + q.text("["+letters+"]") + " END"
		},
		sumOverBag: "(SELECT sum($2) FROM (SELECT value AS word FROM json_each($1)))",
	},
	"postgres": {
		name: "PostgreSQL", mostColumns: 1664, sameName: first63Bytes, fence: " OFFSET 0",
		character: "chr($1)", greatest: "greatest", least: "least",
		asText:      `CAST($1 AS TEXT) COLLATE "C"`,
		holdsNumber: "pg_typeof($1) IN ('float8'::regtype, 'float4'::regtype, 'numeric'::regtype, 'int8'::regtype, 'int4'::regtype, 'int2'::regtype)",
		asNumber:    "CAST(CAST($1 AS TEXT) AS DOUBLE PRECISION)", // a direct cast would be refused for a column of booleans or times
		isNumber:    "$1 ~ '^" + sqlNumberPattern + "$'",
		isGrouped:   "$1 ~ '^-?" + groupedPattern + "$'",
		matches:     func(text, glob string) string { return text + " ~ '^" + globPattern(glob) + "$'" },
		dayStart:    "CAST(CAST($1 AS DATE) - DATE '1970-01-01' AS DOUBLE PRECISION) * 86400",
		fail:        "CAST($1 AS DOUBLE PRECISION)",
		bag:         "ARRAY(SELECT DISTINCT $3 FROM (SELECT trim(cut, $4) AS piece FROM regexp_split_to_table($1, $2) AS cut OFFSET 0) AS pieces)",
		separators:  separatorsPattern, nonLetters: nonLettersPattern,
		sumOverBag: "(SELECT sum($2) FROM unnest($1) AS word)",
	},
	"duckdb": {
		name: "DuckDB", mostColumns: 1 << 20, sameName: lowerASCII,
		character: "chr($1)", greatest: "greatest", least: "least",
		asText:      `CAST($1 AS TEXT) COLLATE "C"`,
		holdsNumber: "regexp_full_match(typeof($1), 'DOUBLE|FLOAT|DECIMAL.*|.*INT(EGER)?')",
		asNumber:    "CASE typeof($1) WHEN 'FLOAT' THEN TRY_CAST(CAST($1 AS TEXT) AS DOUBLE) ELSE TRY_CAST($1 AS DOUBLE) END", // 0.1 stays 0.1
		isNumber:    "regexp_full_match($1, '" + sqlNumberPattern + "')",
		isGrouped:   "regexp_full_match($1, '-?" + groupedPattern + "')",
		matches: func(text, glob string) string {
			return "regexp_full_match(" + text + ", '(?s)" + globPattern(glob) + "')"
		},
		dayStart:   "epoch(CAST($1 AS DATE))",
		fail:       "error($1)",
		bag:        "list_distinct([$3 FOR piece IN [trim(cut, $4) FOR cut IN regexp_split_to_array($1, $2)]])",
		separators: separatorsPattern, nonLetters: nonLettersPattern,
		sumOverBag: "list_sum([$2 FOR word IN $1])",
	},
}

// globPattern takes a glob whose dots are all in brackets.
func globPattern(glob string) string { return strings.ReplaceAll(glob, "*", ".*") }

func nonLettersPattern(q *sqlQuery, letters string) string { return q.text("[^" + letters + "]+") }

func separatorsPattern(q *sqlQuery, characters string) string {
	return q.text("[" + strings.NewReplacer(`\`, `\\`, "]", `\]`, "[", `\[`, "^", `\^`, "-", `\-`).Replace(characters) + "]")
}

func lowerASCII(name string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return unicode.ToLower(r)
		}
		return r
	}, name)
}

func first63Bytes(name string) string { return strings.ToValidUTF8(name[:min(len(name), 63)], "") }
