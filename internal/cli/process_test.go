//go:build unix

package cli

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/internal/model"
)

// A process is a running mostnet.
type process struct {
	*exec.Cmd
	t      *testing.T
	stdin  io.WriteCloser
	stderr *bufio.Reader
}

func start(t *testing.T, folder, command string) *process {
	t.Helper()
	p := &process{Cmd: exec.CommandContext(t.Context(), "mostnet", strings.Fields(command)...), t: t}
	p.Dir = folder
	stderr, err := p.StderrPipe()
	must(t, err)
	p.stderr = bufio.NewReader(stderr)
	p.stdin, err = p.StdinPipe()
	must(t, err)
	must(t, p.Start())
	watchdog := time.AfterFunc(2*time.Minute, func() { _ = p.Process.Kill() })
	t.Cleanup(func() { watchdog.Stop() })
	return p
}

// await reads standard error up to a line that holds text.
func (p *process) await(text string) {
	p.t.Helper()
	for line := ""; !strings.Contains(line, text); {
		var err error
		if line, err = p.stderr.ReadString('\n'); err != nil {
			p.t.Fatalf("the process ended without saying %q", text)
		}
	}
}

// end checks the exit code, and that the rest of standard error holds text.
func (p *process) end(code int, text string) {
	p.t.Helper()
	rest, _ := io.ReadAll(p.stderr)
	if got := exitCode(p.Wait()); got != code || !strings.Contains(string(rest), text) {
		p.t.Fatalf("want exit code %d and %q, got %d and:\n%s", code, text, got, rest)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// endlessSearch scores a first network quickly, and then hundreds more: a sign
// test on three folds is never significant, so it keeps removing one unit.
const endlessSearch = "train waves.csv -t y --jobs 1 --effort quick --resampling 3-fold --test sign --strategy 1-bwd --start 1000 --max-units 1000"

// wavesFolder holds a table with a numeric target.
func wavesFolder(t *testing.T) string {
	random, rows := rand.New(rand.NewPCG(1, 1)), []byte("a,b,c,y\n")
	for range 1000 {
		a, b, c := random.Float64(), random.Float64(), random.Float64()
		rows = fmt.Appendf(rows, "%.4f,%.4f,%.4f,%.4f\n", a, b, c, a+b*b+math.Sin(9*a*b)+math.Sin(17*b*c)/2+math.Sin(40*a*c)/4)
	}
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "waves.csv"), rows, 0o666))
	return folder
}

func stopped(t *testing.T, folder, name string) string {
	t.Helper()
	saved, err := mostnet.LoadFile(filepath.Join(folder, name))
	must(t, err)
	return saved.Summary().Stopped
}

func drafts(folder string) []string {
	found, _ := filepath.Glob(filepath.Join(folder, ".*.tmp"))
	return found
}

func TestSignalSavesTheBestSoFar(t *testing.T) {
	t.Parallel()
	folder := wavesFolder(t)
	interrupt := func(signal syscall.Signal, flags, ending string) {
		t.Helper()
		p := start(t, folder, endlessSearch+flags)
		p.await("Best so far")
		must(t, p.Process.Signal(signal))
		p.end(exitSuccess, ending)
	}

	// An interrupted model takes a free place, or that of another interrupted one.
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		interrupt(signal, "", "Stopped early")
		if got := stopped(t, folder, "model.json"); got != model.Interrupted {
			t.Errorf("after %v, the model is marked %q", signal, got)
		}
	}

	start(t, folder, "train waves.csv -t y --hidden 0 --report model.html").end(exitSuccess, "")
	finished, report := readText(t, filepath.Join(folder, "model.json")), readText(t, filepath.Join(folder, "model.html"))
	interrupt(syscall.SIGINT, " --report model.html", "is in model.interrupted.json")
	if readText(t, filepath.Join(folder, "model.json")) != finished || readText(t, filepath.Join(folder, "model.html")) != report {
		t.Error("finished work was replaced")
	}
	if stopped(t, folder, "model.interrupted.json") != model.Interrupted || readText(t, filepath.Join(folder, "model.interrupted.html")) == "" {
		t.Error("the interrupted work is not beside it")
	}

	// The place beside it may be an input.
	interrupt(syscall.SIGINT, " --like model.interrupted.json", "is in model.interrupted-2.json")
}

func TestSecondSignalQuits(t *testing.T) {
	t.Parallel()
	folder := wavesFolder(t)
	// With nobody reading this pipe, saving never ends.
	must(t, syscall.Mkfifo(filepath.Join(folder, "pipe"), 0o666))
	p := start(t, folder, endlessSearch+" --report pipe")
	p.await("Best so far")
	must(t, p.Process.Signal(syscall.SIGINT))
	p.await("Ctrl-C again")
	awaitDraft(t, p, folder)
	time.Sleep(2 * echoWindow)
	must(t, p.Process.Signal(syscall.SIGINT))
	p.end(exitFailure, "mostnet: interrupted")
	if models, _ := filepath.Glob(filepath.Join(folder, "*.json")); len(models)+len(drafts(folder)) > 0 {
		t.Errorf("left behind %v %v", models, drafts(folder))
	}
}

func awaitDraft(t *testing.T, p *process, folder string) {
	t.Helper()
	for limit := time.Now().Add(time.Minute); time.Now().Before(limit); time.Sleep(5 * time.Millisecond) {
		// On Linux a draft has no name, and shows only among the process's open files.
		open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.Process.Pid))
		unnamed := slices.DeleteFunc(open, func(link string) bool {
			target, _ := os.Readlink(link)
			return !strings.HasPrefix(target, filepath.Join(folder, "#"))
		})
		for _, draft := range append(unnamed, drafts(folder)...) {
			if info, err := os.Stat(draft); err == nil && info.Size() > 0 {
				return
			}
		}
	}
	t.Fatal("nothing was written")
}

func TestSignalDuringPredictLeavesTheOldOutput(t *testing.T) {
	t.Parallel()
	folder := wavesFolder(t)
	start(t, folder, "train waves.csv -t y --hidden 0").end(exitSuccess, "")
	output := filepath.Join(folder, "answers.csv")
	must(t, os.WriteFile(output, []byte("old"), 0o666))
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		p := start(t, folder, "predict model.json -o answers.csv")
		go func() { // rows that never end
			for _, err := io.WriteString(p.stdin, "a,b,c\n"); err == nil; {
				_, err = io.WriteString(p.stdin, strings.Repeat("0.1,0.2,0.3\n", 1000))
			}
		}()
		awaitDraft(t, p, folder)
		must(t, p.Process.Signal(signal))
		p.end(exitFailure, "interrupted")
		if readText(t, output) != "old" || len(drafts(folder)) > 0 {
			t.Errorf("%v changed the output or left %v", signal, drafts(folder))
		}
	}
}

func TestTimeLimitSavesTheBestSoFar(t *testing.T) {
	folder := wavesFolder(t)
	start(t, folder, endlessSearch+" --time-limit 3s").end(exitSuccess, "Stopped early")
	if got := stopped(t, folder, "model.json"); got != model.TimeLimit {
		t.Errorf("the model is marked %q", got)
	}
}

func TestTimeLimitCoversReading(t *testing.T) {
	t.Parallel()
	start(t, t.TempDir(), "train - -t y --time-limit 100ms").end(exitFailure, "the time limit of 100ms passed before there was any model")
}
