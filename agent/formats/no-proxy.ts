// How a Go program, and so every part of Kubernetes, reads the proxy variables (golang.org/x/net/http/httpproxy).
import { cidrContains, isLoopback, parseAddress, parseCidr, splitHostPort } from './address.ts'

/** What kubeadm copies from its own environment. */
export function isProxyName(name: string): boolean {
  return /_proxy$/i.test(name)
}

export function isNoProxyName(name: string): boolean {
  return /^no_proxy$/i.test(name)
}

/** The value that Go uses: the upper-case variable unless it is empty. Other spellings are not read. */
export function proxySetting(env: Record<string, string>, name: 'http_proxy' | 'https_proxy' | 'no_proxy'): string {
  return env[name.toUpperCase()] || env[name] || ''
}

/** Whether a request to this name or literal address goes direct. Names are never looked up. */
export function bypassesProxy(noProxy: string, host: string, port?: string | number): boolean {
  const name = host.trim().toLowerCase()
  const address = parseAddress(name)
  if (name === 'localhost' || (address && isLoopback(address))) return true
  return entriesOf(noProxy).some((entry) => {
    if (entry === '*') return true
    const range = parseCidr(entry)
    if (range) return address !== undefined && cidrContains(range, address)
    const exempt = splitHostPort(entry)
    // Go takes the brackets off only when a port follows.
    if (!exempt.host || entry.endsWith(']') || (exempt.port && exempt.port !== String(port))) return false
    const exemptAddress = parseAddress(exempt.host)
    if (exemptAddress || address) return exemptAddress?.text === address?.text
    const domain = exempt.host.replace(/^\*\./, '.')
    return domain.startsWith('.') ? name.endsWith(domain) : name === domain || name.endsWith(`.${domain}`)
  })
}

/** Those of the wanted addresses, ranges, names and `.domains` that would still go through the proxy on some port. */
export function missingFromNoProxy(noProxy: string, wanted: string[]): string[] {
  const missing: string[] = []
  for (const entry of wanted) if (!covers([noProxy, ...missing].join(','), entry)) missing.push(entry)
  return missing
}

/** Appends what is missing. What is there stays as it is written. */
export function completeNoProxy(noProxy: string, wanted: string[]): string {
  const missing = missingFromNoProxy(noProxy, wanted).join(',')
  return missing && /[^\s,]\s*$/.test(noProxy) ? `${noProxy},${missing}` : noProxy + missing
}

function covers(noProxy: string, wanted: string): boolean {
  const range = parseCidr(wanted)
  // No entry can name the label `?`, so only one for the whole domain matches it.
  if (!range) return bypassesProxy(noProxy, wanted.startsWith('.') ? `?${wanted}` : wanted)
  return entriesOf(noProxy).some((entry) => {
    const outer = parseCidr(entry)
    return entry === '*' || (outer !== undefined && cidrContains(outer, range))
  })
}

function entriesOf(noProxy: string): string[] {
  return noProxy.split(',').map((entry) => entry.trim().toLowerCase())
}
