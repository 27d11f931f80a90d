package testenv

import (
	"bytes"
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Proxy stands between clients and a server, and makes network faults.
type Proxy struct {
	Addr string

	delay    time.Duration
	listener net.Listener
	dropNext atomic.Bool
	dropped  atomic.Int64
	cutAfter atomic.Int64
	silent   atomic.Bool
	closed   atomic.Bool
	mu       sync.Mutex
	links    map[*link]bool
}

type link struct {
	client, server net.Conn
	scripting      atomic.Bool // the last request was a script
	silent         atomic.Bool
}

// NewProxy starts a proxy to target that ends with the test.
func NewProxy(t testing.TB, target string) *Proxy {
	t.Helper()
	p, err := StartProxy(target, 0)
	require.NoError(t, err)
	t.Cleanup(p.Close)
	return p
}

// StartProxy starts a proxy to target that adds delay to each round trip.
func StartProxy(target string, delay time.Duration) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{Addr: listener.Addr().String(), delay: delay, listener: listener, links: map[*link]bool{}}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				if server, err := net.Dial("tcp", target); err != nil {
					_ = client.Close()
				} else {
					p.serve(client, server)
				}
			}()
		}
	}()
	return p, nil
}

// DropNextReply closes the connection of the next script that the server has
// run, in place of passing its reply on.
func (p *Proxy) DropNextReply() { p.dropNext.Store(true) }

// CutAfter closes the connection on which the replies from now on pass n bytes.
func (p *Proxy) CutAfter(n int) { p.cutAfter.Store(int64(n)) }

// Dropped returns how many replies have been dropped.
func (p *Proxy) Dropped() int { return int(p.dropped.Load()) }

// Cut closes every open connection.
func (p *Proxy) Cut() { p.eachLink((*link).close) }

// Silence makes the open connections, and new ones until Resume, swallow
// everything for good without closing.
func (p *Proxy) Silence() {
	p.silent.Store(true)
	p.eachLink(func(l *link) { l.silent.Store(true) })
}

// Resume lets new connections work again.
func (p *Proxy) Resume() { p.silent.Store(false) }

// Close ends the proxy.
func (p *Proxy) Close() {
	p.closed.Store(true)
	_ = p.listener.Close()
	p.Cut()
}

func (p *Proxy) eachLink(do func(*link)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.links {
		do(l)
	}
}

func (l *link) close() {
	_ = l.client.Close()
	_ = l.server.Close()
}

// Dial is a go-redis Dialer that puts the proxy before any address, as the nodes
// of a Cluster or a Sentinel's master need.
func (p *Proxy) Dial(ctx context.Context, network, addr string) (net.Conn, error) {
	var dialer net.Dialer
	if p.closed.Load() {
		return nil, &net.OpError{Op: "dial", Net: network, Err: net.ErrClosed}
	}
	server, err := dialer.DialContext(ctx, network, addr)
	if err != nil {
		return nil, err
	}
	door, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, server.Close())
	}
	defer func() { _ = door.Close() }()
	outside, err := dialer.DialContext(ctx, "tcp", door.Addr().String())
	if err != nil {
		return nil, errors.Join(err, server.Close())
	}
	inside, err := door.Accept()
	if err != nil {
		return nil, errors.Join(err, server.Close(), outside.Close())
	}
	go p.serve(inside, server)
	return outside, nil
}

func (p *Proxy) serve(client, server net.Conn) {
	l := &link{client: client, server: server}
	p.mu.Lock()
	p.links[l] = true
	l.silent.Store(p.silent.Load())
	p.mu.Unlock()

	go l.pump(client, server, 0, func(request []byte) int {
		if request[0] == '*' {
			l.scripting.Store(bytes.Contains(request[:min(len(request), 24)], []byte("eval")))
		}
		return len(request)
	})
	l.pump(server, client, p.delay, func(reply []byte) int {
		if l.scripting.Load() && reply[0] != '-' && p.dropNext.CompareAndSwap(true, false) {
			p.dropped.Add(1)
			return 0
		}
		if left := p.cutAfter.Load(); left > 0 && p.cutAfter.Add(-int64(len(reply))) <= 0 {
			p.dropped.Add(1)
			return int(left) - 1
		}
		return len(reply)
	})

	p.mu.Lock()
	delete(p.links, l)
	p.mu.Unlock()
}

// pump copies one direction until it fails, or pass lets only part of a chunk through. Each
// chunk is delayed from its own arrival, so that delays overlap as on a long wire.
func (l *link) pump(from, to net.Conn, delay time.Duration, pass func([]byte) int) {
	type chunk struct {
		data []byte
		due  time.Time
	}
	wire := make(chan chunk, 256)
	defer close(wire)
	go func() {
		defer l.close()
		for c := range wire {
			time.Sleep(time.Until(c.due))
			_, _ = to.Write(c.data)
		}
	}()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		passed := pass(buffer[:n])
		if !l.silent.Load() {
			wire <- chunk{bytes.Clone(buffer[:passed]), time.Now().Add(delay)}
		}
		if passed < n {
			return
		}
	}
}
