package report

import (
	"context"
	"flag"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

var savedPages = flag.String("pages", "", "check the saved reports that match this pattern, and put screenshots beside them")

const (
	phoneWidth   = 320
	tabletWidth  = 768
	desktopWidth = 1100
)

// A tab is a browser tab that records errors and requests.
type tab struct {
	ctx      context.Context
	mu       sync.Mutex
	problems []string
}

func findBrowser(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("MOSTNET_REQUIRE_TOOLS") != "" {
		t.Fatal("chromium is not on PATH, and MOSTNET_REQUIRE_TOOLS is set")
	}
	t.Skip("chromium is not on PATH")
	return ""
}

func newTab(t *testing.T) *tab {
	t.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]), chromedp.ExecPath(findBrowser(t)),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("hide-scrollbars", true), chromedp.Flag("disable-lcd-text", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, quit := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(quit)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	b := &tab{ctx: ctx}
	check(t, chromedp.Listen(ctx, func(event any) {
		b.mu.Lock()
		defer b.mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if e.Type != network.ResourceTypeDocument && e.Request.URL != "data:," {
				b.problems = append(b.problems, "a request for "+e.Request.URL)
			}
		case *log.EventEntryAdded:
			b.problems = append(b.problems, "logged: "+e.Entry.Text)
		case *runtime.EventExceptionThrown:
			b.problems = append(b.problems, "thrown: "+e.ExceptionDetails.Text)
		}
	}))
	return b
}

func (b *tab) openFile(t *testing.T, path string) {
	t.Helper()
	path, err := filepath.Abs(path)
	check(t, err)
	check(t, chromedp.Do(b.ctx, chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String())))
}

func (b *tab) open(t *testing.T, html string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "page.html")
	check(t, os.WriteFile(path, []byte(html), 0o600))
	b.openFile(t, path)
}

func (b *tab) resize(t *testing.T, width int64) {
	t.Helper()
	check(t, chromedp.Do(b.ctx, chromedp.EmulateViewport(width, 800)))
}

func (b *tab) emulate(t *testing.T, media, scheme string) {
	t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Media: media, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	check(t, err)
}

func runScript[T string | float64 | []string](t *testing.T, b *tab, script string) T {
	t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script))
	check(t, err)
	return value
}

// layoutFaults unfolds everything, then lists what sticks out of the page or of
// its figure, and the labels along an axis that touch.
const layoutFaults = `(() => {
	const faults = [], page = document.documentElement
	document.querySelectorAll('details').forEach(d => d.open = true)
	if (page.scrollWidth > page.clientWidth) faults.push('the page is ' + page.scrollWidth + ' wide')
	for (const e of document.querySelectorAll('figure :is(table, .plot span, li)')) {
		const inner = e.getBoundingClientRect(), outer = e.closest('figure').getBoundingClientRect()
		if (inner.left < outer.left || inner.right > outer.right) faults.push('sticks out: ' + e.textContent.slice(0, 60))
	}
	for (const e of document.querySelectorAll('th, td')) {
		if (e.scrollWidth > e.offsetWidth + 1) faults.push('spills out of its cell: ' + e.textContent.slice(0, 60))
	}
	for (const e of document.querySelectorAll('.x + .x')) {
		if (e.getBoundingClientRect().left < e.previousElementSibling.getBoundingClientRect().right) faults.push('touches: ' + e.textContent)
	}
	document.querySelectorAll('details').forEach(d => d.open = false)
	return faults
})()`

// faults lists whatever is wrong with the open page, at each width.
func (b *tab) faults(t *testing.T) []string {
	t.Helper()
	var faults []string
	for _, width := range []int64{phoneWidth, tabletWidth, desktopWidth} {
		b.resize(t, width)
		for _, fault := range runScript[[]string](t, b, layoutFaults) {
			faults = append(faults, fmt.Sprintf("at %dpx, %s", width, fault))
		}
	}
	faults = append(faults, runScript[[]string](t, b, `[...document.querySelectorAll('script, img, iframe, a, [src], [onerror]')].map(e => 'markup: ' + e.outerHTML)`)...)
	b.mu.Lock()
	defer b.mu.Unlock()
	faults, b.problems = append(faults, b.problems...), nil
	return faults
}

