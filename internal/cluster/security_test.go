package cluster

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/mostnet/mostnet/internal/fit"
	"github.com/mostnet/mostnet/internal/fittest"
)

const secret = "hunter2"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeFile(t *testing.T, content []byte) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// A guard secures a server, and returns what lets a client in.
type guard func(*testing.T, *server.Options) func(*Config)

var guards = map[string]guard{
	"password in the URL": func(_ *testing.T, o *server.Options) func(*Config) {
		o.Username, o.Password = "ada", secret
		return func(c *Config) { c.URL = strings.Replace(c.URL, "//", "//ada:"+secret+"@", 1) }
	},
	"token in the URL": func(_ *testing.T, o *server.Options) func(*Config) {
		o.Authorization = secret
		return func(c *Config) { c.URL = strings.Replace(c.URL, "nats://", secret+"@", 1) }
	},
	"password, with the documented permissions": func(_ *testing.T, o *server.Options) func(*Config) {
		needed := &server.SubjectPermission{Allow: []string{"mostnet.>", "$JS.>", "$O.>", "_INBOX.>"}}
		o.Users = []*server.User{{Username: "ada", Password: secret, Permissions: &server.Permissions{Publish: needed, Subscribe: needed}}}
		return func(c *Config) { c.User, c.Password = "ada", secret }
	},
	"token": func(_ *testing.T, o *server.Options) func(*Config) {
		o.Authorization = secret
		return func(c *Config) { c.Token = secret }
	},
	"NKey": func(t *testing.T, o *server.Options) func(*Config) {
		user := must(nkeys.CreateUser())
		o.Nkeys = []*server.NkeyUser{{Nkey: must(user.PublicKey())}}
		return func(c *Config) { c.SeedFile = writeFile(t, must(user.Seed())) }
	},
	"credentials file": guardWithOperator,
	"mutual TLS":       guardWithTLS,
}

func guardWithOperator(t *testing.T, o *server.Options) func(*Config) {
	operator, resolver := must(nkeys.CreateOperator()), &server.MemAccResolver{}
	addAccount := func(storage int64) nkeys.KeyPair {
		key := must(nkeys.CreateAccount())
		claims := jwt.NewAccountClaims(must(key.PublicKey()))
		claims.Limits.DiskStorage = storage
		if err := resolver.Store(claims.Subject, must(claims.Encode(operator))); err != nil {
			t.Fatal(err)
		}
		return key
	}
	o.TrustedKeys, o.AccountResolver, o.SystemAccount = []string{must(operator.PublicKey())}, resolver, must(addAccount(0).PublicKey())
	user := must(nkeys.CreateUser())
	token := must(jwt.NewUserClaims(must(user.PublicKey())).Encode(addAccount(jwt.NoLimit)))
	return func(c *Config) {
		c.CredentialsFile = writeFile(t, must(jwt.FormatUserConfig(token, must(user.Seed()))))
	}
}

// guardWithTLS uses one self-signed certificate for both ends.
func guardWithTLS(t *testing.T, o *server.Options) func(*Config) {
	key := ed25519.NewKeyFromSeed([]byte(rand.Text() + rand.Text())[:ed25519.SeedSize])
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))})
	private := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(certificate)
	o.TLSConfig = &tls.Config{
		Certificates: []tls.Certificate{must(tls.X509KeyPair(certificate, private))}, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert,
	}
	return func(c *Config) {
		c.CAFile, c.CertFile, c.KeyFile = writeFile(t, certificate), writeFile(t, certificate), writeFile(t, private)
	}
}

func TestCredentialsWorkAndStaySecret(t *testing.T) {
	t.Parallel()
	for name, secure := range guards {
		t.Run(name, func(t *testing.T) {
			var admit func(*Config)
			c := newCluster(t, func(o *server.Options) { admit = secure(t, o) })
			if _, err := Dial(t.Context(), c.config); err == nil {
				t.Fatal("a stranger was let in")
			}
			admit(&c.config)
			stop := c.addWorker(1, fit.Run)
			fittest.MatchLocal(t, c.dial(), fittest.Dataset(60, 3), fittest.Specs(2))
			c.stop()
			fittest.Await(t, "the loss of the server", func() bool { return c.logged("reconnecting") })
			stop()
			if _, err := Dial(t.Context(), c.config); err == nil || strings.Contains(err.Error(), secret) || c.logged(secret) {
				t.Errorf("the error is %v, and the log may hold the secret", err)
			}
		})
	}
}

func TestWrongCredentialsAreNamedButNotShown(t *testing.T) {
	t.Parallel()
	c := newCluster(t, func(o *server.Options) { o.Authorization = "another" })
	c.config.URL = strings.Replace(c.config.URL, "//", "//"+secret+"@", 1)
	_, err := Dial(t.Context(), c.config)
	if wantError(t, err, "wants other credentials"); strings.Contains(err.Error(), secret) {
		t.Errorf("got %v", err)
	}
}

func TestMissingPermissionsAreNamed(t *testing.T) {
	t.Parallel()
	c := newCluster(t, func(o *server.Options) {
		o.Users = []*server.User{{Username: "ada", Password: secret, Permissions: &server.Permissions{
			Publish: &server.SubjectPermission{Deny: []string{queuePrefix + ">"}},
		}}}
	})
	c.config.User, c.config.Password = "ada", secret
	wantError(t, runOne(t.Context(), c.dial()), "does not allow this user")
}

func TestAddressesLoseTheirSecrets(t *testing.T) {
	for url, want := range map[string]string{
		"host":                                  "nats://host",
		"hunter2@host:4222":                     "nats://host:4222",
		"tls://ada:hun%2Fter2@a, nats://x@b:17": "tls://a,nats://b:17",
		"nats://ada:hun@ter2@host":              "nats://host",
		"nats://ada:12/ter2@host":               "",
		"nats://ada:hun/ter2@host":              "",
		"nats://hun#ter2@host":                  "",
		"nats://hun?ter2@host":                  "",
		"nats://hun,ter2@host":                  "",
		"nats://ada:hun%ter2@host":              "",
		"nats://ada:hunter2":                    "",
		"http://host":                           "",
		"":                                      "",
	} {
		if got, err := (Config{URL: url}).address(); got != want || errors.Is(err, ErrURL) != (want == "") {
			t.Errorf("%q: got %q, %v", url, got, err)
		}
	}
}
