package cli

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/internal/words"
)

func TestMessagesNameFlags(t *testing.T) {
	for message, want := range map[string]string{
		"Goal.MaxParameters must be positive":              "--max-parameters must be positive",
		"(Columns.Keep or Columns.OrderBy overrides)":      "(--keep or --order-by overrides)",
		"Use Columns.RandomSplit. Name Options.Targets.":   "Use --split random. Name --target.",
		"pass table.Options.Decimal , or this":             "pass --decimal , or this",
		"PredictOptions.Keys: none":                        "--key: none",
		`use Columns.Keep "a \" Goal.Tolerance" Run.Jobs`:  `use --keep "a \" Goal.Tolerance" --jobs`,
		"Run.Two.csv, in/Goal.Two and MyGoal.Two: no rows": "Run.Two.csv, in/Goal.Two and MyGoal.Two: no rows",
	} {
		if got := withFlags(message); got != want {
			t.Errorf("%s became %s, not %s", message, got, want)
		}
	}
}

func TestRewordingSparesNamesAndTheOriginal(t *testing.T) {
	const name = "Columns.Keep"
	original := &mostnet.Inspection{Columns: []mostnet.Column{{Name: name, Reason: name}}, Notes: []string{name}}
	got := words.Reworded(original, withFlags)
	if c := got.Columns[0]; c.Name != name || c.Reason != "--keep" || got.Notes[0] != "--keep" {
		t.Errorf("got %+v", got)
	}
	if original.Columns[0].Reason != name || original.Notes[0] != name {
		t.Errorf("the original became %+v", original)
	}
}

// TestOnlyTheCommandNamesFlags reads every string outside this package. None may
// name a flag, and each option that one names must be a field that has a flag.
func TestOnlyTheCommandNamesFlags(t *testing.T) {
	flags := map[string]bool{}
	for _, cmd := range (&app{stdout: newConsole(os.Stdout)}).rootCommand().Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { flags["--"+flag.Name] = true })
	}
	fields, texts := librarySource(t)
	named, flagLike := 0, regexp.MustCompile(`--[a-z][a-z-]*`)
	for place, text := range texts {
		for _, word := range flagLike.FindAllString(text, -1) {
			if flags[word] {
				t.Errorf("%s names the flag %s", place, word)
			}
		}
		words.RenameOptions(text, func(owner, field string) string {
			if named++; field == "Formats" { // the command passes every format, so it never shows this one
				return ""
			}
			if flag, _, _ := strings.Cut(flagFor(owner, field), " "); !fields[owner+"."+field] || !flags[flag] {
				t.Errorf("%s names %s.%s, which must be a public field with the flag %s", place, owner, field, flag)
			}
			return ""
		})
	}
	if named < 50 {
		t.Errorf("found only %d options in messages", named)
	}
}

// librarySource gives the public structs' fields, as messages name them, and each string outside this package by its place.
func librarySource(t *testing.T) (fields map[string]bool, texts map[token.Position]string) {
	t.Helper()
	fields, texts = map[string]bool{}, map[token.Position]string{}
	files := token.NewFileSet()
	err := filepath.WalkDir(repository, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil || file.Name.Name == "cli" {
			return err
		}
		qualifier, isPublic := map[string]string{"mostnet": "", "table": "table."}[file.Name.Name]
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.BasicLit:
				texts[files.Position(node.Pos())], _ = strconv.Unquote(node.Value)
			case *ast.TypeSpec:
				if definition, ok := node.Type.(*ast.StructType); ok && isPublic {
					for _, field := range definition.Fields.List {
						for _, name := range field.Names {
							fields[qualifier+node.Name.Name+"."+name.Name] = true
						}
					}
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return fields, texts
}
