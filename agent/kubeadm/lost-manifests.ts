// Static pods whose manifests are gone or of no use.
import { basename, join } from 'node:path'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import type { HasFiles } from '../api/host.ts'
import { findDamage, type Damage } from '../formats/manifest-damage.ts'
import { textOfFile } from '../os/files.ts'
import { apiServersEtcd } from './etcd-access.ts'
import { DATABASE } from './etcd-data.ts'
import { readKubelet } from './kubelet.ts'
import { findEtcd, isLocalUrl } from './local-etcd.ts'
import { pkiDir } from './pki.ts'
import { commandOf, findStaticPod, isControlPlane, readManifest } from './static-pods.ts'

export interface LostManifest {
  /** The component, or for any other pod the file's name without its ending. */
  name: string
  path: string
  /** Follows the path, where there is no `damage`: "is missing". */
  absence?: string
  damage?: Damage
  /** The file is whole, in the usual folder, but kubelet's settings name another. */
  elsewhere?: string
  /** A backup beside it, which kubelet runs instead. */
  standIn?: string
}

const USUAL_FOLDER = '/etc/kubernetes/manifests'

export function findLostManifests(host: HasFiles): LostManifest[] {
  const folder = readKubelet(host).manifestsDir
  const own = expectedComponents(host).flatMap((name) => lossOf(host, name, join(folder, `${name}.yaml`)) ?? [])
  const others = host.files.list(folder).flatMap((file) => {
    const [name, path] = [/^([^.].*)\.(?:ya?ml|json)$/.exec(file)?.[1], join(folder, file)]
    if (!name || CONTROL_PLANE.includes(name)) return []
    const text = textOfFile(host.files, path)
    // kubelet passes over other files there, such as an audit policy.
    const damage = text && /\bkind"?: *"?Pod\b/.test(text) ? findDamage(text, false) : undefined
    return damage ? { name, path, damage } : []
  })
  return [...own, ...others]
}

/** What a person has to do, where no repair may write the file again. */
export function obstacleToRebuild(
  host: HasFiles,
  { name, path, elsewhere, standIn }: LostManifest,
): string | undefined {
  if (standIn) return `kubelet runs ${standIn} instead. Correct ${path}, or move that file over it.`
  if (elsewhere)
    return `${elsewhere} is whole. Point kubelet's staticPodPath at that folder again, and restart kubelet.`
  if (!CONTROL_PLANE.includes(name)) return `Correct that line, or restore ${path} from another host or a backup.`
  if (name !== 'etcd' || host.files.stat(lostEtcdsDatabase(host))) return undefined
  return `With its manifest alone etcd would start empty, since there is no ${lostEtcdsDatabase(host)}. If its data is in another folder, name that with \`nodemend run fix-manifest -e etcd_data_dir=FOLDER\`. Otherwise run replace-etcd-member, or without a quorum restore-etcd.`
}

/** By what is left of its manifest, and else in kubeadm's usual folder. */
export function lostEtcdsDatabase(host: HasFiles): string {
  const text = textOfFile(host.files, join(readKubelet(host).manifestsDir, 'etcd.yaml'))
  return join(/^[\s"'-]*--data-dir=([^\s"']+)/m.exec(text ?? '')?.[1] ?? '/var/lib/etcd', 'member', DATABASE)
}

function lossOf(host: HasFiles, name: string, usual: string): LostManifest | undefined {
  const found = findStaticPod(host, name)
  const standIn = found && found.path !== usual && !found.stopped && host.files.stat(usual) ? found.path : undefined
  const loss = lossAt(host, name, standIn ? usual : (found?.path ?? usual))
  return loss && { ...loss, standIn }
}

function lossAt(host: HasFiles, name: string, path: string): LostManifest | undefined {
  const text = textOfFile(host.files, path)
  if (text === undefined) {
    const [elsewhere] = readManifest(host, join(USUAL_FOLDER, `${name}.yaml`))
    return { name, path, absence: 'is missing', elsewhere: elsewhere?.path }
  }
  // After a power cut a file may hold only zeros.
  if (!text.replace(/^\s*#.*|[\s\0]/gm, '')) return { name, path, absence: 'is empty' }
  const damage = findDamage(text, true)
  if (damage) return { name, path, damage }
  const other = readManifest(host, path)[0]!
  const runsIt = other.name === name || basename(commandOf(other.pod)[0] ?? '') === name
  return runsIt ? undefined : { name, path, absence: `defines the pod ${other.name} instead` }
}

function expectedComponents(host: HasFiles): string[] {
  const isPlane = isControlPlane(host)
  return CONTROL_PLANE.filter((name) => (name === 'etcd' ? hasEtcdPod(host, isPlane) : isPlane))
}

/** kubeadm issues etcd's own certificate only for a member that it runs. */
function hasEtcdPod(host: HasFiles, isPlane: boolean): boolean {
  const runs = findEtcd(host)?.runs
  if (runs) return runs === 'static-pod'
  if (host.files.stat(join(readKubelet(host).manifestsDir, 'etcd.yaml'))) return true
  const usesOwn = apiServersEtcd(host.files)?.urls.some(isLocalUrl) ?? true
  return isPlane && usesOwn && host.files.stat(join(pkiDir(host), 'etcd/server.crt')) !== undefined
}
