// Mostnet turns a table into the smallest neural network that no larger one
// clearly beats, and shows the evidence.
package main

import (
	"os"

	"github.com/mostnet/mostnet/internal/cli"
)

// version is set for releases with -ldflags "-X main.version=v1.2.3".
var version string

func main() {
	os.Exit(cli.Main(version))
}
