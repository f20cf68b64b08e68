import type { Scope } from '../../template/index.ts'
import { asyncOf, timeLimitOf } from './async.ts'
import { flagOf, notifiedBy, textOf } from './keywords.ts'
import { playDefaultsOf } from './play-defaults.ts'
import type { HostTask, Turn } from './state.ts'
import { isNeverChanged } from './step.ts'

/** A task with its keywords evaluated for one host and item. `isDue` says that a real run would surely get this far. */
export function hostTaskOf(turn: Turn, scope: Scope, isDue: boolean): HostTask {
  const { block, task, name, order, host, otherHosts, laterItems } = turn
  const { run } = block
  const { settings, preview } = run
  const { keywords } = task
  const checkMode = flagOf(keywords.checkMode, scope, 'check_mode')
  const insists = checkMode === false && (isNeverChanged(task) || (!preview && isDue))
  const mode = settings.check || preview ? (insists ? 'unjournaled' : 'check') : checkMode ? 'check' : 'apply'
  const notify = notifiedBy(task, scope)
  const delegate = textOf(keywords.delegateTo, scope) || undefined
  const defaults = playDefaultsOf(block.run, block.batch.play)
  const hidden = flagOf(keywords.noLog, scope, 'no_log') ?? defaults.noLog ?? false
  const async = asyncOf(task, scope, defaults)
  const timeout = keywords.timeout ?? (async ? timeLimitOf(async) : defaults.taskTimeout)
  const timed = timeout === keywords.timeout ? task : { ...task, keywords: { ...keywords, timeout } }
  // Adding to a spread object is slow, and every task of every host comes by here.
  return {
    block,
    name,
    order,
    host,
    otherHosts,
    laterItems,
    task: timed,
    run,
    scope,
    mode,
    notify,
    delegate,
    hidden,
    async,
  }
}
