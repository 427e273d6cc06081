package export_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/mostnet/mostnet/internal/export"
	"github.com/mostnet/mostnet/internal/feature"
	"github.com/mostnet/mostnet/internal/objective"
)

const (
	cortexM4F = "arm-none-eabi-gcc -Os -mthumb -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16"
	cortexM0  = "arm-none-eabi-gcc -Os -mthumb -mcpu=cortex-m0"
	// Linking with only the compiler's own library shows that the export needs no other.
	bareLink = "-ffreestanding -nostdlib -Wl,-e,model_predict -o firmware model.c memory.c -lgcc"
	// GCC may call these two from any code.
	memoryFunctions = `#include <stddef.h>
		void *memset(void *to, int c, size_t n) { while (n--) ((volatile char *)to)[n] = (char)c; return to; }
		void *memcpy(void *to, const void *from, size_t n) { while (n--) ((volatile char *)to)[n] = ((const char *)from)[n]; return to; }`
)

func TestTwoHundredParametersFitAMicrocontroller(t *testing.T) {
	require(t, "arm-none-eabi-gcc", "--version")
	site := category("site", feature.Category{Levels: []string{"north", "south", "quay", "ridge"}})
	one, three := []objective.Target{amount("y", 0, 1)}, []objective.Target{classes("y", "a", "b", "c")}
	for name, d := range map[string]design{
		"numbers":                 {columns: numerics(8), hidden: []int{20}, targets: one},
		"a category":              {columns: append(numerics(6), site), hidden: []int{14}, targets: three},
		"a double":                {columns: append(numerics(7), numeric("freq", 9.2e9, 20)), hidden: []int{20}, targets: one},
		"a date":                  {columns: append(numerics(3), site, flagged(date("day", 86400, 7*86400))), hidden: []int{12}, targets: three},
		"logarithms and booleans": {columns: append(numerics(3), decades("dose", 1), decades("count", 1e4), yesOrNo("member"), yesOrNo("paid"), site), hidden: []int{14}, targets: three},
		"no hidden layer":         {columns: numerics(66), targets: three},
	} {
		t.Run(name, func(t *testing.T) {
			f := d.build("model")
			parameters := f.model.Networks[0].Parameters()
			if parameters < 199 {
				t.Fatalf("the model has only %d parameters", parameters)
			}
			w, _ := exportAll(t, []fixture{f}, "c", "NAME.c")
			w.write("memory.c", memoryFunctions)
			w.run(cortexM0 + strictC + "-ffreestanding -c model.c")
			smallest := flashSize(w, cortexM0)
			size := flashSize(w, cortexM4F)
			t.Logf("%d parameters: %d bytes on Cortex-M4F, %d on Cortex-M0", parameters, size, smallest)
			if size >= 4096 {
				t.Errorf("it takes %d bytes on Cortex-M4F", size)
			}
		})
	}
}

// flashSize counts the routines that emulate floating point too.
func flashSize(w workspace, compiler string) int {
	w.run(compiler + " -std=c99 " + bareLink)
	_, sizes, _ := strings.Cut(w.run("arm-none-eabi-size firmware"), "\n")
	var flash, data, zeroed int
	_, err := fmt.Sscan(sizes, &flash, &data, &zeroed)
	must(w, err)
	if data+zeroed > 0 {
		w.Errorf("it keeps %d bytes in RAM", data+zeroed)
	}
	return flash
}

func TestDoubleOnlyWhereNeeded(t *testing.T) {
	for _, c := range []struct {
		fixture
		doubles []string
	}{
		{trainedFixture(t, "01-clean-baseline", "state"), nil},
		{trainedFixture(t, "13-extreme-scales", "offset"), []string{"freq"}},
		{design{
			columns: feature.Transform{numeric("kelvin", 300, 15), numeric("tiny", 0, 1e-50), date("day")},
			targets: []objective.Target{amount("near", 100, 10), amount("offset", -4e8, 10)},
		}.build("mixed"), []string{"tiny", "day", "offset"}},
	} {
		source := exported(t, c.fixture, "c")
		var doubles []string
		for _, field := range append(members(source, c.name+"_row"), members(source, c.name+"_answer")...) {
			if field.kind == "double" {
				doubles = append(doubles, field.name)
			}
		}
		if !slices.Equal(doubles, c.doubles) || strings.Contains(source, "double") != (c.doubles != nil) {
			t.Errorf("%s holds %v in double, want %v", c.name, doubles, c.doubles)
		}
	}
}

func TestCFromArraysMatchesCFromARow(t *testing.T) {
	require(t, "gcc", "--version")
	d := design{hidden: []int{3}, targets: []objective.Target{amount("y", 0, 1)}, columns: feature.Transform{
		numeric("temp", 60, 12), category("site", feature.Category{Levels: []string{"", "north", "quay"}}), numeric("freq", 9.2e9, 20),
	}}
	w, _ := exportAll(t, []fixture{d.build("pump"), d.build("fan")}, "c", "NAME.c")
	w.write("main.c", `#include "pump.c"
		#include "fan.c"
		#include <math.h>
		#include <stdio.h>
		static void compare(const char *site, float level) {
			const pump_row row = {55, site, 9200000001.5};
			const float floats[] = {55, level};
			pump_answer a, b;
			pump_predict(&row, &a);
			pump_predict_floats(floats, &row.freq, &b);
			printf("%d", a.y == b.y);
		}
		int main(void) {
			compare("quay", 2), compare("delta", -1), compare("delta", 3), compare("delta", 1e30f), compare(NULL, NAN);
			compare("quay\xE9", -1), compare("\xF0\x9F", -1), compare("quay", 1);
		}`)
	w.run("gcc -O2 -ffast-math" + strictC + "-o driver main.c")
	if got := w.run("./driver"); got != "11111110" {
		t.Errorf("the comparisons give %s, want all but the last to match", got)
	}
}

func TestCRefusesALabelThatItCannotHold(t *testing.T) {
	f := design{columns: numerics(1), targets: []objective.Target{classes("state", "a\x00b", "a")}}.build("model")
	if err := export.Write(io.Discard, f.model, export.Options{Format: "c"}); err == nil || !strings.Contains(err.Error(), `"state"`) {
		t.Errorf("got %v, want an error that names the column", err)
	}
}
