// What a host keeps while its address is being changed. It needs neither the agent nor the controller to go back.
import type { HasFiles } from '../api/host.ts'

/** Not in the state folder, which may be uninstalled, or mounted over the very network that is in doubt. */
export const TRIAL_FOLDER = '/etc/nodemend-address'
export const TRIAL_SCRIPT = `${TRIAL_FOLDER}/run`
export const TRIAL_UNIT = '/etc/systemd/system/nodemend-address.service'
export const TRIAL_UNIT_LINK = '/etc/systemd/system/multi-user.target.wants/nodemend-address.service'

export function isOnTrial({ files }: HasFiles): boolean {
  return files.stat(`${TRIAL_FOLDER}/trial`) !== undefined
}

/** The address that the host adds at each boot, beside those of its network manager. */
export function readExtraAddress({ files }: HasFiles) {
  const script = files.readText(`${TRIAL_FOLDER}/extra`) ?? ''
  const [, address, prefix] = /^ip addr replace ([\d.]+)\/(\d+) /m.exec(script) ?? []
  return address ? { address, prefix: Number(prefix), lines: script.trimEnd().split('\n') } : undefined
}
