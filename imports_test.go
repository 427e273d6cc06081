package mostnet_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestLibraryLinksNoEdges(t *testing.T) {
	linked := string(must(exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output())(t))
	if !strings.Contains(linked, "mostnet/internal/train") {
		t.Fatalf("unexpected listing:\n%s", linked)
	}
	for _, edge := range []string{"nats", "excelize", "parquet", "cobra", "x/term", "bbolt", "net/http", "prometheus"} {
		if strings.Contains(linked, edge) {
			t.Errorf("the library links %s", edge)
		}
	}
}
