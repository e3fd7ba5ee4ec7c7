package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/chanlun-go/chanlun/internal/msg"
	"github.com/chanlun-go/chanlun/internal/work"
)

// Client is a [work.Queue] on a cluster.
type Client struct {
	Conn *Conn
	// Patience is how long to wait with no server, or no worker, before giving up.
	Patience time.Duration
	Warn     func(fmt.Stringer)

	stored map[string]bool // inputs known to be in the object store
}

// errSubjectFull is JetStream's answer to a task that is already queued.
const errSubjectFull jetstream.ErrorCode = 10077

// batch is one call of Run.
type batch struct {
	*Client
	name     string
	tasks    []work.Task
	done     func(int, []byte) error
	pending  map[string]int // index by ID
	failures map[int]string
	inbox    jetstream.MessagesContext
	earlier  uint64    // results up to this one are from before this run
	alone    time.Time // since when no worker has been there
}

// Run implements [work.Queue]. It takes the results that the cluster already has, queues the rest,
// and waits for them. Tasks that keep failing are reported once all others are done.
func (c *Client) Run(ctx context.Context, name string, tasks []work.Task, done func(int, []byte) error) error {
	if len(tasks) == 0 {
		return nil
	}
	b := &batch{Client: c, name: name, tasks: tasks, done: done, pending: map[string]int{}, failures: map[int]string{}}
	for i, task := range tasks {
		b.pending[task.ID()] = i
	}
	if err := persist(ctx, c.Patience, func() error { return b.subscribe(ctx) }); err != nil {
		return err
	}
	defer b.inbox.Stop()
	defer b.withdraw(ctx)
	if err := b.catchUp(ctx); err != nil {
		return err
	}
	// A second round is needed only if the server lost tasks, as it may when its machine loses power.
	for len(b.pending) > 0 {
		if err := b.round(ctx); err != nil {
			return err
		}
	}
	return b.failure()
}

func (b *batch) subscribe(ctx context.Context) error {
	subjects := resultPrefix + b.name + ".*"
	if last, err := b.Conn.results.GetLastMsgForSubject(ctx, subjects); err == nil {
		b.earlier = last.Sequence
	} else if !errors.Is(err, jetstream.ErrMsgNotFound) {
		return err
	}
	consumer, err := b.Conn.results.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{FilterSubjects: []string{subjects}})
	if err != nil {
		return err
	}
	b.inbox, err = consumer.Messages(jetstream.PullMaxMessages(32))
	return err
}

func (b *batch) catchUp(ctx context.Context) error {
	for read := uint64(0); read < b.earlier && len(b.pending) > 0; {
		var err error
		if read, err = b.receive(ctx); err != nil || read == 0 {
			return err
		}
	}
	return nil
}

// receive takes one result and returns its place in the stream, or 0 if none came for a while.
func (b *batch) receive(ctx context.Context) (uint64, error) {
	brief, cancel := context.WithTimeout(ctx, lease/6)
	defer cancel()
	message, err := b.inbox.Next(jetstream.NextContext(brief))
	if err != nil {
		<-brief.Done() // a broken connection must not make this a busy loop
		return 0, ctx.Err()
	}
	about, err := message.Metadata()
	if err != nil {
		return 0, err
	}
	id := message.Subject()[strings.LastIndexByte(message.Subject(), '.')+1:]
	i, wanted := b.pending[id]
	switch failed := message.Headers().Get(failureHeader) != ""; {
	case !wanted, failed && about.Sequence.Stream <= b.earlier: // an earlier run's failure gets another chance
	case failed:
		delete(b.pending, id)
		b.failures[i] = string(message.Data())
	default:
		delete(b.pending, id)
		err = b.done(i, message.Data())
	}
	return about.Sequence.Stream, err
}

// round queues the pending tasks, and collects until they are done or the queue has none of them.
func (b *batch) round(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	sent, indices := make(chan struct{}), slices.Sorted(maps.Values(b.pending))
	go func() {
		defer close(sent)
		if err := b.send(ctx, indices); err != nil {
			cancel(err)
		}
	}()
	defer func() { cancel(nil); <-sent }()

	for len(b.pending) > 0 {
		read, err := b.receive(ctx)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			return err
		}
		if read > 0 {
			b.alone = time.Time{}
			continue
		}
		if err := b.watchWorkers(); err != nil {
			return err
		}
		if isClosed(sent) && b.queueIsEmpty(ctx) {
			return nil
		}
	}
	return nil
}

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (b *batch) subject(id string) string { return b.Conn.queue() + b.name + "." + id }

