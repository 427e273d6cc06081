// Generate writes the example tables: inspections of invented water pumps, and a thermistor's readings.
//
// A pump is worn when its vibration is far from what its speed calls for, or it
// runs hot. Both limits are curved, and tighter at the coastal site.
package main

//go:generate go run .

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"strings"
)

func main() {
	for name, content := range tables() {
		if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

// tables returns each file's content by its name.
func tables() map[string]string {
	random := rand.New(rand.NewPCG(1, 2))
	serials := random.Perm(9000)
	write := func(rows int, labelled bool) string {
		var text strings.Builder
		add := func(cells []string) {
			if !labelled {
				cells = cells[:len(cells)-1]
			}
			text.WriteString(strings.Join(cells, ",") + "\n")
		}
		add([]string{"pump", "site", "speed", "vibration", "temperature", "power", "state"})
		for _, serial := range serials[:rows] {
			add(inspection(random, 1000+serial))
		}
		serials = serials[rows:]
		return text.String()
	}
	return map[string]string{
		"pumps.csv":         write(600, true),
		"checked-pumps.csv": write(200, true),
		"new-pumps.csv":     write(6, false),
		"thermistor.csv":    thermistor(),
	}
}

// thermistor lists every fifth count of a 12-bit converter, from 125 °C down to -40 °C,
// for a thermistor with a B of 3950 K below a resistor of its own value at 25 °C.
func thermistor() string {
	var text strings.Builder
	text.WriteString("adc,celsius\n")
	for _, step := range rand.New(rand.NewPCG(3, 4)).Perm(772) {
		count := float64(142 + 5*step)
		fmt.Fprintf(&text, "%v,%.4f\n", count, 1/(1/298.15+math.Log(count/(4095-count))/3950)-273.15)
	}
	return text.String()
}

// inspection invents one row. Products are converted before they are added, so
// that no processor fuses the two steps and rounds differently.
func inspection(random *rand.Rand, serial int) []string {
	around := func(mean, deviation float64) float64 { return mean + float64(deviation*random.NormFloat64()) }
	site := []string{"coast", "hill", "valley"}[random.IntN(3)]
	rpm := 900 + 10*random.IntN(201)
	load := float64(rpm) / 2900
	usualVibration := 2 + float64(4*load)
	vibration := math.Max(around(usualVibration, 1.1), 0.2)
	temperature := around(62, 8)
	power := around(1+float64(14*load*load*load), 0.3) + temperature/100

	strain := math.Hypot((vibration-usualVibration)/1.1, math.Max(temperature-60, 0)/8)
	limit := 1.4
	if site == "coast" {
		limit = 1.0
	}
	state := "sound"
	if strain > around(limit, 0.12) {
		state = "worn"
	}

	temperatureCell := fmt.Sprintf("%.1f", temperature)
	if random.IntN(40) == 0 { // the probe was not fitted
		temperatureCell = ""
	}
	return []string{
		fmt.Sprintf("P-%d", serial), site, fmt.Sprint(rpm),
		fmt.Sprintf("%.2f", vibration), temperatureCell, fmt.Sprintf("%.2f", power), state,
	}
}
