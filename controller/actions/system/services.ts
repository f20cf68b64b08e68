import type { Dict } from '../../../protocol/data.ts'
import { readsResult } from '../../playbook/model.ts'
import type { ControlContext } from '../control/context.ts'

/** A unit's whole status costs far more than the task itself, so the agent is told when nothing will read it. */
export function systemd(args: Dict, { call, job }: ControlContext) {
  return call('systemd', { ...args, unread: !readsResult(job.task) })
}
