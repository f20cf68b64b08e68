import type { Change, Planner } from '#agent/api/plan.ts'
import { findInstallers } from '#agent/kubeadm/installer.ts'
import { KUBEADM_CONFIG, readClusterConfiguration } from '#agent/kubeadm/kubeadm-config.ts'
import { unique } from '#lib/data.ts'
import { isError } from '#lib/errors.ts'
import { describeCure } from '#protocol/manifest-cure.ts'
import { cureConfiguration, OWED } from '../cures.ts'
import type * as specs from './spec.ts'

export const mendKubeadmConfig: Planner<typeof specs.mendKubeadmConfig> = async (_args, host) => {
  const owed = OWED.read(host)?.cures
  if (!owed) return {}
  let from: string | undefined
  try {
    from = (await readClusterConfiguration(host))?.text
  } catch (error) {
    if (!isError(error, 'api-unreachable')) throw error
    return {
      unverified: [
        'that kubeadm-config is free of the same faults, since the API is down. fix-manifest mends it once the API answers',
      ],
    }
  }
  let to = from
  const made = owed.filter(({ component, cure }) => {
    const before = to
    to &&= cureConfiguration(to, component, cure)
    return to !== before
  })
  const why = unique(made.map(({ cure }) => describeCure(cure))).join('; ')
  const patch: Change = {
    kind: 'api-patch',
    path: KUBEADM_CONFIG,
    edits: [{ at: ['data', 'ClusterConfiguration'], from, to }],
    why,
  }
  return {
    changes: [...(to === from ? [] : [patch]), ...OWED.remove(host)],
    warnings: findInstallers(host).map(
      ({ name }) => `${name} writes the manifests from its own settings. Correct those too.`,
    ),
  }
}
