// Package cluster runs fits on other machines, through a NATS JetStream server.
//
// A coordinator puts its tables in an object store of its own, and its fits in
// a work queue that all runs share. Workers pull fits and send each result
// straight back. The coordinator holds the only state that matters: whatever the
// server loses, it sends again. So anyone may clear away a run that does not answer.
package cluster

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

// Config says how to reach a cluster.
type Config struct {
	// URL names a server, or several separated by commas. It may hold a user and
	// password, or a token.
	URL string
	// Version names the build. Fits go only to workers with the same one.
	Version string
	// WorkerCommand, with the server's address after it, starts a worker. It is for messages.
	WorkerCommand string

	User, Password, Token string
	CredentialsFile       string // a NATS .creds file
	SeedFile              string // an NKey seed
	CAFile                string // authorities to trust, in place of the system's
	CertFile, KeyFile     string // a client certificate

	// Log is told of waits, reconnections and refusals, from any goroutine.
	Log func(string)

	pace pace // the zero value means usualPace
}

// A pace holds the protocol's times, which tests shorten.
type pace struct {
	// tick is the time between roll calls, and between a running fit's heartbeats.
	tick time.Duration
	// silence is how long a peer may be quiet before it counts as dead. It is the
	// queue's AckWait, which each heartbeat starts again, so a fit may take any time.
	silence time.Duration
	// patience is how long a run waits for its first worker.
	patience time.Duration
	// outage is how long it later waits without a server, or without any worker.
	outage time.Duration
}

var usualPace = pace{tick: 500 * time.Millisecond, silence: 10 * time.Second, patience: 30 * time.Second, outage: 2 * time.Minute}

// ErrURL quotes nothing, since a mistyped address may hold a password anywhere.
var ErrURL = errors.New("a cluster's address looks like nats://HOST, nats://HOST:4222 or tls://HOST; percent-encode any punctuation in a password")

// address returns the URL without its secrets.
func (c Config) address() (string, error) {
	servers := strings.Split(c.URL, ",")
	for i, server := range servers {
		if len(servers) == 1 && !strings.Contains(server, "://") {
			server = "nats://" + server
		}
		parsed, err := url.Parse(strings.TrimSpace(server))
		if err != nil || parsed.Hostname() == "" || strings.Contains(parsed.Path, "@") || strings.ContainsAny(server, "?#") {
			return "", ErrURL
		}
		switch parsed.Scheme {
		case "nats", "tls", "ws", "wss":
			servers[i] = parsed.Scheme + "://" + parsed.Host
		default:
			return "", ErrURL
		}
	}
	return strings.Join(servers, ","), nil
}

func (c Config) securityOptions() ([]nats.Option, error) {
	options := []nats.Option{nats.UserInfo(c.User, c.Password), nats.Token(c.Token)}
	if c.CredentialsFile != "" {
		options = append(options, nats.UserCredentials(c.CredentialsFile))
	}
	if c.SeedFile != "" {
		option, err := nats.NkeyOptionFromSeed(c.SeedFile)
		if err != nil {
			return nil, fmt.Errorf("reading the NKey seed: %w", err)
		}
		options = append(options, option)
	}
	if c.CAFile != "" {
		options = append(options, nats.RootCAs(c.CAFile))
	}
	if c.CertFile != "" {
		options = append(options, nats.ClientCert(c.CertFile, c.KeyFile))
	}
	return options, nil
}
