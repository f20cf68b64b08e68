// An upgrade replaces the bundled playbooks, so the replies that a broken-off run recorded no longer fit their steps.
// The bundled repairs converge, so `resume` starts a new run with the stored settings, through every gate and question.
import { dirname } from 'node:path'
import { toFlag } from '#protocol/argument-types.ts'
import type { UserIO } from '../model/options.ts'
import { declaredVariables } from '../playbook/argument-specs.ts'
import type { RunRecord } from '../store/history.ts'
import { givenValues, type Given } from './variable-check.ts'

/** Why a new run of the changed playbook cannot stand in for a resume, and what to do instead. */
export function obstacleToFreshRun(record: RunRecord, given: Given): [why: string, hint: string] | undefined {
  const { playbook, settings } = given
  if (playbook.plays[0]!.spec?.original !== dirname(playbook.path))
    return [`${record.playbook.path} has been edited since`, 'Run the playbook again; what is done is not done twice.']
  const because = (reason: string): [string, string] => [
    `${playbook.name} has changed since, and ${reason}`,
    `See how far it came with \`nodemend runs ${record.id}\`, and run ${playbook.name} with --limit for the hosts that are left.`,
  ]
  if (record.status === 'ok') return ['it has ended well', `Use \`nodemend run ${playbook.name}\` to run it again.`]
  if (settings.startAtTask !== undefined) return because('--start-at-task would take a new run past its checks')
  for (const { name, isPath } of declaredVariables(playbook)) {
    const values = givenValues(given, name, record.hosts)
    if (isPath && values.length > 0) return because(`a new run would repeat your tasks in \`${name}\``)
    // It turns off the notes by which a repair knows the nodes that it has finished.
    if (name === 'again' && values.some((value) => toFlag(value) !== false))
      return because('with `again` a new run would repeat the nodes that are done')
  }
  return undefined
}

export function announceFreshRun({ id, playbook }: RunRecord, freshId: string, { emit }: UserIO): void {
  const message =
    `${playbook.name} has changed since run ${id}, as it does with an upgrade. The new run ${freshId} takes over with ` +
    `the same settings, and checks and asks again. To undo both, roll back ${freshId} first, and then ${id}.`
  emit({ type: 'warning', message })
}
