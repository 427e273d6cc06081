package cli

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
)

// TestDocumentedCommands runs the mostnet commands in each page's sh blocks, in
// order, for a reader who has run the README's first one. A block that needs
// outside data or a server is fenced as text instead.
func TestDocumentedCommands(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh to run the commands")
	}
	pages, _ := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	readme, _ := filepath.Glob(filepath.Join(repository, "README.md"))
	if len(pages) == 0 {
		t.Fatal("found no pages")
	}
	var opening []string
	for _, page := range append(readme, pages...) {
		commands := slices.Concat(opening, documentedCommands(readText(t, page)))
		if len(commands) == len(opening) {
			continue
		}
		if filepath.Base(page) == "README.md" {
			opening = commands[:1]
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
			defer cancel()
			shell := exec.CommandContext(ctx, "sh", "-exc", strings.Join(commands, "\n"))
			shell.Dir, shell.WaitDelay = t.TempDir(), time.Second
			if err := copyExamples(filepath.Join(shell.Dir, "examples")); err != nil {
				t.Fatal(err)
			}
			if output, err := shell.CombinedOutput(); err != nil {
				t.Fatalf("%v:\n%s", err, output[max(0, len(output)-1500):])
			}
		})
	}
}

// documentedCommands returns a page's mostnet commands, and the file commands between them.
func documentedCommands(page string) (commands []string) {
	block := regexp.MustCompile("(?ms)^ *```sh\n(.*?)^ *```")
	built := regexp.MustCompile(`go run \./cmd/mostnet |(?m:^)\./mostnet `)
	runnable := regexp.MustCompile(`^(cd examples|cp |mv |head |tail |mkdir )|(^|[|&;] )(\w+=\S* )*mostnet `)
	for _, match := range block.FindAllStringSubmatch(page, -1) {
		script := built.ReplaceAllString(strings.ReplaceAll(match[1], "\\\n", " "), "mostnet ")
		for line := range strings.Lines(script) {
			if line = strings.TrimPrefix(strings.TrimSpace(line), "$ "); runnable.MatchString(line) {
				commands = append(commands, line)
			}
		}
	}
	return commands
}

func TestDocumentedCommandsAreFound(t *testing.T) {
	page := "```sh\ngo run ./cmd/mostnet train a \\\n-t b\ngo test ./...\ncat a | mostnet predict m\n```\n```text\nmostnet serve m\n```\n"
	want := []string{"mostnet train a  -t b", "cat a | mostnet predict m"}
	if got := documentedCommands(page); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryCommandHasAnExampleThatParses(t *testing.T) {
	newApp := func() *app { return &app{stdout: newConsole(os.Stdout)} }
	for _, cmd := range newApp().rootCommand().Commands() {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.Name())
		}
		for _, example := range regexp.MustCompile(cmd.CommandPath()+`[^\n|>)#&]*`).FindAllString(cmd.Example, -1) {
			fresh, args, _ := newApp().rootCommand().Find(strings.Fields(example)[1:])
			if err := fresh.ParseFlags(args); err != nil {
				t.Errorf("%s: %v", example, err)
			} else if err := fresh.ValidateArgs(fresh.Flags().Args()); err != nil {
				t.Errorf("%s: %v", example, err)
			}
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if flag.Usage == "" {
				t.Errorf("%s --%s has no help", cmd.Name(), flag.Name)
			}
		})
	}
}

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
