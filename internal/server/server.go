// Package server answers HTTP requests for predictions.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/mostnet/mostnet"
)

// The limits on time.
const (
	headerTimeout   = 5 * time.Second
	requestTimeout  = 30 * time.Second // to send a whole request
	replyTimeout    = time.Minute      // from the request's header to the reply's last byte
	turnTimeout     = 2 * time.Minute  // for a large request to wait behind others
	idleTimeout     = 2 * time.Minute
	shutdownTimeout = 20 * time.Second // for requests under way
)

// Config describes a server.
type Config struct {
	// Load reads the model: at the start, and at each signal from Reload.
	Load   func() (*mostnet.Model, error)
	Reload <-chan os.Signal

	Listen string // HOST:PORT
	Token  string // if set, requests must bear it
	Open   bool   // without a Token, answer anyone at any address

	// Listening is told the server's URL, once it accepts requests.
	Listening func(url string)
	Log       io.Writer // takes whole lines of JSON
	LogLevel  slog.Level
}

// ErrExposed refuses to serve other machines by accident.
var ErrExposed = errors.New("other machines could reach that address")

// Run serves until ctx ends, and then finishes the requests under way.
func Run(ctx context.Context, config Config) error {
	address, err := config.address()
	if err != nil {
		return err
	}
	handler := newHandler(config)
	defer handler.logQueue.close()
	if _, err := handler.load(); err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       requestTimeout,
		WriteTimeout:      replyTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(handler.log.Handler(), slog.LevelError),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	config.Listening("http://" + listener.Addr().String())

	for {
		select {
		case err := <-failed:
			return err
		case <-ctx.Done():
			return shutDown(server)
		case <-config.Reload:
			handler.reload(ctx)
		}
	}
}

// address resolves Listen once, so that the address checked is the one bound.
func (c Config) address() (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", c.Listen)
	if err == nil && c.isLocalOnly() && !address.IP.IsLoopback() {
		return nil, ErrExposed
	}
	return address, err
}

func (c Config) isLocalOnly() bool { return c.Token == "" && !c.Open }

func shutDown(server *http.Server) error {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		return errors.Join(fmt.Errorf("cut off requests that were unfinished after %v", shutdownTimeout), server.Close())
	}
	return nil
}
