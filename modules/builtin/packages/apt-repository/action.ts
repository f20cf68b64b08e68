import type { Action } from '#controller/run/executor/action.ts'
import { rememberCredentials } from '../../files/credentials.ts'
import { refreshLists } from '../apt/refresh.ts'
import * as specs from './spec.ts'

export const aptRepository: Action<typeof specs.aptRepository> = async (args, context) => {
  for (const url of args.repo.split(/\s+/)) rememberCredentials({ url })
  const edited = await context.call(specs.aptRepository, args)
  const { former = [], ...result } = edited.result
  if (edited.error || !result.changed || !args.update_cache || !context.live) return { ...edited, result }
  const { error, changes } = await refreshLists(context, args)
  if (!error) return { ...edited, result, changes: [...edited.changes, ...changes] }
  if (error.code !== 'task-failed') return { ...edited, result, error }
  const restored = await context.call(specs.restoreAptSources, { former })
  const hint = "The sources are as they were. Check the repository's address and key."
  return { result: { changed: Boolean(restored.error) }, error: restored.error ?? { ...error, hint } }
}
