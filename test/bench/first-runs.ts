// What a fleet costs only once: the upload of the agent and its runtime, and the run that makes every change.
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { current, released, type Build } from './builds.ts'
import { onEach, onLab, runUnchanged, type Fleet } from './fleet.ts'
import { atLeast, describe, medians, ONE_TASK, PLAYBOOK, recapsOf, type Row } from './measure.ts'

const UNDO =
  'systemctl disable --now baseline && rm -r /srv/baseline /etc/systemd/system/baseline.service && systemctl daemon-reload'

export async function firstContact(fleet: Fleet): Promise<Row[]> {
  const contact = (build: Build, isPacked: boolean) => async () => {
    await onEach(fleet, `rm -rf ${build.folder} && sync`)
    if (!isPacked) rmSync(join(build.env.XDG_CACHE_HOME, 'nodemend/packed'), { recursive: true, force: true })
    return runUnchanged(fleet, { build, playbook: ONE_TASK, tasks: 1 })
  }
  const [theirs, unpacked, packed] = await medians(
    3,
    contact(released(), false),
    contact(current, false),
    contact(current, true),
  )
  return [
    { what: 'first contact: the release', measured: describe(theirs) },
    { what: 'first contact, with the runtime yet to be compressed', measured: describe(unpacked) },
    { what: 'first contact, with that kept', measured: describe(packed) },
    atLeast('the former against the release', theirs.seconds / unpacked.seconds, 2, 'times faster'),
    atLeast('the latter against the release', theirs.seconds / packed.seconds, 2, 'times faster'),
  ]
}

export async function changing(fleet: Fleet): Promise<Row[]> {
  const counts = new Set<number>()
  const converge = (build: Build) => async () => {
    await onEach(fleet, UNDO)
    const run = await onLab(fleet, build.run(PLAYBOOK, fleet.inventory), build.env)
    for (const { changed } of recapsOf(run)) counts.add(changed)
    return run
  }
  for (const build of [current, released()]) await runUnchanged(fleet, { build })
  const [ours, theirs] = await medians(7, converge(current), converge(released()))
  return [
    { what: `${[...counts].join(' or ')} changes on each host: the release`, measured: describe(theirs) },
    { what: 'nodemend beside it', measured: describe(ours) },
    atLeast('those changes, against the release', theirs.seconds / ours.seconds, 1, 'times faster'),
  ]
}