func (b *batch) queueIsEmpty(ctx context.Context) bool {
	brief, cancel := context.WithTimeout(ctx, lease/6)
	defer cancel()
	_, err := b.Conn.tasks.GetLastMsgForSubject(brief, b.subject("*"))
	return errors.Is(err, jetstream.ErrMsgNotFound)
}

func (b *batch) send(ctx context.Context, indices []int) error {
	for _, i := range indices {
		task := b.tasks[i]
		err := persist(ctx, b.Patience, func() error {
			for _, input := range task.Inputs {
				if err := b.store(ctx, input); err != nil {
					return err
				}
			}
			_, err := b.Conn.js.Publish(ctx, b.subject(task.ID()), task.Body)
			if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == errSubjectFull && strings.Contains(refusal.Description, "per subject") {
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// store uploads an input, unless the cluster has a copy that will outlast the tasks that need it.
func (c *Client) store(ctx context.Context, input *work.Input) error {
	if c.stored[input.Hash] {
		return nil
	}
	info, err := c.Conn.inputs.GetInfo(ctx, objectName(input.Hash))
	if errors.Is(err, jetstream.ErrObjectNotFound) || err == nil && time.Since(info.ModTime) > inputRetention-retention {
		err = c.Conn.upload(ctx, input)
	}
	if c.stored == nil {
		c.stored = map[string]bool{}
	}
	c.stored[input.Hash] = err == nil
	return err
}

// watchWorkers says so when nobody can do the work, and gives up when that lasts.
func (b *batch) watchWorkers() error {
	absence := b.Conn.callRoll()
	switch {
	case absence.IsZero():
		b.alone = time.Time{}
	case b.alone.IsZero():
		b.alone = time.Now()
		b.Warn(msg.New("%s; waiting up to %v", absence, b.Patience))
	case time.Since(b.alone) > b.Patience:
		return msg.Errorf("%s; finished work is kept, so run the command again to resume", absence)
	}
	return nil
}

// callRoll returns nothing if a worker of this build answers, and otherwise what is wrong.
func (c *Conn) callRoll() msg.Text {
	lost := msg.New("the connection to the cluster is lost")
	if !c.nats.IsConnected() {
		return lost
	}
	answers, err := c.nats.SubscribeSync(nats.NewInbox())
	if err != nil {
		return lost
	}
	defer func() { _ = answers.Unsubscribe() }()
	others := map[string]bool{}
	for err = c.nats.PublishRequest(rollCall, answers.Subject, []byte(c.build)); err == nil; {
		var answer *nats.Msg
		if answer, err = answers.NextMsg(lease / 6); err == nil {
			if string(answer.Data) == c.build {
				return msg.Text{}
			}
			others[string(answer.Data)] = true
		}
	}
	if len(others) > 0 {
		return msg.New("the cluster's workers refuse the work: they are %s, and this is %s", msg.Join(slices.Sorted(maps.Keys(others))), c.build)
	}
	return msg.New("the cluster has no workers; start one with \"chanlun cluster work\"")
}

// withdraw takes an interrupted run's tasks off the queue, where they would hold up other runs.
func (b *batch) withdraw(ctx context.Context) {
	if ctx.Err() == nil {
		return
	}
	brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), lease/3)
	defer cancel()
	_ = b.Conn.tasks.Purge(brief, jetstream.WithPurgeSubject(b.subject("*")))
}

func (b *batch) failure() error {
	const named = 10
	var err error
	failed := slices.Sorted(maps.Keys(b.failures))
	for n, i := range failed[:min(len(failed), named)] {
		if n == 0 {
			err = msg.Errorf("%d of %d {task|tasks} failed %d times each; the others are kept, so the same command tries only these again", len(failed), len(b.tasks), maxAttempts)
		}
		err = msg.Errorf("%w\n  %s: %s", err, b.tasks[i].Name, errors.New(b.failures[i]))
	}
	return err
}
