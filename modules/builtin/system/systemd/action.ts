import { readsResult } from '#controller/playbook/model.ts'
import type { Action } from '#controller/run/executor/action.ts'
import * as specs from './spec.ts'

/** A unit's whole status costs far more than the task itself, so the agent is told when nothing will read it. */
export const systemd: Action<typeof specs.systemd> = (args, { call, hostTask }) =>
  call(specs.systemd, { ...args, unread: !readsResult(hostTask.task) })

export const service: Action<typeof specs.service> = (args, context) =>
  systemd({ ...args, daemon_reexec: false }, context)
