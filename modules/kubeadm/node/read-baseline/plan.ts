import type { Files } from '#agent/api/host.ts'
import type { Planner } from '#agent/api/plan.ts'
import { shownText, steadyText } from '#agent/formats/shown-text.ts'
import { KUBELET_DIR, readKubelet } from '#agent/kubeadm/kubelet.ts'
import { sha256 } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import type { BaselineEntries, BaselineEntry } from '#protocol/baseline.ts'
import type * as specs from './spec.ts'

const UNITS = ['kubelet', 'containerd', 'crio', 'docker', 'cri-docker', 'cri-dockerd'].map((name) => `${name}.service`)
const RUNTIME = [
  ...['containerd', 'crio', 'containers', 'docker'].map((name) => `/etc/${name}`),
  ...['containerd', 'crio', 'docker'].flatMap((name) => [`/etc/default/${name}`, `/etc/sysconfig/${name}`]),
]
const KERNEL = ['/etc/sysctl.d', '/etc/sysctl.conf', '/etc/modules-load.d', '/etc/modules']
const MOST_ENTRIES = 5000
const LONGEST_HASHED = 16 * 1024 * 1024

/** What changes on a healthy node: kubeadm's backups, kubelet's rotated certificates, lock files. */
const CHURN = /^\/etc\/kubernetes\/tmp$|\/kubelet-(?:client|server)-[^/]+\.pem$|\.lock$/
/** Any other file in /etc/kubernetes may be secret all through, as an encryption configuration is. */
const SHOWN = /\.crt$|^\/etc\/kubernetes\/(?:admin|super-admin|kubelet|scheduler|controller-manager)\.conf$/
/** The runtime's folders also hold registry logins and keys. */
const RUNTIME_SHOWN = /\.(?:toml|conf)$|\/(?:daemon|policy)\.json$|^\/etc\/(?:default|sysconfig)\//

/** Notes the files that make a host a node. The controller keeps the notes and compares them. */
export const readBaseline: Planner<typeof specs.readBaseline> = ({ known }, { files }) => {
  const { flags, manifestsDir } = readKubelet({ files })
  const configuration = [
    manifestsDir,
    '/etc/cni',
    flags.config,
    flags['config-dir'],
    ...['config.yaml', 'instance-config.yaml', 'kubeadm-flags.env'].map((name) => `${KUBELET_DIR}/${name}`),
    '/etc/default/kubelet',
    '/etc/sysconfig/kubelet',
    ...KERNEL,
    ...UNITS.map((unit) => `/etc/systemd/system/multi-user.target.wants/${unit}`),
    ...['/etc', '/usr/local/lib', '/usr/lib', '/lib'].flatMap((prefix) => {
      const folder = files.realpath(`${prefix}/systemd/system`)
      return UNITS.flatMap((unit) => [`${folder}/${unit}`, `${folder}/${unit}.d`])
    }),
  ]
  const entries: BaselineEntries = {}
  let count = 0
  const note = (path: string, shown: RegExp, above: string[]): void => {
    const isShown = shown.test(path) || SHOWN.test(path)
    const entry = path in entries || CHURN.test(path) ? undefined : entryOf(files, path, isShown)
    if (!entry) return
    if (++count > MOST_ENTRIES) {
      throw new NodemendError('task-failed', `${path}: a baseline holds at most ${MOST_ENTRIES} files`, {
        hint: 'Move what is not configuration elsewhere.',
      })
    }
    const real = files.realpath(path)
    if (entry.hash && real !== path) entry.real = real
    entries[path] = entry.hash === known[path] ? { ...entry, text: undefined } : entry
    if (files.stat(path)?.type !== 'directory' || above.includes(real)) return
    for (const name of files.list(path)) note(`${path}/${name}`, shown, [...above, real])
  }
  for (const path of configuration) if (path) note(files.absolute(path), /^/, [])
  note('/etc/kubernetes', SHOWN, [])
  for (const path of RUNTIME) note(path, RUNTIME_SHOWN, [])
  return { result: { entries } }
}

function entryOf(files: Files, path: string, shown: boolean): BaselineEntry | undefined {
  const link = files.lstat(path)
  if (!link) return undefined
  const { type, mode, uid, gid, size, modified } = files.stat(path) ?? link
  const attributes = `${type} 0${mode.toString(8)} ${uid}:${gid}${link.target ? ` → ${link.target}` : ''}`
  // An enabled unit's link would repeat the unit's own diff.
  if (type !== 'file' || path.includes('.wants/')) return { attributes }
  if (size > LONGEST_HASHED) return { attributes, hash: sha256(`${size} ${modified}`) }
  const bytes = files.read(path) ?? Buffer.alloc(0)
  const text = shown ? steadyText(path, bytes) : undefined
  return text === undefined
    ? { attributes, hash: sha256(bytes) }
    : { attributes, hash: sha256(text), text: shownText(path, text) }
}
