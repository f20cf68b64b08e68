import { isUtf8 } from 'node:buffer'
import type { BaselineArgs, BaselineEntries, BaselineEntry } from '../../../../protocol/baseline.ts'
import { sha256 } from '../../../../protocol/data.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import { KUBELET_DIR, readKubelet } from '../../../cluster/kubelet.ts'
import { redact } from '../../../formats/redact.ts'
import type { Files } from '../../../host/host.ts'
import type { Planner } from '../../module.ts'

const UNITS = ['kubelet', 'containerd', 'crio', 'docker', 'cri-docker', 'cri-dockerd'].map((name) => `${name}.service`)
const MOST_ENTRIES = 5000
const LONGEST_TEXT = 64 * 1024
const LONGEST_HASHED = 16 * 1024 * 1024

/** What changes on a healthy node: kubeadm's backups, kubelet's rotated certificates, lock files. */
const CHURN = /^\/etc\/kubernetes\/tmp$|\/kubelet-(?:client|server)-[^/]+\.pem$|\.lock$/
/** CNI daemons keep renewing the token in their kubeconfigs. */
const CNI_TOKEN = /^( *token:).*/gm
/** Any other file in /etc/kubernetes may be secret all through, as an encryption configuration is. */
const SHOWN = /\.crt$|^\/etc\/kubernetes\/(?:admin|super-admin|kubelet|scheduler|controller-manager)\.conf$/

/** Notes the files that make a host a node. The controller keeps the notes and compares them. */
export const readBaseline: Planner<BaselineArgs> = ({ known }, { files }) => {
  const { flags, manifestsDir } = readKubelet({ files })
  const configuration = [
    manifestsDir,
    '/etc/cni',
    flags.config,
    flags['config-dir'],
    ...['config.yaml', 'instance-config.yaml', 'kubeadm-flags.env'].map((name) => `${KUBELET_DIR}/${name}`),
    '/etc/default/kubelet',
    '/etc/sysconfig/kubelet',
    ...UNITS.map((unit) => `/etc/systemd/system/multi-user.target.wants/${unit}`),
    ...['/etc', '/usr/local/lib', '/usr/lib', '/lib'].flatMap((prefix) => {
      const folder = files.realpath(`${prefix}/systemd/system`)
      return UNITS.flatMap((unit) => [`${folder}/${unit}`, `${folder}/${unit}.d`])
    }),
  ]
  const entries: BaselineEntries = {}
  let count = 0
  const note = (path: string, shown: boolean, above: string[]): void => {
    const entry = path in entries || CHURN.test(path) ? undefined : entryOf(files, path, shown || SHOWN.test(path))
    if (!entry) return
    if (++count > MOST_ENTRIES) {
      throw new NodemendError('task-failed', `${path}: a baseline holds at most ${MOST_ENTRIES} files`, {
        hint: 'Move what is not configuration elsewhere.',
      })
    }
    entries[path] = entry.hash === known[path] ? { ...entry, text: undefined } : entry
    if (files.stat(path)?.type !== 'directory' || above.includes(files.realpath(path))) return
    for (const name of files.list(path)) note(`${path}/${name}`, shown, [...above, files.realpath(path)])
  }
  for (const path of configuration) if (path) note(files.absolute(path), true, [])
  note('/etc/kubernetes', false, [])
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
  if (!shown || size > LONGEST_TEXT || !isUtf8(bytes)) return { attributes, hash: sha256(bytes) }
  const text = path.startsWith('/etc/cni/') ? bytes.toString().replace(CNI_TOKEN, '$1') : bytes.toString()
  return { attributes, hash: sha256(text), text: redact(text) }
}
