package cli

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// onTerminal runs mostnet on a pseudo-terminal, and returns what it was sent.
func onTerminal(t *testing.T, folder string, code int, args ...string) string {
	t.Helper()
	display, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("there are no pseudo-terminals:", err)
	}
	defer func() { _ = display.Close() }()
	must(t, unix.IoctlSetPointerInt(int(display.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(display.Fd()), unix.TIOCGPTN)
	must(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)

	cmd := exec.CommandContext(t.Context(), "mostnet", args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = folder, terminal, terminal, terminal
	must(t, cmd.Start())
	must(t, terminal.Close())
	sent, _ := io.ReadAll(display) // ends in an error once the process has gone
	if got := exitCode(cmd.Wait()); got != code {
		t.Fatalf("%q: exit code %d:\n%s", args, got, sent)
	}
	return strings.ReplaceAll(string(sent), "\r\n", "\n")
}

func TestUsersTextNeverDrivesTheTerminal(t *testing.T) {
	t.Parallel()
	const hostile = "\x1b[2J\u009b\u202e\nINJECTED"
	folder, path := t.TempDir(), "data"+hostile+".csv"
	rows := strings.NewReplacer("site", `"site`+hostile+`"`, "worn", `"worn`+hostile+`"`).Replace(readText(t, repository+"/examples/pumps.csv"))
	must(t, os.WriteFile(filepath.Join(folder, path), []byte(rows), 0o666))

	for _, c := range []struct {
		code int
		want string
		args []string
	}{
		{0, `worn\x1b[2J`, []string{"train", path, "-t", "state", "--hidden", "2"}},
		{0, `site\x1b[2J`, []string{"inspect", path}},
		{0, `site\x1b[2J`, []string{"show", "model.json"}},
		{0, `site\u001b[2J`, []string{"show", "model.json", "--json"}},
		{0, `data\x1b[2J`, []string{"evaluate", "model.json", path}},
		{0, `probability_worn\x1b[2J\u009b\u202e\nINJECTED`, []string{"predict", "model.json", path, "--probabilities", "--explain", "2"}},
		{0, `worn\u001b[2J`, []string{"predict", "model.json", path, "--format", "jsonl"}},
		{1, `absent\x1b[2J`, []string{"show", "absent" + hostile}},
		{2, `flag\x1b[2J`, []string{"show", "--flag" + hostile}},
		{2, "no table to read", []string{"predict", "model.json"}},
		{2, "not text", []string{"predict", "model.json", path, "--format", "xlsx"}},
		{2, "not text", []string{"export", "model.json", "--format", "onnx"}},
	} {
		sent := onTerminal(t, folder, c.code, c.args...)
		if !strings.Contains(sent, c.want) || strings.ContainsAny(sent, "\x1b\u009b\u202e") || strings.Contains(sent, "\nINJECTED") {
			t.Errorf("%q: want %s and no escapes in %.1000q", c.args, c.want, sent)
		}
	}
}

func TestTerminalShowsLiveProgress(t *testing.T) {
	t.Parallel()
	sent := onTerminal(t, wavesFolder(t), exitSuccess, strings.Fields(endlessSearch+" --time-limit 3s")...)
	for _, want := range []string{"hidden units", "  1000 ", "fits; best so far: ", "\r", "\nStopped early, and chose"} {
		if !strings.Contains(sent, want) {
			t.Errorf("%q is missing from %q", want, sent)
		}
	}
}
