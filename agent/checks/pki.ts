import { join } from 'node:path'
import type { Certificate, Sections, Trust } from '../../protocol/health.ts'
import { readCredentials } from '../cluster/credentials.ts'
import { readKubelet } from '../cluster/kubelet.ts'
import { fileOfFlag, kubeconfigFiles, pkiDir, privateKeyIn } from '../cluster/pki.ts'
import { findStaticPod, flagsOf } from '../cluster/static-pods.ts'
import { keyIdOf, serviceAccountKeys } from '../cluster/tokens.ts'
import { addressesIn } from '../formats/address-text.ts'
import { nodeAddressesIn } from '../formats/address.ts'
import { certificatesIn, namesOf } from '../formats/certificate.ts'
import { walk } from '../host/files.ts'
import type { Host } from '../host/host.ts'
import type { Visit } from './visit.ts'

/** Each CA, and the leaves that kubeadm has it issue. */
const ISSUES = {
  'ca.crt': /\/apiserver(?:-kubelet-client)?\.crt$/,
  'etcd/ca.crt': /\/(?:etcd\/(?:server|peer|healthcheck-client)|apiserver-etcd-client)\.crt$/,
  'front-proxy-ca.crt': /\/front-proxy-client\.crt$/,
}

/** A component, the flag that names its certificate, and the one that gives the address which that must name. */
const SERVED = [
  ['kube-apiserver', 'tls-cert-file', 'advertise-address'],
  ['etcd', 'cert-file', 'advertise-client-urls'],
  ['etcd', 'peer-cert-file', 'initial-advertise-peer-urls'],
] as const

export function pki({ host }: Visit): Sections['pki'] {
  const { files } = host
  const dir = pkiDir(host)
  const isPlane = findStaticPod(host, 'kube-apiserver') !== undefined
  const trust = Object.keys(ISSUES).map((name) => trustIn(join(dir, name), name, files.readText(join(dir, name))))
  const served = new Map(
    SERVED.map(([component, file, address]) => {
      const pod = findStaticPod(host, component)
      const at = nodeAddressesIn(addressesIn((pod && flagsOf(pod)[address]) ?? ''))
      return [fileOfFlag(host, component, file), { by: component, at }]
    }),
  )

  const found = [...walk(files, files.realpath(dir))].map(([path]) => path.replace(files.realpath(dir), dir))
  const certificates: Certificate[] = found
    .filter((path) => path.endsWith('.crt'))
    .flatMap((path) => {
      const keyPath = path.replace(/crt$/, 'key')
      const authority = Object.entries(ISSUES).find(([, leaves]) => leaves.test(path))?.[0]
      const pair = { cert: files.read(path), key: files.read(keyPath), keyPath, ca: authority && join(dir, authority) }
      return describe(host, path, pair).map((each) => ({ ...each, served: served.get(path) }))
    })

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
    serviceAccount: isPlane ? serviceAccountKeys(host) : undefined,
  }
}

export function keyIdsIn(pem: string | undefined): string[] {
  return certificatesIn(pem).map(({ publicKey }) => keyIdOf(publicKey))
}

function trustIn(place: string, authority: string, pem: string | undefined): Trust {
  return { place, authority, keyIds: keyIdsIn(pem) }
}

function credentialsIn({ files }: Host, path: string) {
  try {
    return readCredentials(files, path)
  } catch {
    // Any file with the word "clusters" is tried.
    return {}
  }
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
