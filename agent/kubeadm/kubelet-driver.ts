// kubelet's cgroup driver.
import type { HasFiles, Host } from '../api/host.ts'
import { kubeletCommand } from './kubelet-command.ts'
import { readKubelet } from './kubelet.ts'

const GATE = 'KubeletCgroupDriverFromCRI'
/** The minor version since which that gate is on. */
const ASKS_BY_DEFAULT = 31

/** Undefined if that was in the lost part of its configuration. */
export function kubeletDriver(host: HasFiles): string | undefined {
  const { flags, config, isConfigLost } = readKubelet(host)
  return flags['cgroup-driver'] ?? config.cgroupDriver ?? (isConfigLost ? undefined : 'cgroupfs')
}

/** Whether it takes the driver of a runtime that can tell. Also true if its version is not known, so that no mismatch is made up. */
export async function asksRuntimeForDriver(host: Host): Promise<boolean> {
  const { flags, config } = readKubelet(host)
  const flag = new RegExp(`${GATE}=(\\w+)`).exec(flags['feature-gates'] ?? '')?.[1]
  const gate = flag ? flag === 'true' : config.featureGates?.[GATE]
  if (gate !== undefined) return gate
  const { stdout } = await host.query([kubeletCommand(host.files)[0] ?? 'kubelet', '--version'])
  return !(Number(/ v1\.(\d+)\./.exec(stdout)?.[1]) < ASKS_BY_DEFAULT)
}
