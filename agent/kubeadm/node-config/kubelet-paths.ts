// The settings with which kubelet looks for something where it is not.
import { dirname, resolve } from 'node:path'
import { listSome } from '#lib/words.ts'
import type { Files } from '../../api/host.ts'
import { isLoopback, parseAddress } from '../../formats/address.ts'
import { parseToml } from '../../formats/toml.ts'
import { criSocket, DOCKERSHIM, joinedEndpoint, readKubelet } from '../kubelet.ts'
import { podsIn } from '../static-pods.ts'
import { unitText } from '../units.ts'
import { containerdSocket, readContainerd } from './containerd-config.ts'
import type { Fault } from './examine.ts'
import { placeOfFlag } from './kubelet-flags.ts'
import { RESOLVED_UPSTREAMS } from './kubelet-template.ts'
import { settingOf, type KubeletView } from './kubelet-view.ts'

const MANIFESTS = '/etc/kubernetes/manifests'
/** kubelet does not start without what these name. Certificates and kubeconfigs have checks of their own. */
const FILE_FLAGS = ['image-credential-provider-config', 'image-credential-provider-bin-dir', 'config-dir']
const RESOLVER_FILES = [
  RESOLVED_UPSTREAMS,
  '/run/NetworkManager/no-stub-resolv.conf',
  '/run/resolvconf/resolv.conf',
  '/etc/resolv.conf',
]

export function missingFile({ files }: KubeletView): Fault | undefined {
  const { flags } = readKubelet({ files })
  const names = FILE_FLAGS.filter((name) => flags[name]?.startsWith('/') && !files.stat(flags[name]))
  if (names.length === 0) return undefined
  return {
    kind: 'kubelet-missing-file',
    subject: 'flags',
    message: 'A flag of kubelet names a file that is missing',
    evidence: names.map(
      (name) => `${flags[name]} is missing, and --${name} names it (${placeOfFlag(files, `--${name}`)})`,
    ),
    advice: 'Restore the file, or correct or remove the flag. Then restart kubelet.',
  }
}

export function wrongSocket(view: KubeletView): Fault | undefined {
  const { files } = view
  const socket = criSocket(view)
  const setting = settingOf(files, 'container-runtime-endpoint', 'containerRuntimeEndpoint')
  // kubelet makes dockershim's socket itself.
  if ((socket === DOCKERSHIM && unitText(files, 'docker')) || !setting.value || isSocket(files, socket) || !view.live)
    return undefined
  const sockets = {
    containerd: containerdSocket(files, readContainerd(view, parseToml(''))),
    crio: '/run/crio/crio.sock',
    'cri-docker': '/run/cri-dockerd.sock',
    'cri-dockerd': '/run/cri-dockerd.sock',
  }
  const installed = Object.entries(sockets).flatMap(([service, path]) => (unitText(files, service) ? path : []))
  const isSame = (one: string, other: string | undefined) =>
    other !== undefined && files.realpath(one) === files.realpath(other)
  // The socket of a runtime that is down is the right one.
  if (installed.some((path) => isSame(path, socket))) return undefined
  const open = installed.filter((path) => isSocket(files, path))
  const joined = joinedEndpoint(files)?.replace(/^unix:\/\//, '')
  const [right] = open.length > 1 ? open.filter((path) => isSame(path, joined)) : open
  if (open.length === 0) return undefined
  return {
    kind: 'runtime-socket',
    subject: 'endpoint',
    message: 'kubelet looks for the container runtime at a socket that does not exist',
    evidence: [`it is given ${setting.value} (${setting.source()})`, `there is ${open.join(', ')}`],
    advice:
      'Give it the socket of the runtime that its pods run in, or start the runtime that it names. Then restart kubelet.',
    cure: () =>
      right
        ? { why: `use ${right}`, files: setting.set(`unix://${isSame(right, joined) ? joined : right}`) }
        : undefined,
  }
}

function isSocket(files: Files, path: string): boolean {
  return path.startsWith('/') && files.stat(path)?.type === 'other'
}

export function wrongStaticPodPath(view: KubeletView): Fault | undefined {
  const { files } = view
  const { flags } = readKubelet(view)
  const setting = settingOf(files, 'pod-manifest-path', 'staticPodPath')
  const folder = setting.value && resolve(dirname(flags.config ?? '/'), setting.value)
  if (!flags.config || (folder && files.realpath(folder) === files.realpath(MANIFESTS))) return undefined
  const ignored = podsIn(view, MANIFESTS).map(({ name }) => name)
  if (ignored.length === 0 || (folder && (files.stat(folder)?.type === 'file' || podsIn(view, folder).length > 0)))
    return undefined
  return {
    kind: 'static-pod-path',
    subject: ignored.join(','),
    message: 'kubelet does not look for static pods where their manifests are',
    evidence: [
      folder ? `it looks in ${folder}, which has none (${setting.source()})` : setting.source(),
      `${MANIFESTS} has ${listSome(ignored)}`,
    ],
    advice: `Set staticPodPath to ${MANIFESTS}, and restart kubelet.`,
    cure: () => ({ why: `load static pods from ${MANIFESTS}`, files: setting.set(MANIFESTS) }),
  }
}

export function unusableResolvConf({ files, live, needsResolvers }: KubeletView): Fault | undefined {
  const setting = settingOf(files, 'resolv-conf', 'resolvConf')
  const path = setting.value ?? '/etc/resolv.conf'
  // An empty setting hands pods no resolver, on purpose. /run is empty on a host that does not run.
  const fault = path.startsWith('/') && (live || files.stat(path)) ? resolverFault(files, path) : undefined
  const isMissing = !files.stat(path)
  if (!fault || !(isMissing || needsResolvers)) return undefined
  const right = RESOLVER_FILES.find((each) => !resolverFault(files, each))
  return {
    kind: 'resolv-conf',
    subject: isMissing ? 'missing' : 'servers',
    message: isMissing
      ? 'The resolv.conf that kubelet hands to pods is missing'
      : 'The resolv.conf that kubelet hands to pods has no resolver that they can use',
    evidence: [`${path} ${fault}`, setting.value ? `${setting.source()} names it` : "that is kubelet's default"],
    advice:
      'Set resolvConf to a file with the real resolvers, restart kubelet, and delete the pods of CoreDNS. Leave `loop` in the Corefile.',
    cure: () => (right ? { why: `hand pods ${right}`, files: setting.set(right) } : undefined),
  }
}

export function resolverFault(files: Files, path: string): string | undefined {
  const text = files.stat(path)?.type === 'directory' ? '' : files.readText(path)
  if (text === undefined) return 'is missing'
  const servers = [...text.matchAll(/^[ \t]*nameserver[ \t]+([^\s%]+)/gm)].flatMap(
    (match) => parseAddress(match[1]!) ?? [],
  )
  if (servers.length === 0) return 'names no nameserver'
  return servers.every(isLoopback)
    ? `names only ${servers.map(({ text: each }) => each).join(', ')}, which in a pod is the pod itself`
    : undefined
}
