package export

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An sqlQuery is a SELECT in the making. SQL has no variables, so each value is
// a column of the first step that has all it needs, and later steps pass it on.
type sqlQuery struct {
	*sqlDialect
	values []sqlValue
	err    error // the first name or label that could not be written
}

type sqlValue struct {
	name, expression string
	step, lastUse    int
}

// reference stands on both sides of a value's number, in an expression that
// refers to it. No literal or identifier holds one.
const reference = "\x00"

// let names an expression, and returns a reference to it.
func (q *sqlQuery) let(stem, expression string) string {
	step := 0
	q.eachReference(expression, func(v *sqlValue) { step = max(step, v.step+1) })
	q.eachReference(expression, func(v *sqlValue) { v.lastUse = max(v.lastUse, step) })
	number := strconv.Itoa(len(q.values))
	q.values = append(q.values, sqlValue{name: stem + number, expression: expression, step: step})
	return reference + number + reference
}

// letf is let for a formatted expression.
func (q *sqlQuery) letf(stem, format string, parts ...string) string {
	return q.let(stem, fillIn(format, parts...))
}

// fillIn replaces $1, $2 and so on.
func fillIn(format string, parts ...string) string {
	var pairs []string
	for i, part := range slices.Backward(parts) {
		pairs = append(pairs, "$"+strconv.Itoa(i+1), part)
	}
	return strings.NewReplacer(pairs...).Replace(format)
}

// eachReference visits the values that an expression refers to, and returns it with their names.
func (q *sqlQuery) eachReference(expression string, visit func(*sqlValue)) string {
	parts := strings.Split(expression, reference)
	for i := 1; i < len(parts); i += 2 {
		number, _ := strconv.Atoi(parts[i]) // let wrote it
		visit(&q.values[number])
		parts[i] = q.values[number].name
	}
	return strings.Join(parts, "")
}

// sourceAlias qualifies the table's columns, since SQLite takes a quoted name that it cannot find for a string.
const sourceAlias = "source"

// write finishes the query. Steps are named with a prefix that the table's name does not have.
func (q *sqlQuery) write(table string, results []string) (string, error) {
	steps, prefix, from := 0, "step", table+" AS "+sourceAlias
	for _, v := range q.values {
		steps = max(steps, v.step+1)
	}
	for strings.Contains(strings.ToLower(table), prefix) {
		prefix += "_"
	}
	results = each(results, func(result string) string { return q.eachReference(result, func(v *sqlValue) { v.lastUse = steps }) })
	definitions, widest := make([]string, steps), len(results)
	for step := range steps {
		var passed, columns []string
		for _, v := range q.values {
			if v.step == step {
				columns = append(columns, q.eachReference(v.expression, func(*sqlValue) {})+" AS "+v.name)
			} else if v.step < step && v.lastUse > step {
				passed = append(passed, v.name)
			}
		}
		widest = max(widest, len(passed)+len(columns))
		if passed != nil {
			columns = slices.Insert(columns, 0, strings.Join(passed, ", "))
		}
		name := prefix + strconv.Itoa(step+1)
		definitions[step] = name + " AS (\n  SELECT\n    " + strings.Join(columns, ",\n    ") + "\n  FROM " + from + q.fence + "\n)"
		from = name
	}
	if widest > q.mostColumns {
		return "", fmt.Errorf("the query would need %d columns at once, and %s allows %d; choose another format", widest, q.name, q.mostColumns)
	}
	return "WITH " + strings.Join(definitions, ", ") + "\nSELECT\n  " + strings.Join(results, ",\n  ") + "\nFROM " + from + "\n", q.err
}

// text writes a string. Backslashes, opening braces and unprintable characters go by number,
// so that no setting of a server or client, and no dbt template, can give them another meaning.
func (q *sqlQuery) text(text string) string {
	if strings.Contains(text, "\x00") {
		q.err = fmt.Errorf("the label %q has a NUL character, which SQL text cannot hold", text)
	}
	var parts []string
	for text != "" || parts == nil {
		end := strings.IndexFunc(text+`\`, func(r rune) bool { return r == '\\' || r == '{' || !strconv.IsPrint(r) })
		if end > 0 || text == "" {
			parts, text = append(parts, "'"+strings.ReplaceAll(text[:end], "'", "''")+"'"), text[end:]
			continue
		}
		r, size := utf8.DecodeRuneInString(text)
		parts, text = append(parts, fillIn(q.character, strconv.Itoa(int(r)))), text[size:]
	}
	return chain(" || ", parts)
}

// templateMark opens an expression, a statement or a comment in Jinja.
var templateMark = regexp.MustCompile(`\{[{%#]`)

// identifier quotes a name. SQL has no escapes for those, so it refuses what a terminal or dbt could act on.
func (q *sqlQuery) identifier(name string) string {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
		q.err = fmt.Errorf("the name %q cannot be written in SQL, being empty or holding a control character; rename it and train again", name)
		return `""`
	}
	if mark := templateMark.FindString(name); mark != "" {
		q.err = fmt.Errorf("the name %q cannot be written in SQL, since dbt would run what follows %s as a template; rename it and train again", name, mark)
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// sqlNumber always has an exponent, without which DuckDB would work in decimals.
func sqlNumber[F float32 | float64](x F) string {
	text := fmt.Sprint(x)
	if !strings.Contains(text, "e") {
		text += "e0"
	}
	return text
}

// mostTerms keeps expressions shallow and calls short, as every engine limits both.
const mostTerms = 32

// chain joins terms with an associative operator.
func chain(operator string, terms []string) string {
	return nest(terms, func(some []string) string { return "(" + strings.Join(some, operator) + ")" })
}

// nest combines terms a few at a time, until one is left.
func nest(terms []string, combine func([]string) string) string {
	if len(terms) == 1 {
		return terms[0]
	}
	return nest(each(slices.Collect(slices.Chunk(terms, mostTerms)), func(some []string) string {
		if len(some) == 1 {
			return some[0]
		}
		return combine(some)
	}), combine)
}

// An sqlBranch is a result, and the key that it is for or from which it holds.
type sqlBranch struct{ key, result string }

// branching is how many ways one CASE goes. Nesting them makes a search cost the logarithm of its size.
const branching = 8

// searchRanges picks the last of some ascending branches whose key is at most the value, or else the first.
func searchRanges(value string, branches []sqlBranch) string {
	if len(branches) == 1 {
		return branches[0].result
	}
	groups := slices.Collect(slices.Chunk(branches, (len(branches)+branching-1)/branching))
	var text strings.Builder
	for i, next := range groups[1:] {
		text.WriteString(" WHEN " + value + " < " + next[0].key + " THEN " + searchRanges(value, groups[i]))
	}
	return "CASE" + text.String() + " ELSE " + searchRanges(value, groups[len(groups)-1]) + " END"
}

// searchKeys picks the one of some ascending branches whose key is the value.
func searchKeys(value string, branches []sqlBranch, otherwise string) string {
	if len(branches) == 0 {
		return otherwise
	}
	return searchRanges(value, each(slices.Collect(slices.Chunk(branches, branching)), func(group []sqlBranch) sqlBranch {
		cases := each(group, func(b sqlBranch) string { return " WHEN " + b.key + " THEN " + b.result })
		return sqlBranch{group[0].key, "CASE " + value + strings.Join(cases, "") + " ELSE " + otherwise + " END"}
	}))
}
