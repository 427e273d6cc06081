package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mostnet/mostnet/internal/cluster"
)

// addClusterFlags leaves passwords and tokens to the environment, since other users of a machine can read a command line.
func addClusterFlags(cmd *cobra.Command, c *cluster.Config, purpose string) {
	addFlags(cmd, longRunFlags, func(f *pflag.FlagSet) {
		f.Var(text(&c.URL, "URL"), "cluster", purpose)
		f.Var(file(&c.CredentialsFile), "cluster-creds", "a NATS credentials file")
		f.Var(file(&c.SeedFile), "cluster-nkey", "a file holding an NKey seed")
		f.Var(file(&c.CAFile), "cluster-ca", "use TLS, and trust the certificates in this file")
		f.Var(file(&c.CertFile), "cluster-cert", "a TLS client certificate")
		f.Var(file(&c.KeyFile), "cluster-key", "that certificate's private key")
	})
	cmd.MarkFlagsRequiredTogether("cluster-cert", "cluster-key")
}

func (a *app) clusterConfig(c cluster.Config) (cluster.Config, error) {
	if c.URL == "" {
		return c, usagef("say where the NATS server is, with --cluster nats://HOST")
	}
	c.Version, c.Log, c.WorkerCommand = a.sourceVersion(), a.logEvent, "mostnet worker --cluster"
	c.User, c.Password, c.Token = os.Getenv("MOSTNET_CLUSTER_USER"), os.Getenv("MOSTNET_CLUSTER_PASSWORD"), os.Getenv("MOSTNET_CLUSTER_TOKEN")
	return c, nil
}

func clusterError(err error) error {
	if errors.Is(err, cluster.ErrURL) {
		return usageError{err}
	}
	return err
}

func (a *app) workerCommand() *cobra.Command {
	var flags cluster.Config
	var jobs int
	cmd := &cobra.Command{
		Use:   "worker --cluster URL",
		Short: "Run other machines' fits, from a NATS server",
		Long: `Take fits from a NATS server (nats-server -js) until stopped. To send them, add
the same --cluster to train, study or compare.

A server's user and password, or its token, come from MOSTNET_CLUSTER_USER,
MOSTNET_CLUSTER_PASSWORD and MOSTNET_CLUSTER_TOKEN.`,
		Example: `  mostnet worker --cluster nats://queue.example.org
  mostnet worker --cluster tls://queue.example.org --cluster-creds lab.creds --jobs 4`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 { // not repeated, since it may be an address with a password
				return errors.New("worker takes no arguments; give the server's address with --cluster")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := a.clusterConfig(flags)
			if err != nil {
				return err
			}
			return clusterError(cluster.Work(a.untilSignal(cmd.Context(), "Handing back the unfinished fits."), config, jobs))
		},
	}
	cmd.Flags().VarP(count(&jobs, 0), "jobs", "j", "fits to run at once (default: one per core)")
	addClusterFlags(cmd, &flags, "the NATS server to take fits from")
	return cmd
}
