package throttle

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// In these networks, one /64 holds many unrelated IPv4 clients.
var (
	nat64      = netip.MustParsePrefix("64:ff9b::/96")   // RFC 6052
	localNAT64 = netip.MustParsePrefix("64:ff9b:1::/48") // RFC 8215
	teredo     = netip.MustParsePrefix("2001::/32")      // RFC 4380
)

// ClientIP returns the key that [Limiter.Middleware] uses by default: an IPv4
// address such as "192.0.2.1", or an IPv6 network such as "2001:db8::/64",
// since one subscriber has a whole /64. IPv4-mapped, NAT64 (64:ff9b::/96) and
// Teredo addresses count as the IPv4 address in them. One in 64:ff9b:1::/48 is a
// key by itself.
//
// The client is the peer, unless the peer is in one of the trusted networks.
// Then X-Forwarded-For is read from the right, and the client is the first
// address that is not trusted. If the header runs out, or has something that is
// not an address, the client is the last proxy reached. A NAT64 or Teredo
// address is trusted only as written, never for the IPv4 address in it.
//
// A peer on a Unix socket counts as 127.0.0.1. Other peers that have no IP
// address share the key "unknown".
func ClientIP(r *http.Request, trusted ...netip.Prefix) string {
	client, ok := parseHop(r.RemoteAddr)
	if !ok {
		if _, unix := r.Context().Value(http.LocalAddrContextKey).(*net.UnixAddr); !unix {
			return "unknown"
		}
		client = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	if within(trusted, client) {
		client = forwardedFor(r.Header, client, trusted)
	}
	return keyOf(client)
}

// keyOf returns the key of a client. It comes after all decisions on trust, since
// an outsider can have an IPv6 address that embeds the IPv4 address of a proxy.
func keyOf(client netip.Addr) string {
	b := client.As16()
	switch {
	case client.Is4():
		return client.String()
	case nat64.Contains(client):
		return netip.AddrFrom4([4]byte(b[12:])).String()
	case teredo.Contains(client):
		// Teredo stores the address with every bit flipped.
		return netip.AddrFrom4([4]byte{^b[12], ^b[13], ^b[14], ^b[15]}).String()
	case localNAT64.Contains(client):
		// Each network chooses where in these the IPv4 address goes.
		return client.String()
	}
	return netip.PrefixFrom(client, 64).Masked().String()
}

// forwardedFor returns the client on whose behalf a trusted proxy calls.
func forwardedFor(h http.Header, proxy netip.Addr, trusted []netip.Prefix) netip.Addr {
	for _, line := range slices.Backward(h.Values("X-Forwarded-For")) {
		for line != "" {
			comma := strings.LastIndexByte(line, ',')
			entry := strings.Trim(line[comma+1:], " \t\"")
			line = line[:max(comma, 0)]
			if entry == "" {
				continue
			}
			hop, ok := parseHop(entry)
			if !ok {
				// No trusted proxy vouches for what stands further left.
				return proxy
			}
			if !within(trusted, hop) {
				return hop
			}
			proxy = hop
		}
	}
	return proxy
}

// parseHop reads an address, with or without brackets, a zone and a port.
func parseHop(s string) (netip.Addr, bool) {
	addr, err := netip.ParseAddr(unbracket(s))
	if colon := strings.LastIndexByte(s, ':'); err != nil && colon >= 0 {
		if _, notPort := strconv.ParseUint(s[colon+1:], 10, 16); notPort == nil {
			addr, err = netip.ParseAddr(unbracket(s[:colon]))
		}
	}
	return addr.WithZone("").Unmap(), err == nil
}

func unbracket(s string) string {
	if strings.HasPrefix(s, "[") && strings.HasSuffix(s, "]") {
		return s[1 : len(s)-1]
	}
	return s
}

func within(networks []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(networks, func(p netip.Prefix) bool {
		return p.Contains(addr) || p.Bits() >= 96 && p.Addr().Is4In6() && p.Contains(netip.AddrFrom16(addr.As16()))
	})
}
