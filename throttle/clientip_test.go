package throttle_test

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/redkit/redkit/throttle"
)

func TestClientIP(t *testing.T) {
	var trusted []netip.Prefix
	for _, p := range []string{"10.0.0.0/8", "fe80::/10", "::ffff:172.16.0.0/108", "fd00::1/128", "64:ff9b::203.0.113.9/128"} {
		trusted = append(trusted, netip.MustParsePrefix(p))
	}
	const proxy, v4, v6 = "10.0.0.1:80", "192.0.2.1", "2001:db8:1:2::/64"
	// Each case is the key, the peer, and the lines of the header.
	for _, c := range [][]string{
		{v4, "192.0.2.1:5"}, {v4, v4}, {v4, "[::ffff:192.0.2.1]:5"},
		{v6, "[2001:db8:1:2:3:4:5:6]:5"}, {v6, "2001:DB8:1:2::9"},
		{"unknown", ""}, {"unknown", "pipe", v4},
		{v4, "192.0.2.1:5", "198.51.100.1"},
		{"fd00::/64", "[fd00::2]:5", v4},
		{"10.0.0.1", proxy}, {"10.0.0.1", proxy, ""},
		{v4, proxy, "198.51.100.1, 192.0.2.1, 10.2.2.2"},
		{v4, proxy, "198.51.100.1", "junk,192.0.2.1", "10.2.2.2:443"},
		{v4, proxy, " \t192.0.2.1:4711 ,, "}, {v4, proxy, "::ffff:192.0.2.1"}, {v4, proxy, "::ffff:192.0.2.1:80"},
		{v4, "[fe80::1%eth0]:5", "192.0.2.1, [fe80::2%25eth0], fe80::3%eth0"},
		{v4, "172.16.0.9:5", v4}, {v4, "[::ffff:10.0.0.1]:5", v4},
		{v6, proxy, "[2001:db8:1:2::1]"}, {v6, proxy, `"[2001:db8:1:2::1]:80"`},
		{v6, proxy, "2001:db8:1:2:3:4:5:6:54321"}, {v6, proxy, "[2001:db8:1:2::1%en0]:80"},
		{v4, "[64:ff9b::192.0.2.1]:5"}, {v4, proxy, "64:ff9b::c000:201"}, {"64:ff9b::/64", "64:ff9b::1:c000:201"},
		{v4, "[2001:0:c633:6401:8000:63bf:3fff:fdfe]:5"}, {v4, proxy, "2001:0:c633:6401::3fff:fdfe"},
		{"64:ff9b:1::c000:201", "[64:ff9b:1::192.0.2.1]:5"}, {"64:ff9b:1:0:c0:2:100:0", proxy, "64:ff9b:1:0:c0:2:100:0"},
		// An address that only embeds a trusted one is not trusted.
		{"10.0.0.1", "[64:ff9b::10.0.0.1]:5", v4}, {"10.0.0.1", "[2001::f5ff:fffe]:5", v4},
		{"10.2.2.2", proxy, "192.0.2.1, 64:ff9b::10.2.2.2"},
		{v4, "[64:ff9b::203.0.113.9]:5", v4},
		{"10.3.3.3", proxy, "10.3.3.3, 10.2.2.2"},
		{"10.2.2.2", proxy, "192.0.2.1, unknown, 10.2.2.2"},
		{"10.0.0.1", proxy, v4, "192.0.2.1:http"}, {"10.0.0.1", proxy, "["}, {"10.0.0.1", proxy, "[]:1"},
	} {
		r := &http.Request{RemoteAddr: c[1], Header: http.Header{"X-Forwarded-For": c[2:]}}
		assert.Equal(t, c[0], throttle.ClientIP(r, trusted...), "%q", c[1:])
	}
}

func TestUnixPeerIsLoopback(t *testing.T) {
	r := &http.Request{RemoteAddr: "@", Header: http.Header{"X-Forwarded-For": {"192.0.2.1"}}}
	r = r.WithContext(context.WithValue(t.Context(), http.LocalAddrContextKey, &net.UnixAddr{}))
	assert.Equal(t, "127.0.0.1", throttle.ClientIP(r))
	assert.Equal(t, "192.0.2.1", throttle.ClientIP(r, netip.MustParsePrefix("127.0.0.0/8")))
}
