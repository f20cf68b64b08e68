import { dump } from 'js-yaml'
import type { Host } from '#agent/api/host.ts'
import { isLoopback, joinHostPort, parseAddress, splitHostPort } from '#agent/formats/address.ts'
import { certificatesIn } from '#agent/formats/certificate.ts'
import { replaceScalars, scalarsOf } from '#agent/formats/yaml-edit.ts'
import { findApiBalancers } from '#agent/kubeadm/api-route.ts'
import { readCredentials } from '#agent/kubeadm/credentials.ts'
import { findStaticPod, flagsOf } from '#agent/kubeadm/static-pods.ts'
import { textOfFile } from '#agent/os/files.ts'
import { orUndefined } from '#lib/data.ts'

/** Those that kubeadm points at the same server, the likeliest first. */
const SIBLINGS: Record<string, string[]> = {
  'admin.conf': ['super-admin.conf', 'kubelet.conf'],
  'super-admin.conf': ['admin.conf', 'kubelet.conf'],
  'controller-manager.conf': ['scheduler.conf'],
  'scheduler.conf': ['controller-manager.conf'],
  'kubelet.conf': ['bootstrap-kubelet.conf', 'admin.conf'],
}

export function sharesCa(one: string | undefined, other: string | undefined): boolean {
  return certificatesIn(one).some(({ publicKey }) => certificatesIn(other).some((ca) => ca.publicKey.equals(publicKey)))
}

/** Undefined unless the file parses and is for this cluster. */
export function trustedServer({ files }: Host, path: string, ca: string | undefined): string | undefined {
  const own = orUndefined(() => readCredentials(files, path))
  return sharesCa(own?.ca?.toString(), ca) && URL.canParse(own!.server ?? '') ? own!.server : undefined
}

/** Undefined if no file on the host tells. */
export function serverFor(host: Host, name: string, path: string, ca: string | undefined): string | undefined {
  const isDamaged = !orUndefined(() => readCredentials(host.files, path).ca)
  const left = isDamaged
    ? /^\s*server: (https:\/\/[\w.:[\]-]+)\r?\n/m.exec(textOfFile(host.files, path) ?? '')?.[1]
    : undefined
  const siblings = SIBLINGS[name]!.map((file) => trustedServer(host, `/etc/kubernetes/${file}`, ca))
  return [trustedServer(host, path, ca), left, ...siblings, ownApiServer(host), localBalancer(host)].find(Boolean)
}

export function ownApiServer(host: Host): string | undefined {
  const pod = findStaticPod(host, 'kube-apiserver')
  const { 'advertise-address': address, 'secure-port': port = '6443' } = pod ? flagsOf(pod) : {}
  return address && `https://${joinHostPort(address, port)}`
}

/** As kubespray puts on each worker. */
function localBalancer(host: Host): string | undefined {
  const listen = findApiBalancers(host)
    .flatMap(({ listens }) => listens)
    .find(isLocal)
  return listen && `https://${listen}`
}

export function isLocal(hostAndPort: string): boolean {
  const name = splitHostPort(hostAndPort).host
  const address = parseAddress(name)
  return address ? isLoopback(address) : name === 'localhost'
}

/** `user` has the fields that lead to its certificate and key. A file that lacks nothing else keeps the rest. */
export function kubeconfigText(
  host: Host,
  path: string,
  own: { server: string; ca: string; name: string; user: Record<string, string> },
): string {
  const { server, ca, name, user } = own
  const old = trustedServer(host, path, ca) && textOfFile(host.files, path)!
  const hasOne = (field: string) => scalarsOf(old!).filter(({ path: at }) => at.at(-1) === field).length === 1
  if (old && Object.keys(user).every(hasOne)) return replaceScalars(old, (at) => user[String(at.at(-1))])
  const context = `${name}@kubernetes`
  const config = {
    apiVersion: 'v1',
    clusters: [{ cluster: { 'certificate-authority-data': btoa(ca), server }, name: 'kubernetes' }],
    contexts: [{ context: { cluster: 'kubernetes', user: name }, name: context }],
    'current-context': context,
    kind: 'Config',
    users: [{ name, user }],
  }
  return dump(config, { seqNoIndent: true, lineWidth: -1 })
}
