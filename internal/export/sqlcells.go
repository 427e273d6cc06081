package export

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mostnet/mostnet/internal/spelling"
)

// This file reads a table's cells in SQL, whatever the types of its columns.

// An sqlReader gives references to cells: a number or NULL, a level or NULL, or a bag of words.
type sqlReader struct {
	*sqlQuery
	plan    *plan
	padding string
}

func (r *sqlReader) cells() []string {
	r.padding = r.let("padding", r.text(strings.TrimPrefix(spelling.Padding, "\x00")))
	cells := each(r.plan.Columns, func(c *column) string {
		cell := r.let("cell", sourceAlias+"."+r.identifier(c.Column))
		switch {
		case c.Words != nil:
			return r.words(c, r.label(c, cell))
		case c.Category != nil:
			return r.level(c, r.label(c, cell))
		case c.IsDate():
			return r.date(c, cell)
		}
		return r.number(c, cell)
	})
	for i, c := range r.plan.Columns {
		if c.Snapshot >= 0 {
			cells[i] = r.letf("days", "($1 - $2) / 86400", cells[c.Snapshot], cells[i])
		}
	}
	return cells
}

func (r *sqlReader) trimmed(cell string) string {
	return fillIn("trim($1, $2)", fillIn(r.asText, cell), r.padding)
}

func (r *sqlReader) texts(texts []string) string { return strings.Join(each(texts, r.text), ", ") }

// refusal stops the query, naming the column and the cell.
func (r *sqlReader) refusal(c *column, cell, complaint string) string {
	return fillIn(r.fail, r.text("column "+quoteJavaScript(c.Column)+": ")+" || "+fillIn(r.asText, cell)+" || "+r.text(" "+complaint))
}

// whenMissing is the branch of a CASE for text that stands for no number or date.
func (r *sqlReader) whenMissing(c *column, text string) string {
	test := text + " IS NULL OR " + text + " IN (" + r.texts(r.plan.Markers()) + ")"
	if c.Number.Lenient {
		test += " OR NOT " + r.matches(text, "*[^ -/:-~]*") // ASCII with no digit
	}
	return " WHEN " + test + " THEN NULL"
}

func (r *sqlReader) number(c *column, cell string) string {
	n, holdsNumber := c.Number, fillIn(r.holdsNumber, cell)
	text := r.letf("text", "CASE WHEN NOT $1 THEN lower($2) END", holdsNumber, r.trimmed(cell))
	bare := text
	if signs := c.OwnSigns(); strings.Contains(signs, "%") && n.Unit != "" {
		bare = r.letf("bare", "CASE WHEN substr($1, length($1)) = '%' THEN substr($1, 1, length($1) - 1) ELSE $1 END", text)
	} else if n.Unit != "" && signs != "" {
		bare = r.letf("bare", "CASE WHEN substr($1, 1, 1) IN ($2) THEN substr($1, 2) "+
			"WHEN substr($1, 1, 1) = '-' AND substr($1, 2, 1) IN ($2) THEN '-' || substr($1, 3) ELSE $1 END", text, r.texts(strings.Split(signs, "")))
	}
	branches := " WHEN " + holdsNumber + " THEN " + fillIn(r.asNumber, cell)
	for truth := 0; truth < 2 && n.Boolean; truth++ {
		branches += fillIn(" WHEN $1 IN ($2) THEN $3", text, r.texts(r.plan.Booleans(truth)), strconv.Itoa(truth))
	}
	branches += r.whenMissing(c, text)
	if c.CommaDecimal() {
		branches += " WHEN " + r.matches(bare, "*[.][0-9][0-9][0-9]") + " THEN " + r.refusal(c, cell, "may have a thousands separator; store it as a number")
	}
	branches += " WHEN " + fillIn(r.isNumber, bare) + " THEN " + double(bare)
	if c.PointDecimal() {
		branches += " WHEN " + fillIn(r.isGrouped, bare) + " THEN " + double("replace("+bare+", ',', '')")
	}
	if c.IsClock() {
		branches += fillIn(" WHEN $1 IS NOT NULL THEN $1", r.clock(text))
	}
	value := r.let("read", "CASE"+branches+" ELSE "+r.refusal(c, cell, "is not a number; write it like 1234.5")+" END")
	if limit := n.FractionLimit(); limit > 0 {
		value = r.letf("read", "CASE WHEN $1 > 0 AND $1 <= $2 AND ($3 IS NULL OR NOT $4) THEN $1 * $5 ELSE $1 END",
			value, sqlNumber(limit), text, r.matches(text, "*[%:]*"), sqlNumber(n.ShownPerStored()))
	}
	branches = ""
	if n.MissingCodes != nil {
		branches += " WHEN " + value + " IN (" + strings.Join(each(n.MissingCodes, sqlNumber), ", ") + ") THEN NULL"
	}
	return r.letf("number", "CASE$1 WHEN abs($2) <= $3 THEN $2 END", branches, value, sqlNumber(math.MaxFloat64))
}

func double(text string) string { return "CAST(" + text + " AS DOUBLE PRECISION)" }

