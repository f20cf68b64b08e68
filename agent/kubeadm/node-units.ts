// The units that a node cannot do without, and whether the next boot starts them.
import type { HasFiles, Host } from '../api/host.ts'
import { showUnit, unitStates } from '../os/systemd.ts'
import { wantedUnits } from './boot-config.ts'
import { criSocket, readKubelet, runtimeService } from './kubelet.ts'
import { findEtcd } from './local-etcd.ts'
import { isControlPlane } from './static-pods.ts'

export interface NodeUnit {
  name: string
  /** systemd's `ActiveState`. */
  state: string
  /** Why no boot would start it. */
  fault?: 'masked' | 'disabled'
  /** Of one that is masked: it was enabled before that. */
  isEnabled?: boolean
}

const NOT_AT_BOOT = ['disabled', 'enabled-runtime', 'linked', 'linked-runtime']
/** systemd goes on listing these until it is reloaded, though the link that enabled the unit is gone. */
const BOOT_TARGET = /^(?:multi-user|graphical|default)\.target$/

export function isNode(host: HasFiles): boolean {
  return host.files.stat(readKubelet(host).kubeconfig) !== undefined || isControlPlane(host)
}

/** Its kubelet has nothing to run yet. */
export function isBare(host: HasFiles): boolean {
  return !isNode(host) && findEtcd(host)?.runs !== 'static-pod'
}

/** In the order in which they start. */
export function nodeServices(host: HasFiles): string[] {
  const runtime = runtimeService(criSocket(host), host.files)
  return [...new Set([runtime.includes('docker') ? 'docker' : runtime, runtime, 'kubelet'])]
}

/** Those that are not installed are left out. */
export async function readUnits(host: Host, names: string[]): Promise<NodeUnit[]> {
  const units = names.map(async (name): Promise<NodeUnit[]> => {
    const { LoadState, ActiveState: state = '', UnitFileState = '' } = await unitStates(host, name)
    if (LoadState === 'not-found') return []
    if (LoadState === 'masked' || UnitFileState.startsWith('masked'))
      return [{ name, state, fault: 'masked', isEnabled: wantedUnits(host.files).includes(`${name}.service`) }]
    const isDisabled = NOT_AT_BOOT.includes(UnitFileState) && !(await isPulledIn(host, name))
    return [{ name, state, fault: isDisabled ? 'disabled' : undefined }]
  })
  return (await Promise.all(units)).flat()
}

/** As containerd is by Docker or by kubespray's kubelet, and cri-dockerd by its socket. */
async function isPulledIn(host: Host, name: string): Promise<boolean> {
  const { WantedBy, RequiredBy, BoundBy, TriggeredBy } = await showUnit(host, `${name}.service`)
  const others = [WantedBy, RequiredBy, BoundBy, TriggeredBy].flatMap((list) => list?.match(/\S+/g) ?? [])
  const states = others.filter((unit) => !BOOT_TARGET.test(unit)).map((unit) => unitStates(host, unit))
  return (await Promise.all(states)).some(
    ({ UnitFileState, ActiveState }) => UnitFileState === 'enabled' || ActiveState === 'active',
  )
}
