import { readsResult } from '#controller/playbook/model.ts'
import type { Action } from '#controller/run/executor/action.ts'
import * as specs from './spec.ts'

const FOR_INIT_SCRIPTS = ['arguments', 'pattern', 'runlevel', 'sleep'] as const

/** A unit's whole status costs far more than the task itself, so the agent is told when nothing will read it. */
export const systemd: Action<typeof specs.systemd> = (args, { call, hostTask }) =>
  call(specs.systemd, { ...args, unread: !readsResult(hostTask.task) })

export const service: Action<typeof specs.service> = async (args, context) => {
  const reply = await systemd(args, context)
  const unused = FOR_INIT_SCRIPTS.filter((name) => args[name] !== undefined)
  const warnings = unused.map((name) => `\`${name}\` is ignored, since systemd has no use for it`)
  return { ...reply, warnings: [...(reply.warnings ?? []), ...warnings] }
}
