import type { Change, Planner } from '#agent/api/plan.ts'
import { findStrayManifests } from '#agent/kubeadm/static-pods.ts'
import { showUnit } from '#agent/os/systemd.ts'
import { refuse } from '#lib/errors.ts'
import type * as specs from './spec.ts'

export const quarantineManifests: Planner<typeof specs.quarantineManifests> = async (_, host) => {
  const found = findStrayManifests(host)
  const changes = found.map(({ stray, original }): Change => {
    if (host.files.realpath(original.path) === stray.path)
      refuse(
        `${original.path} is a link to ${stray.path}, and kubelet loads both`,
        'Put the file in place of the link.',
      )
    return { kind: 'remove', path: stray.path, why: `it defines the same pod as ${original.path}` }
  })
  // A kubelet that sees a manifest go ends its pod, although another file still defines it.
  if (changes.length > 0 && host.live && (await showUnit(host, 'kubelet.service')).ActiveState === 'active')
    changes.unshift({
      kind: 'unit',
      action: 'stop',
      name: 'kubelet',
      temporary: true,
      why: 'its pods keep running',
      inWords: { inPlace: 'the stop of kubelet', undone: 'started kubelet again' },
    })
  return { changes, result: { pods: [...new Set(found.map(({ stray }) => stray.name))] } }
}
