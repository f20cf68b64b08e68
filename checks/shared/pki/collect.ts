import { join } from 'node:path'
import type { Host } from '#agent/api/host.ts'
import { addressesIn } from '#agent/formats/address-text.ts'
import { nodeAddressesIn } from '#agent/formats/address.ts'
import { certificatesIn, namesOf } from '#agent/formats/certificate.ts'
import { findCredentialFaults } from '#agent/kubeadm/credential-faults.ts'
import { readCredentials } from '#agent/kubeadm/credentials.ts'
import { apiServersEtcd } from '#agent/kubeadm/etcd-access.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { etcdFiles, fileOfFlag, kubeconfigFiles, pkiDir, privateKeyIn } from '#agent/kubeadm/pki.ts'
import { findStaticPod, flagsOf } from '#agent/kubeadm/static-pods.ts'
import { keyIdOf, serviceAccountKeys } from '#agent/kubeadm/tokens.ts'
import { walk } from '#agent/os/files.ts'
import { orUndefined } from '#lib/data.ts'
import { defineCollector, NODES, WITH_KUBELET } from '../../collector.ts'

interface Certificate {
  path: string
  kind: 'ca' | 'leaf' | 'kubelet-serving'
  notBefore: number
  notAfter: number
  names: string[]
  /** The component that serves it, and the addresses which that advertises. */
  served?: { by: string; at: string[] }
  /** The CA file that should have issued it, if it did not. */
  notFrom?: string
  /** The file with its key, if that key does not fit. */
  wrongKey?: string
}

/** A file or object that says which keys a CA has. */
interface Trust {
  place: string
  /** ca.crt, etcd/ca.crt or front-proxy-ca.crt. */
  authority: string
  keyIds: string[]
}

/** Each CA, and the leaves that kubeadm has it issue. */
const ISSUES = {
  'ca.crt': /\/apiserver(?:-kubelet-client)?\.crt$/,
  'etcd/ca.crt': /\/(?:etcd\/(?:server|peer|healthcheck-client)|apiserver-etcd-client)\.crt$/,
  'front-proxy-ca.crt': /\/front-proxy-client\.crt$/,
}

export const pki = defineCollector({ on: [...NODES, 'etcd'] }, ({ host }) => {
  const { files } = host
  const dir = pkiDir(host)
  const trust = Object.keys(ISSUES).map((name) => trustIn(join(dir, name), name, files.readText(join(dir, name))))
  const found = [...walk(files, files.realpath(dir))].map(([path]) => path.replace(files.realpath(dir), dir))
  const certificates: Certificate[] = found
    .filter((path) => path.endsWith('.crt'))
    .flatMap((path) => {
      const keyPath = path.replace(/crt$/, 'key')
      const authority = Object.entries(ISSUES).find(([, leaves]) => leaves.test(path))?.[0]
      const pair = { cert: files.read(path), key: files.read(keyPath), keyPath, ca: authority && join(dir, authority) }
      return describe(host, path, pair)
    })

  const ofEtcd = etcdPki(host, certificates)
  certificates.push(...ofEtcd.certificates)
  trust.push(...ofEtcd.trust)
  noteServers(host, certificates)

  for (const { path, personal } of kubeconfigFiles(host)) {
    const { ca, cert, key } = credentialsIn(host, path)
    const described = describe(host, path, { cert, key, keyPath: path, ca: join(dir, 'ca.crt') })
    // A user's file may be for another cluster.
    certificates.push(...described.filter(({ notFrom }) => !personal || !notFrom))
    if (!personal) trust.push(trustIn(path, 'ca.crt', ca?.toString()))
  }

  const { flags, config, rootDir } = readKubelet(host)
  const name = config.serverTLSBootstrap ? 'kubelet-server-current.pem' : 'kubelet.crt'
  const serving = flags['tls-cert-file'] ?? join(flags['cert-dir'] ?? join(rootDir, 'pki'), name)
  const kubelets = describe(host, serving, { cert: files.read(serving) })
  return {
    certificates: [...certificates, ...kubelets.map((each) => ({ ...each, kind: 'kubelet-serving' as const }))],
    trust: trust.filter(({ keyIds }) => keyIds.length > 0),
    serviceAccount: findStaticPod(host, 'kube-apiserver') ? serviceAccountKeys(host) : undefined,
  }
})

