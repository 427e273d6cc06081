package cli

import (
	"errors"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mostnet/mostnet"
	"github.com/mostnet/mostnet/internal/server"
)

const tokenVariable = "MOSTNET_TOKEN"

func (a *app) serveCommand() *cobra.Command {
	config := server.Config{Listen: "127.0.0.1:8080"}
	cmd := &cobra.Command{
		Use:   "serve MODEL",
		Short: "Answer requests for predictions over HTTP",
		Long: `Serve a model. POST /predict takes a JSON array of objects keyed by column name,
or text/csv; ?interval=0.9&explain=2 adds bounds and reasons. GET /openapi.json
describes them, GET /metrics is for Prometheus, and GET /health says that the server is up.

To let other machines in, put a token in ` + tokenVariable + `; they send it as
"Authorization: Bearer TOKEN". SIGHUP reloads the model.`,
		Example: `  mostnet serve model.json
  ` + tokenVariable + `=$(cat token.txt) mostnet serve model.json --listen :8080`,
		Args: arguments("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			reload := make(chan os.Signal, 1)
			signal.Notify(reload, syscall.SIGHUP)
			config.Reload = reload
			config.Load = func() (*mostnet.Model, error) { return loadModel(args[0]) }
			config.Token = strings.TrimSpace(os.Getenv(tokenVariable))
			config.Listening = func(url string) { a.logEvent("Serving " + inputName(args[0]) + " at " + url + "/predict") }
			config.Log = os.Stderr
			if a.quiet {
				config.LogLevel = slog.LevelWarn
			}

			err := server.Run(a.untilSignal(cmd.Context(), "Finishing the requests under way."), config)
			if errors.Is(err, server.ErrExposed) {
				return usagef("other machines could reach %s; put a token in %s, or give --open to let anyone in", config.Listen, tokenVariable)
			}
			return err
		},
	}
	addFlags(cmd, everydayFlags, func(f *pflag.FlagSet) {
		f.Var(newValue(&config.Listen, "HOST:PORT", hostAndPort), "listen", "the address to serve at (default 127.0.0.1:8080)")
		f.BoolVar(&config.Open, "open", false, "with no token, answer anyone at any address")
	})
	return cmd
}

func hostAndPort(text string) (string, error) {
	if _, _, err := net.SplitHostPort(text); err != nil {
		return "", errors.New("give a host and a port, such as 127.0.0.1:8080")
	}
	return text, nil
}
