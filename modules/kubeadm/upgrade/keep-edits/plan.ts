import { isDeepStrictEqual } from 'node:util'
import type { Planner } from '#agent/api/plan.ts'
import { listApiServers } from '#agent/kubeadm/api-servers.ts'
import { readClusterConfiguration } from '#agent/kubeadm/kubeadm-config.ts'
import { patchConfiguration, takesRepeatedFlags, withSettings } from '../../settings/cluster-configuration.ts'
import type * as specs from './spec.ts'

export const keepEdits: Planner<typeof specs.keepEdits> = async ({ checked }, host) => {
  const { text, config } = (await readClusterConfiguration(host))!
  const planes = await listApiServers(host)
  if (checked.length < planes.length) return {}
  const moved: string[] = []
  const edited = Object.entries(checked[0]?.settings ?? {}).reduce((from, [component, own]) => {
    const others = checked.map(({ settings }) => settings[component])
    const flags = Object.entries(own.flags).filter(
      ([name, values]) =>
        others.every((each) => isDeepStrictEqual(each?.flags[name], values)) &&
        (values.length === 1 || takesRepeatedFlags(config)),
    )
    const volumes = Object.entries(own.volumes).filter(([name, volume]) =>
      others.every((each) => isDeepStrictEqual(each?.volumes[name], volume)),
    )
    moved.push(...flags.map(([name]) => `--${name}`), ...volumes.map(([name]) => `volume ${name}`))
    return withSettings(from, component, { flags: Object.fromEntries(flags), volumes: Object.fromEntries(volumes) })
  }, text)
  return { changes: patchConfiguration(text, edited, `keep ${moved.join(', ')}`) }
}
