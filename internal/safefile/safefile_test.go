package safefile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writing(text string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func wantFiles(t *testing.T, want ...string) {
	t.Helper()
	got, _ := filepath.Glob("*")
	if strings.Join(got, " ") != strings.Join(want, " ") {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestFileChangesOnlyOnSuccess(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("out", writing("old")))

	failure := errors.New("bad row")
	err := Write("out", func(w io.Writer) error {
		must(t, writing("partial")(w))
		wantContent(t, "out", "old")
		return failure
	})
	if !errors.Is(err, failure) {
		t.Errorf("got %v, want the filler's error", err)
	}
	wantContent(t, "out", "old")

	must(t, Write("out", writing("")))
	wantContent(t, "out", "")
	wantFiles(t, "out")
}

func TestCheckExplainsAndLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, want := range map[string]string{
		".":          "cannot write .: it is a folder",
		"absent/out": "cannot write absent/out: its folder does not exist",
		"absent/":    "cannot write absent/: its folder does not exist",
		"":           "cannot write : the name is empty",
	} {
		if err := Check(path); err == nil || err.Error() != want {
			t.Errorf("Check(%q) = %v, want %q", path, err, want)
		}
	}
	must(t, Check("out"))
	wantFiles(t)
}

func TestOverwritingGrowsAndShrinks(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("out", writing("old")))
	for _, text := range []string{"much longer", "new", ""} {
		must(t, Write("draft", writing(text)))
		content, err := os.Open("draft")
		must(t, err)
		must(t, errors.Join(overwrite("out", content), content.Close()))
		wantContent(t, "out", text)
	}
}
