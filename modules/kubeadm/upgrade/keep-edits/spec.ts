import { defineSpec, listOf, required } from '#protocol/spec.ts'
import { madeBy } from '../../arguments.ts'
import type { ComponentSettings } from '#protocol/control-plane.ts'

export const keepEdits = defineSpec({
  name: 'keep_edits',
  about: 'Moves into kubeadm-config the flags and volumes that every control plane has been given alike by hand.',
  args: {
    checked: required(
      listOf(madeBy<{ settings: Record<string, ComponentSettings> }>('check_upgrade', 'settings')),
      'The result of `check_upgrade` on each control plane. Nothing is moved unless the cluster has as many.',
    ),
  },
  cluster: true,
})
