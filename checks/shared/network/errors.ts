// The errors that several checks of the network explain.

export const DNS_TIMEOUT = {
  sample: 'lookup kubernetes.default on 10.96.0.10:53: read udp 10.244.1.5:41830->10.96.0.10:53: i/o timeout',
  pattern:
    /:53\b.*(?:timeout|refused|no route|no such host|misbehaving)|no servers could be reached|failure in name resolution/i,
}

export const HANDSHAKE_TIMEOUT = {
  sample: 'net/http: TLS handshake timeout',
  pattern: /TLS handshake timeout|message too long|frag(?:mentation)? needed/i,
}

export const VIP_SPLIT = {
  sample: 'read tcp 192.0.2.21:41830->192.0.2.100:8443: read: connection reset by peer',
  pattern: /:[68]443\b.*connection reset by peer|Entering MASTER STATE/i,
}

export const API_EOF = {
  sample: 'Get "https://192.0.2.100:8443/version": EOF',
  pattern: /:[68]443\b\S*: EOF|has no server available|no live upstreams/i,
}
