import type { ActionContext } from '#controller/run/executor/action.ts'
import type { TaskReply } from '#protocol/messages.ts'
import { pause } from '../../keep-trying.ts'
import type { refreshRetries } from '../arguments.ts'
import { aptRefresh } from './spec.ts'

type Settings = Record<keyof typeof refreshRetries, number> & { cache_valid_time?: number; lock_timeout?: number }

/** Refreshes the package lists. A try that only found them locked does not count. */
export async function refreshLists(context: ActionContext, settings: Settings): Promise<TaskReply> {
  const { cache_valid_time = 0, lock_timeout = 60, update_cache_retries: tries } = settings
  const lockDeadline = Date.now() + lock_timeout * 1000
  for (let failures = 0; ;) {
    const reply = await context.call(aptRefresh, { cache_valid_time })
    const { error } = reply
    if (error?.code !== 'task-failed' || /status 127|Permission denied/.test(error.message)) return reply
    const isLocked = error.message.includes('Could not get lock') && Date.now() < lockDeadline
    if (!isLocked && ++failures >= tries) {
      return {
        ...reply,
        error: { ...error, message: `Failed to update apt cache after ${tries} retries: ${error.message}` },
      }
    }
    context.progress(isLocked ? "waiting for apt's lock" : 'the package lists could not be refreshed; trying again')
    await pause(isLocked ? 1 : Math.min(2 ** (failures - 1), settings.update_cache_retry_max_delay), context)
  }
}
