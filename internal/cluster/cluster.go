// Package cluster gets tasks done on other machines, through NATS JetStream.
//
// JetStream does the queueing, redelivery and storage:
//
//	client ── inputs, by hash ──▶ object store ──▶ each worker's cache
//	client ── chanlun.tasks.BUILD.BATCH.ID ──▶ work queue ──▶ one worker of that build
//	client ◀── chanlun.results.BATCH.ID ── results stream ◀── the worker, before it acknowledges
//
// Delivery is at least once. That is harmless, because a task's ID and result follow from its content.
package cluster

import (
	"context"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/store"
	"github.com/chanlun-go/chanlun/internal/work"
)

// TokenVariable is the environment variable that holds the cluster's token.
const TokenVariable = "CHANLUN_CLUSTER_TOKEN"

// The names carry the version of this layout.
const (
	taskStream   = "CHANLUN_TASKS_V1"
	resultStream = "CHANLUN_RESULTS_V1"
	inputBucket  = "CHANLUN_INPUTS_V1"

	taskPrefix   = "chanlun.v1.tasks."
	resultPrefix = "chanlun.v1.results."
	rollCall     = "chanlun.v1.workers" // every worker answers with its build

	failureHeader = "Chanlun-Failed" // marks a result whose body says why there is none
)

const (
	retention      = 7 * 24 * time.Hour // of tasks and results
	inputRetention = 2 * retention
	maxAttempts    = 5
)

// lease is how long a silent worker keeps a task. Other waits are shares of it.
var lease = 6 * time.Second

// Address says where a cluster is and how to be let in.
type Address struct {
	URL   string // one or more, with commas between
	Token string // by default the owner's, for a server on this machine
	CA    string // a file of certificates to trust, instead of the system's
	Creds string // a NATS credentials file
	// Build is the build that tasks are for, or that a worker claims to be; by default [work.Build].
	Build string
}

// Conn is a connection to a cluster. It reconnects for as long as it is open.
type Conn struct {
	Hosts string // its address without any password, for messages

	nats           *nats.Conn
	js             jetstream.JetStream
	tasks, results jetstream.Stream
	inputs         jetstream.ObjectStore
	build          string
}

// Dial connects, and creates the streams if the cluster does not have them yet.
func Dial(ctx context.Context, a Address) (*Conn, error) {
	hosts, remote, err := hostsOf(a.URL)
	if err != nil {
		return nil, err
	}
	options := []nats.Option{
		nats.Name("chanlun"), nats.MaxReconnects(-1), nats.ReconnectWait(lease / 20), nats.PingInterval(2 * lease),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // the calls that fail say more
	}
	if _, port, err := net.SplitHostPort(hosts); a.Token == "" && a.Creds == "" && !remote && err == nil {
		a.Token, _ = store.OwnerKey(port) // without it, a server that wants one says so
	}
	if a.Token != "" {
		options = append(options, nats.Token(a.Token))
	}
	if remote {
		options = append(options, nats.Secure())
	}
	if a.CA != "" {
		options = append(options, nats.RootCAs(a.CA))
	}
	if a.Creds != "" {
		options = append(options, nats.UserCredentials(a.Creds))
	}
	connection, err := nats.Connect(a.URL, options...)
	switch {
	case errors.Is(err, nats.ErrAuthorization):
		return nil, msg.Errorf("the cluster at %s refused the credentials; set %s to the server's token", hosts, TokenVariable)
	case errors.Is(err, nats.ErrSecureConnWanted):
		return nil, msg.Errorf("the cluster at %s does not offer TLS, without which nothing is sent beyond this machine", hosts)
	case err != nil:
		return nil, msg.Errorf("cannot reach the cluster at %s (%w); check the address, and that \"chanlun cluster serve\" is running", hosts, err)
	}
	c := &Conn{Hosts: hosts, nats: connection, build: a.Build}
	if c.build == "" {
		c.build = work.Build()
	}
	if err := c.prepare(ctx); err != nil {
		c.Close()
		return nil, msg.Errorf("cannot use JetStream on the cluster at %s: %w", hosts, err)
	}
	return c, nil
}

// Close ends the connection.
func (c *Conn) Close() { c.nats.Close() }

// hostsOf returns the hosts of a list of URLs, without any password in them, and whether one is on
// another machine.
func hostsOf(list string) (hosts string, remote bool, err error) {
	var found []string
	for text := range strings.SplitSeq(list, ",") {
		if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
			text = "nats://" + text
		}
		parsed, err := url.Parse(text)
		if err != nil || parsed.Hostname() == "" || parsed.Scheme != "nats" && parsed.Scheme != "tls" {
			return "", false, msg.Errorf("the cluster's address is not a URL such as nats://127.0.0.1:4222 or tls://HOST:4222")
		}
		if parsed.Port() == "" {
			parsed.Host = net.JoinHostPort(parsed.Hostname(), strconv.Itoa(nats.DefaultPort))
		}
		found, remote = append(found, parsed.Host), remote || !isLoopback(parsed.Hostname())
	}
	return strings.Join(found, ", "), remote, nil
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// prepare leaves streams that exist as they are, so that an operator may give them replicas or limits.
func (c *Conn) prepare(ctx context.Context) (err error) {
	if c.js, err = jetstream.New(c.nats); err != nil {
		return err
	}
	c.tasks, err = c.stream(ctx, jetstream.StreamConfig{
		Name: taskStream, Subjects: []string{taskPrefix + ">"}, MaxAge: retention, Retention: jetstream.WorkQueuePolicy,
		MaxMsgsPerSubject: 1, Discard: jetstream.DiscardNew, DiscardNewPerSubject: true, // a task is queued once
	})
	if err != nil {
		return err
	}
	c.results, err = c.stream(ctx, jetstream.StreamConfig{
		Name: resultStream, Subjects: []string{resultPrefix + ">"}, MaxAge: retention, MaxMsgsPerSubject: 1,
	})
	if err != nil {
		return err
	}
	if c.inputs, err = c.js.ObjectStore(ctx, inputBucket); errors.Is(err, jetstream.ErrBucketNotFound) {
		c.inputs, err = c.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: inputBucket, TTL: inputRetention})
	}
	return err
}

func (c *Conn) stream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, err := c.js.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return c.js.CreateStream(ctx, config)
	}
	return stream, err
}

// queue is the start of the subjects of this build's tasks. No other build's workers take them.
func (c *Conn) queue() string { return taskPrefix + work.Digest(c.build) + "." }

// permanent is a failure that trying again will not mend.
type permanent struct{ error }

// persist repeats step until it succeeds or patience runs out, to ride out a server's restart.
func persist(ctx context.Context, patience time.Duration, step func() error) error {
	var since time.Time
	for {
		err := step()
		if fatal, ok := errors.AsType[permanent](err); ok {
			return fatal.error
		}
		if err == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		if since.IsZero() {
			since = time.Now()
		} else if time.Since(since) > patience {
			return msg.Errorf("the cluster has been failing for %v (%w); finished work is kept, so run the command again when it is back", patience, err)
		}
		pause(ctx, lease/20)
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
