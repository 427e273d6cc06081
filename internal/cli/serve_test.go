//go:build unix

package cli

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

func TestServeAgreesWithPredictAndReloads(t *testing.T) {
	t.Setenv(tokenVariable, "")
	folder := wavesFolder(t)
	const rows = `[{"a": 0.2, "b": null, "c": 70}]`
	must(t, os.WriteFile(filepath.Join(folder, "rows.json"), []byte(rows), 0o600))
	retrain := func(flags string) (want string) {
		start(t, folder, "train waves.csv -t y --effort quick --resampling holdout "+flags).end(exitSuccess, "")
		start(t, folder, "predict model.json rows.json --probabilities --notes -o answers.jsonl").end(exitSuccess, "")
		return "[" + strings.TrimSpace(readText(t, filepath.Join(folder, "answers.jsonl"))) + "]\n"
	}
	want := retrain("--hidden 0")
	start(t, folder, "serve model.json --listen :0").end(exitUsage, tokenVariable)

	t.Setenv(tokenVariable, "sesame")
	p := start(t, folder, "serve model.json --listen 127.0.0.1:0")
	line, err := p.stderr.ReadString('\n')
	must(t, err)
	expect := func(token, want string) {
		t.Helper()
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, regexp.MustCompile(`http://\S+`).FindString(line), strings.NewReader(rows))
		must(t, err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		got, _ := io.ReadAll(response.Body)
		if must(t, response.Body.Close()); !strings.Contains(string(got), want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	expect("guess", "send the server's token")
	expect("sesame", want)

	must(t, os.WriteFile(filepath.Join(folder, "model.json"), []byte("{"), 0o600))
	must(t, p.Process.Signal(syscall.SIGHUP))
	p.await("reloading failed")
	expect("sesame", want)

	want = retrain("--hidden 2")
	must(t, p.Process.Signal(syscall.SIGHUP))
	p.await("reloaded")
	expect("sesame", want)

	must(t, p.Process.Signal(syscall.SIGTERM))
	p.end(exitSuccess, "")
}
