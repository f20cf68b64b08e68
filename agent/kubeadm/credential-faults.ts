// Which of kubeadm's certificates, keys and kubeconfigs this host needs and cannot use.
import { createPublicKey, type X509Certificate } from 'node:crypto'
import { dirname, join, resolve } from 'node:path'
import { oncePerKey, orUndefined, unique } from '#lib/data.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import type { HasFiles } from '../api/host.ts'
import { certificatesIn } from '../formats/certificate.ts'
import { textOfFile } from '../os/files.ts'
import { readCredentials, userOf, type Credentials } from './credentials.ts'
import { AUTHORITIES, KUBECONFIGS, kubeadmsPkiDir, LEAVES, type AuthorityFile } from './kubeadm-pki.ts'
import { kubeletClientCa } from './kubelet-trust.ts'
import { hasJoined, readKubelet } from './kubelet.ts'
import { privateKeyIn } from './pki.ts'
import { inputsOf } from './pod-paths.ts'
import { hostPathOf, isControlPlane, readStaticPods } from './static-pods.ts'

export interface CredentialFault {
  /** A key of LEAVES or KUBECONFIGS, `kubelet.conf`, or for a `shared` file its name in the PKI's folder. */
  name: string
  /** Every control plane has the same `shared` files: the CAs and the service-account keys. */
  kind: 'leaf' | 'kubeconfig' | 'kubelet' | 'shared'
  /** The certificate or kubeconfig. */
  path: string
  /** What is wrong, with the file that it is wrong with. */
  problem: string
  /** All its files are whole, but they do not belong together or to this CA. */
  isMisfit: boolean
  /** Static pods, and `kubelet`. */
  users: string[]
  /** Why it cannot be made again on this host. */
  obstacle?: string
}

type Loss = Pick<CredentialFault, 'problem' | 'isMisfit'>

const PARSERS: Record<string, (text: string) => unknown> = {
  crt: (text) => certificatesIn(text)[0],
  key: privateKeyIn,
  pub: (text) => orUndefined(() => createPublicKey(text)) ?? certificatesIn(text)[0],
}

/** The shared files come first, since the others are made from them. */
export function findCredentialFaults(host: HasFiles): CredentialFault[] {
  const { files } = host
  const dir = kubeadmsPkiDir(host)
  const usersOf = findUsers(host)
  const trusted = (ca: AuthorityFile) => certificatesIn(textOfFile(host.files, join(dir, `${ca}.crt`)))
  const issued: { ca: AuthorityFile; isForeign: boolean }[] = []
  const misfit = (ca: AuthorityFile, path: string, cert: string, key: string): Loss | undefined => {
    const [chain, privateKey] = [certificatesIn(cert), privateKeyIn(key)!]
    const isForeign = trusted(ca).length > 0 && !isIssuedBy(chain, trusted(ca))
    issued.push({ ca, isForeign })
    if (isForeign) return { problem: `${path} is from another CA`, isMisfit: true }
    return chain[0]!.checkPrivateKey(privateKey)
      ? undefined
      : { problem: `${path} does not fit its key`, isMisfit: true }
  }
  const ofKubeconfig = (path: string): Loss | undefined => {
    const credentials = wholeKubeconfig(host, path)
    if ('problem' in credentials) return credentials
    const { ca, cert, key } = credentials
    const own = cert && key && misfit('ca', path, cert.toString(), key.toString())
    const trusts = certificatesIn(ca?.toString())
    const isOdd =
      trusts.length > 0 &&
      !trusts.some((each) => trusted('ca').some(({ publicKey }) => publicKey.equals(each.publicKey)))
    return (
      own ?? (isOdd && trusted('ca').length > 0 ? { problem: `${path} trusts another CA`, isMisfit: true } : undefined)
    )
  }

  const faults: CredentialFault[] = []
  const note = (kind: CredentialFault['kind'], name: string, path: string, users: string[], loss: Loss | undefined) =>
    loss && faults.push({ name, kind, path, users, ...loss })
  for (const name of [...AUTHORITIES.map((ca) => `${ca}.crt`), 'ca.key', 'sa.key', 'sa.pub']) {
    const path = join(dir, name)
    if (usersOf(path).length > 0) note('shared', name, path, usersOf(path), lossOf(host, path))
  }
  for (const [name, { ca, flags }] of Object.entries(LEAVES)) {
    const [path, keyPath] = [join(dir, `${name}.crt`), join(dir, `${name}.key`)]
    // kubeadm itself uses the one without flags, to reach the member that it has set up.
    if (usersOf(flags ? path : join(dir, 'etcd/server.crt')).length === 0) continue
    const loss = lossOf(host, path) ?? lossOf(host, keyPath)
    note('leaf', name, path, usersOf(path), loss ?? misfit(ca, path, files.readText(path)!, files.readText(keyPath)!))
  }
  for (const name of isControlPlane(host) ? Object.keys(KUBECONFIGS) : []) {
    const path = `/etc/kubernetes/${name}`
    // Only the first control plane gets super-admin.conf, and its owner is told to move it to a safe place.
    if (name === 'admin.conf' || usersOf(path).length > 0 || files.stat(path))
      note('kubeconfig', name, path, usersOf(path), ofKubeconfig(path))
  }
  const { kubeconfig } = readKubelet(host)
  // Then the fault is in kubelet's flag, and not in the file.
  const isMisnamed = !files.stat(kubeconfig) && files.stat('/etc/kubernetes/kubelet.conf')
  if (hasJoined(host) && !isMisnamed) note('kubelet', 'kubelet.conf', kubeconfig, ['kubelet'], ofKubeconfig(kubeconfig))
  return faults.map((fault) => ({ ...fault, obstacle: obstacleTo(host, dir, fault, issued) }))
}

