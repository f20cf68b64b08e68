import { defineSpec, required, signature } from '#protocol/spec.ts'
import type { ComponentSettings } from '#protocol/control-plane.ts'
import { skip, upgradePlan } from '../model.ts'

export const checkUpgrade = defineSpec({
  name: 'check_upgrade',
  about:
    'Fails with all that would break on this node: flags and feature gates that the new programs reject, removed APIs ' +
    'that are in use, the runtime, cgroups and etcd. It needs `fetch_release` and `pull_release_images` for each version.',
  args: { upgrade: required(upgradePlan, 'The plan.'), skip },
  returns: {
    kept: 'The edits that an upgrade by hand would lose, and that this one keeps.',
    settings: 'Those of them that kubeadm-config could hold, for `keep_edits`.',
  },
  driftResult: { kept: [], settings: {} },
  agent: signature<{ host: string }, { kept: string[]; settings: Record<string, ComponentSettings> }>(),
})