func TestInBrowser(t *testing.T) {
	b := newTab(t)
	for name, html := range samplePages(t) {
		t.Run(name, func(t *testing.T) {
			b.open(t, html)
			for _, fault := range b.faults(t) {
				t.Error(fault)
			}
		})
	}

	t.Run("tables fit with long figures in a wide font", func(t *testing.T) {
		wide := newTable(slices.Repeat([]cell{numeral("Parameters")}, 7)...)
		wide.add(slices.Repeat([]cell{numeral("-123,456,789,012")}, 7)...)
		var p page
		p.add("Wide", "", figure{Table: wide, Width: third})
		var html strings.Builder
		check(t, p.write(&html))
		b.open(t, html.String()+"<style>table { font: bold 20px monospace }</style>")
		for _, fault := range b.faults(t) {
			t.Error(fault)
		}
	})

	t.Run("names are shown as text", func(t *testing.T) {
		b.open(t, render(t, trained(t, "hostile")))
		shown := runScript[string](t, b, `document.body.innerText`)
		for _, name := range hostileNames {
			if want := strings.NewReplacer("\n", `\n`, "\x1b", `\x1b`, "\u202e", `\u202e`).Replace(name); !strings.Contains(shown, want) {
				t.Errorf("the page does not show %s", want)
			}
		}
	})

	t.Run("dark on screen but never on paper", func(t *testing.T) {
		b.open(t, render(t, trained(t, "classes")))
		const contrast = `(s => s.color.match(/\d+/)[0] - s.backgroundColor.match(/\d+/)[0])(getComputedStyle(document.body))`
		for _, c := range []struct {
			media, scheme string
			sign          float64
		}{{"screen", "light", -1}, {"screen", "dark", 1}, {"print", "dark", -1}} {
			b.emulate(t, c.media, c.scheme)
			if got := runScript[float64](t, b, contrast); got*c.sign < 200 {
				t.Errorf("%s, %s: the text is %v lighter than the page", c.media, c.scheme, got)
			}
		}
		b.emulate(t, "", "light")
	})

	t.Run("the checks notice faults", func(t *testing.T) {
		b.open(t, `<!doctype html><figure><table width="2000"><td>wide</table></figure><table style="table-layout:fixed;width:5px"><td>wide</table><img src="absent.png"><svg><path d="NaN"/></svg>`)
		faults := strings.Join(b.faults(t), "\n")
		for _, want := range []string{"the page is", "sticks out", "spills out", "markup", "a request for", "attribute d"} {
			if !strings.Contains(faults, want) {
				t.Errorf("no %q among:\n%s", want, faults)
			}
		}
	})
}

// TestSavedPages is for looking at the reports of real tables:
//
//	go test ./internal/report -run SavedPages -pages '/some/folder/*.html'
func TestSavedPages(t *testing.T) {
	if *savedPages == "" {
		t.Skip("no -pages given")
	}
	paths, err := filepath.Glob(*savedPages)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", *savedPages, err)
	}
	b := newTab(t)
	for _, path := range paths {
		save := func(ending string, capture chromedp.Action[[]byte]) {
			data, err := chromedp.Run(b.ctx, capture)
			check(t, err)
			check(t, os.WriteFile(strings.TrimSuffix(path, ".html")+ending, data, 0o600))
		}
		b.openFile(t, path)
		for _, fault := range b.faults(t) {
			t.Errorf("%s: %s", path, fault)
		}
		save(".pdf", chromedp.PrintToPDF())
		b.emulate(t, "", "dark")
		save(".dark.png", chromedp.FullScreenshot(100))
		b.emulate(t, "", "light")
		save(".desktop.png", chromedp.FullScreenshot(100))
		b.resize(t, phoneWidth)
		save(".phone.png", chromedp.FullScreenshot(100))
	}
}
