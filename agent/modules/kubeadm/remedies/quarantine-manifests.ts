import type { Change } from '../../../../protocol/change.ts'
import { NodemendError } from '../../../../protocol/errors.ts'
import type { quarantineManifests as spec } from '../../../../protocol/modules/remedies.ts'
import { findStrayManifests } from '../../../cluster/static-pods.ts'
import { showUnit } from '../../../host/systemd.ts'
import type { Module } from '../../module.ts'

export const quarantineManifests: Module<typeof spec> = async (_, host) => {
  const found = findStrayManifests(host)
  const changes = found.map(({ stray, original }): Change => {
    if (host.files.realpath(original.path) === stray.path) {
      throw new NodemendError('refused', `${original.path} is a link to ${stray.path}, and kubelet loads both`, {
        hint: 'Put the file in place of the link.',
      })
    }
    return { kind: 'remove', path: stray.path, why: `it defines the same pod as ${original.path}` }
  })
  // A kubelet that sees a manifest go ends its pod, although another file still defines it.
  if (changes.length > 0 && host.live && (await showUnit(host, 'kubelet.service')).ActiveState === 'active')
    changes.unshift({ kind: 'unit', action: 'stop', name: 'kubelet', temporary: true, why: 'its pods keep running' })
  return { changes, result: { pods: [...new Set(found.map(({ stray }) => stray.name))] } }
}
