// The findings of disk-space and disk-inodes.
import { PART, type Draft, type NodeFacts } from '#controller/doctor/check.ts'
import type { Facts } from '#protocol/health.ts'
import { amountOf, shortageOf, type Measure } from '#protocol/shortage.ts'
import { partsOn, roomOn } from './parts.ts'

const NOUNS = { bytes: 'space', inodes: 'inodes' }

export function shortDisks({ host, disks = [] }: NodeFacts, measure: Measure): Draft[] {
  return disks.flatMap((disk): Draft | [] => {
    const shortage = shortageOf(disk, measure)
    if (!shortage) return []
    const { mount, holds } = disk
    const noun = NOUNS[measure]
    const isEvicting = disk[measure]!.threshold !== undefined
    const stopped = shortage === 'full' ? partsOn(Object.keys(holds)) : isEvicting ? [PART.pods] : []
    return {
      subject: mount,
      severity: shortage === 'low' ? 'warning' : 'error',
      message: {
        full: `${mount} has run out of ${noun}`,
        evicting: `${mount} has so ${measure === 'bytes' ? 'little' : 'few'} ${noun} left that kubelet evicts pods`,
        low: `${mount} is running out of ${noun}`,
      }[shortage],
      evidence: evidenceOf(disk, measure),
      symptoms: [
        ...(shortage === 'full' ? ['writes fail with "no space left on device"'] : []),
        ...(isEvicting ? ['pods are evicted for DiskPressure, and no new one is scheduled there'] : []),
      ],
      ...remedyOf(host, disk, measure),
      breaks: [...stopped, ...Object.values(holds).map(roomOn)],
    }
  })
}

function evidenceOf(disk: Facts['disks'][number], measure: Measure): string[] {
  const { total, free, threshold } = disk[measure]!
  const filling = disk.filling?.[measure]
  const shown = (amount: number) => amountOf(amount, measure)
  const largest = filling?.largest.map(({ path, amount }) => `${path} (${shown(amount)})`) ?? []
  return [
    `${measure === 'bytes' ? shown(free) : free} of ${shown(total)} free (${Math.floor((free / total) * 100)}%), for ${Object.values(disk.holds).join(', ')}`,
    ...(threshold ? [`kubelet evicts below ${shown(threshold.amount)} (${threshold.setting})`] : []),
    ...(largest.length > 0
      ? [`the largest${filling!.isPartial ? ', as far as counted' : ''}: ${largest.join(', ')}`]
      : []),
    ...(filling?.inLogs ? [`logs that can go: ${shown(filling.inLogs)}`] : []),
  ]
}

function remedyOf(host: string, disk: Facts['disks'][number], measure: Measure): Pick<Draft, 'repair' | 'advice'> {
  const { logsSuffice, spareStateDir } = disk.filling?.[measure] ?? {}
  if (logsSuffice === true)
    return {
      repair: { playbook: 'free-disk', hosts: [host], ...(spareStateDir && { vars: { nodemend_dir: spareStateDir } }) },
    }
  if (logsSuffice)
    return {
      advice:
        'Audit logs fill it. Move them elsewhere, or let free-disk delete them with `-e include_audit_logs=true`.',
    }
  return {
    advice:
      'Logs are not what fills it. Move or delete what you can spare, or grow the file system. ' +
      `Delete nothing by hand in the folders of etcd or the runtime. If the sizes do not add up, \`lsof +L1\` lists deleted files that are still open.`,
  }
}