// clock reads text such as 13:05 or 7:05:09.5 as seconds, and any other as NULL.
func (r *sqlReader) clock(text string) string {
	const minutes, seconds = ":[0-5][0-9]", ":[0-5][0-9]:[0-5][0-9]"
	rest := r.letf("rest", "ltrim($1, '0123456789')", text)
	sound := fillIn("length($1) - length($2) BETWEEN 1 AND 3 AND ($3 OR $4 OR $5 AND ltrim(substr($2, 8), '0123456789') = '' AND length($2) <= 16)",
		text, rest, r.matches(rest, minutes), r.matches(rest, seconds), r.matches(rest, seconds+"[.][0-9]*"))
	return r.letf("clock", "CASE WHEN $1 THEN 3600 * $2 + 60 * $3 + $4 END", sound,
		double(fillIn("substr($1, 1, length($1) - length($2))", text, rest)), double("substr("+rest+", 2, 2)"), double("'0' || substr("+rest+", 5)"))
}

// date works on ISO 8601 text, which is also how each engine spells its own dates,
// so that no session's time zone has a say in one that has none.
func (r *sqlReader) date(c *column, cell string) string {
	text := r.letf("text", "lower($1)", r.trimmed(cell))
	zone := r.letf("zone", "ltrim(substr($1, 12), '0123456789:.')", text)
	clock := r.clock(r.letf("time", "substr(substr($1, 12), 1, length(substr($1, 12)) - length($2))", text, zone))
	const hours = "[-+][01][0-9]"
	offset := r.letf("offset", "CASE WHEN $1 IN ('', 'z') THEN 0 WHEN ($2 OR $3 OR $4) AND substr($1, 2, 2) <= '14' THEN $5 * (3600 * $6 + 60 * $7) END",
		zone, r.matches(zone, hours), r.matches(zone, hours+"[0-5][0-9]"), r.matches(zone, hours+":[0-5][0-9]"),
		double("substr("+zone+", 1, 1) || '1'"), double("substr("+zone+", 2, 2)"), double("'0' || ltrim(substr("+zone+", 4), ':')"))
	const day = "[1-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]"
	timed, complaint := r.matches(text, day+"[t ][0-9][0-9]:*")+" AND "+clock+" < 86400", "is not a date; write it like 2024-01-31"
	if c.NoZone() {
		timed, complaint = timed+" AND "+offset+" = 0", "is not a date without a time zone; write it like 2024-01-31"
	}
	return r.letf("date", "CASE$1 ELSE coalesce(CASE WHEN $2 THEN $3 WHEN $4 THEN $3 + $5 - $6 END, $7) END", r.whenMissing(c, text),
		r.matches(text, day), fillIn(r.dayStart, "substr("+text+", 1, 10)"), timed, clock, offset, r.refusal(c, cell, complaint))
}

// label spells a cell as it is looked up. Not every engine's lower goes beyond ASCII.
func (r *sqlReader) label(c *column, cell string) string {
	text := fillIn("replace(coalesce($1, ''), $2, ' ')", r.trimmed(cell), r.text("\u00a0"))
	if c.ExactCase() {
		return r.let("label", text)
	}
	const mostNested = 12 // which the parser of an older SQLite can take
	lowerOf := folds(c)
	text = r.let("label", "lower("+text+")")
	for capitals := range slices.Chunk(slices.Sorted(maps.Keys(lowerOf)), mostNested) {
		for _, capital := range capitals {
			text = fillIn("replace($1, $2, $3)", text, r.text(string(capital)), r.text(string(lowerOf[capital])))
		}
		text = r.let("label", text)
	}
	return text
}

func (r *sqlReader) lookUp(text string, spellings []label) string {
	return searchKeys(text, each(spellings, func(s label) sqlBranch { return sqlBranch{r.text(s.Text), strconv.Itoa(s.Level)} }), "NULL")
}

func (r *sqlReader) level(c *column, text string) string {
	level := r.lookUp(text, c.Sorted())
	if !c.HasCodes() {
		return r.let("level", level)
	}
	code := r.letf("code", "CASE WHEN $1 LIKE '%.%0' AND $1 NOT LIKE '%.%.%' THEN rtrim(rtrim($1, '0'), '.') END", text) // 14.0 is the label 14
	numbers := slices.DeleteFunc(c.Sorted(), func(s label) bool { return !plainDecimal.MatchString(s.Text) })
	return r.letf("level", "coalesce($1, $2)", level, r.lookUp(code, numbers))
}

func (r *sqlReader) words(c *column, text string) string {
	var breaks string
	if separators := c.Words.Separators; separators != "" {
		breaks = r.separators(r.sqlQuery, separators)
	} else {
		breaks = r.nonLetters(r.sqlQuery, strings.Join(each(wordRanges(), func(run [2]rune) string { return string(run[0]) + "-" + string(run[1]) }), ""))
	}
	return r.letf("bag", r.bag, text, breaks, "CAST("+r.lookUp("piece", c.Sorted())+" AS INTEGER)", r.padding)
}
