// Sweeptui runs hyperparameter sweeps on one workstation.
package main

import (
	"os"

	"sweeptui/ui/cli"
	"sweeptui/ui/quiet"
)

func main() {
	quiet.Restore()
	os.Exit(cli.Main(os.Args[1:]))
}
