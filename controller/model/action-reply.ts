import type { TaskReply } from '#protocol/messages.ts'

export interface ActionReply extends Partial<TaskReply> {
  /** Shown to the operator at any verbosity. */
  message?: string
}