export function isIssuedBy(chain: X509Certificate[], authorities: X509Certificate[]): boolean {
  return authorities.some(({ publicKey }) => chain.some((link) => link.verify(publicKey)))
}

function obstacleTo(
  host: HasFiles,
  dir: string,
  { kind, name }: CredentialFault,
  issued: { ca: string; isForeign: boolean }[],
) {
  if (kind === 'shared') {
    if (name.endsWith('.key')) return 'a key that all control planes share is never made again'
    return name === 'sa.pub' ? lossOf(host, join(dir, 'sa.key'))?.problem : undefined
  }
  const ca = (LEAVES[name] ?? KUBECONFIGS[name])?.ca ?? 'ca'
  const [path, keyPath] = [join(dir, `${ca}.crt`), join(dir, `${ca}.key`)]
  const own = issued.filter((each) => each.ca === ca)
  const foreign = own.filter(({ isForeign }) => isForeign).length
  if (foreign > 1 && foreign * 2 > own.length)
    return `most certificates here are not from ${path}, so the CA may be the wrong file`
  // Any control plane can sign for a kubelet.
  if (kind === 'kubelet') return undefined
  const key = privateKeyIn(textOfFile(host.files, keyPath))
  const authorities = certificatesIn(textOfFile(host.files, path))
  if (!key) return lossOf(host, keyPath)?.problem
  return authorities.length === 0 || authorities.some((each) => each.checkPrivateKey(key))
    ? undefined
    : `${keyPath} is not the key of ${path}`
}

/** By the flags of kubeadm's pods, and by the files that any other pod mounts, as kube-vip does. */
function findUsers(host: HasFiles): (path: string) => string[] {
  const uses = readStaticPods(host).flatMap((pod) => {
    const paths = CONTROL_PLANE.includes(pod.name)
      ? inputsOf(pod).map(([, path]) => hostPathOf(pod, path))
      : (pod.pod.spec.volumes ?? []).flatMap(({ hostPath }) => hostPath?.path ?? [])
    return paths.map((path) => ({ user: pod.name, path }))
  })
  const clientCa = hasJoined(host) ? kubeletClientCa(host) : undefined
  if (clientCa) uses.push({ user: 'kubelet', path: clientCa })
  const realpath = oncePerKey(host.files.realpath)
  const real = uses.map(({ user, path }) => ({ user, path: realpath(path) }))
  return (path) => unique(real.flatMap((use) => (use.path === realpath(path) ? use.user : [])))
}

/** One that logs in with a token or a plugin needs no certificate. */
function wholeKubeconfig(host: HasFiles, path: string): Credentials | Loss {
  const lost = (problem: string) => ({ problem: `${path} ${problem}`, isMisfit: false })
  const credentials = orUndefined(() => readCredentials(host.files, path))
  if (!credentials) return absenceOf(host, path) ?? lost('does not parse')
  const { server, ca, cert, key } = credentials
  if (!server || !URL.canParse(server)) return lost('names no server')
  if (ca && certificatesIn(ca.toString()).length === 0) return lost('has a CA that does not parse')
  const user = userOf(host.files, path)
  if (['token', 'tokenFile', 'exec', 'auth-provider'].some((field) => user[field])) return { server, ca }
  const fieldLoss = (field: string, ending: string, pem: Buffer | undefined) => {
    if (user[field] && !user[`${field}-data`]) return lossOf(host, resolve(dirname(path), user[field]), ending)
    return PARSERS[ending]!(pem?.toString() ?? '') ? undefined : lost(`has no ${field.replace('-', ' ')} that parses`)
  }
  return fieldLoss('client-certificate', 'crt', cert) ?? fieldLoss('client-key', 'key', key) ?? credentials
}

function lossOf(host: HasFiles, path: string, ending = path.slice(-3)): Loss | undefined {
  const parses = () => PARSERS[ending]!(host.files.readText(path)!)
  return absenceOf(host, path) ?? (parses() ? undefined : { problem: `${path} does not parse`, isMisfit: false })
}

function absenceOf(host: HasFiles, path: string): Loss | undefined {
  const text = textOfFile(host.files, path)
  const missing = host.files.stat(path) ? 'is a folder' : 'is missing'
  const absence = text === undefined ? missing : /[^\s\0]/.test(text) ? undefined : 'is empty'
  return absence && { problem: `${path} ${absence}`, isMisfit: false }
}
