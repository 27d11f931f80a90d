package main

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/redkit/redkit/keys"
)

var (
	endpoint redis.Options // of the server that is measured
	root     keys.Space    // holds every key; the whole database on the benchmark's own server
)

// A skip is the reason that something is not measured.
type skip string

func (s skip) Error() string { return string(s) }

const skipLarge skip = "it stores a million items, and the slow log needs CONFIG SET"

// shared reports whether the server is somebody else's.
func shared() bool { return *existing != "" }

// openEndpoint starts a server, or picks a namespace on an existing one.
func openEndpoint() (stop func(), err error) {
	if shared() {
		url := *existing
		if !strings.Contains(url, "://") {
			url = "redis://" + url
		}
		o, err := redis.ParseURL(url)
		if err != nil {
			return nil, errors.New("-server wants host:port or a redis:// URL") // the cause may quote a password
		}
		endpoint, root = *o, keys.New("bench-"+strings.ToLower(rand.Text()[:12]))
		return func() {}, nil
	}
	server, stop, err := startServer()
	if err != nil {
		return nil, err
	}
	endpoint, root = redis.Options{Addr: server.Addr}, keys.Space{}
	return stop, nil
}

// connect reaches the server at addr, which may be a proxy.
func connect(addr string) *redis.Client {
	o := endpoint
	o.Addr = addr
	return redis.NewClient(&o)
}

// patientClient outwaits the commands that handle a million items.
func patientClient() *redis.Client {
	o := endpoint
	o.ReadTimeout = figureTimeout
	return redis.NewClient(&o)
}

// empty deletes the benchmark's keys.
func empty(ctx context.Context) error {
	rdb := patientClient()
	defer func() { _ = rdb.Close() }()
	if !shared() {
		return rdb.FlushAll(ctx).Err()
	}
	_, err := keys.Purge(ctx, rdb, root, nil)
	_, errRate := keys.Purge(ctx, rdb, keys.New("rate", root.String()), nil) // redis_rate's prefix is fixed
	return errors.Join(err, errRate)
}
