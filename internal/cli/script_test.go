package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

const repository = "../.."

// TestMain puts this binary on the path as mostnet, so tests run real processes.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mostnet": func() { os.Exit(Main("v1.2.3")) }})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   "testdata/script",
		Setup: func(env *testscript.Env) error { return copyExamples(env.WorkDir) },
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "field": field},
	})
}

func copyExamples(folder string) error {
	return os.CopyFS(folder, os.DirFS(filepath.Join(repository, "examples")))
}

// exits CODE PROGRAM ARGS... runs a program and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if got := strconv.Itoa(exitCode(ts.Exec(args[1], args[2:]...))); got != args[0] {
		ts.Fatalf("exit code %s, want %s", got, args[0])
	}
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// field PATH PATTERN checks that standard output is one JSON value, whose part at
// a path such as estimate.0.value matches the whole pattern.
func field(ts *testscript.TestScript, negated bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for key := range strings.SplitSeq(args[0], ".") {
		if index, err := strconv.Atoi(key); err == nil {
			list, _ := value.([]any)
			if index >= len(list) {
				ts.Fatalf("%s has no item %d", args[0], index)
			}
			value = list[index]
		} else {
			object, _ := value.(map[string]any)
			if value = object[key]; value == nil {
				ts.Fatalf("%s has no field %s", args[0], key)
			}
		}
	}
	if text := fmt.Sprint(value); regexp.MustCompile("^(?:"+args[1]+")$").MatchString(text) == negated {
		ts.Fatalf("%s is %s", args[0], text)
	}
}