export const credentials = defineCollector({ on: WITH_KUBELET }, ({ host }) => findCredentialFaults(host))

/** Where kubeadm did not set etcd up, only flags tell its files. Each leaf goes with the CA that its other side trusts. */
function etcdPki(host: Host, known: Certificate[]): { certificates: Certificate[]; trust: Trust[] } {
  const { files } = host
  const file = (flag: string) => etcdFiles(host, flag)[0]
  const client = apiServersEtcd(files)?.client ?? {}
  const [clientsCa, peersCa] = [file('trusted-ca-file'), file('peer-trusted-ca-file')]
  const seen = new Set(known.map(({ path }) => files.realpath(path)))
  const trust = Object.entries({ "etcd's servers": client.ca, "etcd's peers": peersCa }).flatMap(([name, path]) =>
    path && !seen.has(files.realpath(path)) ? trustIn(path, name, files.readText(path)) : [],
  )
  const certificates = [
    [file('peer-cert-file'), file('peer-key-file'), peersCa],
    [file('cert-file'), file('key-file'), client.ca],
    [client.cert, client.key, clientsCa],
    ...[client.ca, clientsCa, peersCa].map((path) => [path]),
  ].flatMap(([path, keyPath, ca]) => {
    if (!path || seen.has(files.realpath(path))) return []
    seen.add(files.realpath(path))
    return describe(host, path, { cert: files.read(path), key: keyPath ? files.read(keyPath) : undefined, keyPath, ca })
  })
  return { certificates, trust }
}

/** One file may serve both etcd's clients and its peers, and must then name both addresses. */
function noteServers(host: Host, certificates: Certificate[]): void {
  const [apiServer, etcd] = [findStaticPod(host, 'kube-apiserver'), findEtcd(host)]
  const advertised = apiServer && flagsOf(apiServer)['advertise-address']
  const servers = [
    ['kube-apiserver', fileOfFlag(host, 'kube-apiserver', 'tls-cert-file'), advertised],
    ['etcd', etcdFiles(host, 'cert-file')[0], etcd?.flags['advertise-client-urls']],
    ['etcd', etcdFiles(host, 'peer-cert-file')[0], etcd?.peerUrls.join(' ')],
  ] as const
  for (const each of certificates) {
    const uses = servers.filter(([, path]) => path && host.files.realpath(path) === host.files.realpath(each.path))
    each.served = uses[0] && { by: uses[0][0], at: nodeAddressesIn(addressesIn(uses.map(([, , at]) => at).join(' '))) }
  }
}

export function keyIdsIn(pem: string | undefined): string[] {
  return certificatesIn(pem).map(({ publicKey }) => keyIdOf(publicKey))
}

function trustIn(place: string, authority: string, pem: string | undefined): Trust {
  return { place, authority, keyIds: keyIdsIn(pem) }
}

function credentialsIn({ files }: Host, path: string) {
  // Any file with the word "clusters" is tried.
  return orUndefined(() => readCredentials(files, path)) ?? {}
}

/** `ca` is the path of the CA that should have issued it. */
function describe(
  { files }: Host,
  path: string,
  pair: { cert?: Buffer; key?: Buffer; keyPath?: string; ca?: string },
): Certificate[] {
  const chain = certificatesIn(pair.cert?.toString())
  const [certificate] = chain
  if (!certificate) return []
  const authorities = certificatesIn(pair.ca && files.readText(pair.ca))
  const isForeign = !authorities.some(({ publicKey }) => chain.some((link) => link.verify(publicKey)))
  const key = privateKeyIn(pair.key)
  // While a CA is rotated, its file holds the old one and the new.
  const fits = !pair.key || (key !== undefined && chain.some((link) => link.checkPrivateKey(key)))
  return [
    {
      path,
      kind: certificate.ca ? 'ca' : 'leaf',
      notBefore: Date.parse(certificate.validFrom),
      notAfter: Date.parse(certificate.validTo),
      names: namesOf(certificate),
      notFrom: authorities.length > 0 && isForeign ? pair.ca : undefined,
      wrongKey: fits ? undefined : pair.keyPath,
    },
  ]
}
