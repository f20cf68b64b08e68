import type { Dict } from '../../protocol/data.ts'
import { NodemendError } from '../../protocol/errors.ts'
import { inParallel } from '../run/fleet.ts'
import type { ActionContext } from './action.ts'

const AT_ONCE = 20

/** What a module that only reads says on every other host of the inventory. `silent` are those that gave no answer. */
export async function askOtherHosts<Result>(
  { host, inventory, readOn }: ActionContext,
  module: string,
  args?: Dict,
): Promise<{ answers: [host: string, result: Result][]; silent: string[] }> {
  const others = inventory.hostNames.filter((name) => name !== host)
  const results = new Map<string, Result>()
  await inParallel(others, AT_ONCE, async (name) => {
    try {
      results.set(name, (await readOn(name, module, args)) as Result)
    } catch (error) {
      if (!(error instanceof NodemendError)) throw error
    }
  })
  return {
    answers: others.flatMap((name) => (results.has(name) ? [[name, results.get(name)!] as [string, Result]] : [])),
    silent: others.filter((name) => !results.has(name)),
  }
}
