import type { Change, Host, Planner, Wait } from '#agent/api/plan.ts'
import { readDisks } from '#agent/kubeadm/disks.ts'
import { chooseLogs, findLogs, totalOf, type LogFile } from '#agent/kubeadm/log-files.ts'
import { largestFolders } from '#agent/os/disk-usage.ts'
import { refuse } from '#lib/errors.ts'
import { amountOf, leastFree, shortageOf, type Disk, type Measure } from '#protocol/shortage.ts'
import { emptyPlan } from '../../plans.ts'
import type * as specs from './spec.ts'

const WALK_SECONDS = 20

export const freeDisk: Planner<typeof specs.freeDisk> = async ({ include_audit_logs, preflight }, host) => {
  const plan = emptyPlan()
  const chosen = new Set<string>()
  for (const disk of readDisks(host)) {
    for (const measure of (['inodes', 'bytes'] as const).filter((each) => shortageOf(disk, each))) {
      const all = await findLogs(host, disk, measure, WALK_SECONDS)
      const allowed = all.filter(({ isAudit }) => include_audit_logs || !isAudit)
      const logs = chooseLogs(allowed, disk, measure) ?? (await refuseDisk(host, disk, measure, all))
      const fresh = logs.filter(({ path }) => !chosen.has(path))
      for (const log of fresh) chosen.add(log.path)
      plan.changes.push(...fresh.map((log) => changeFor(log, measure)))
      plan.waits.push(hasRoom(host, disk, measure))
      if (disk[measure]!.threshold)
        plan.warnings.push(
          `kubelet keeps DiskPressure for five minutes after ${disk.mount} has room, unless it is set otherwise.`,
        )
    }
  }
  return preflight ? {} : plan
}

/** To delete a file that is still open would free nothing. A log may hold secrets, and is too long for a diff. */
function changeFor({ path, amount, isClosed }: LogFile, measure: Measure): Change {
  const why = measure === 'bytes' ? `frees ${amountOf(amount, measure)}` : undefined
  if (isClosed) return { kind: 'remove', path, discard: true, secret: true, why }
  return { kind: 'command', argv: ['truncate', '-c', '-s', '0', path], repeatable: true, why }
}

async function refuseDisk(host: Host, disk: Disk, measure: Measure, logs: LogFile[]): Promise<never> {
  const room = disk[measure]!
  const lack = `${disk.mount} lacks ${amountOf(Math.ceil(leastFree(room, measure) - room.free), measure)}`
  if (chooseLogs(logs, disk, measure))
    refuse(`${lack}, and only audit logs could give that`, 'Move them elsewhere, or add `-e include_audit_logs=true`.')
  const { largest } = await largestFolders(host.files, disk.mount, measure, WALK_SECONDS)
  const names = largest.map(({ path, amount }) => `${path} (${amountOf(amount, measure)})`)
  return refuse(
    `${lack}, and logs take only ${amountOf(totalOf(logs), measure)} of it. The largest are ${names.join(', ')}`,
    'Move or delete what you can spare, or grow the file system. Nothing was deleted.',
  )
}

function hasRoom(host: Host, { mount }: Disk, measure: Measure): Wait {
  return {
    what: `${mount} to have room`,
    timeout: 20,
    hint: 'A program may still hold a deleted log open, which `lsof +L1` shows, or may be filling the disk again.',
    until() {
      const disk = readDisks(host).find((each) => each.mount === mount)
      return !disk || !shortageOf(disk, measure) || `it has ${amountOf(disk[measure]!.free, measure)} free`
    },
  }
}
