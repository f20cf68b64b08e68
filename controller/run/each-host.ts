import { toErrorData } from '../../protocol/errors.ts'
import type { Emit } from '../events.ts'
import type { Inventory } from '../inventory/index.ts'
import { mask } from '../secrets.ts'
import type { Connection } from '../transport/connection.ts'
import { connect, type Target } from '../transport/index.ts'
import { inParallel, targetOf } from './fleet.ts'
import type { Operator, RunSettings } from './options.ts'
import { isLostHost } from './perform.ts'
import { rememberSecretsOf } from './masking.ts'
import { exitStatus } from './proceedings.ts'
import { emptyRecap } from './state.ts'
import { hostScope } from './variables.ts'

/** Work on bare connections, with no agent and no stored run. Gives the exit status. */
export async function forEachHost(
  given: { inventory: Inventory; settings: RunSettings; operator: Operator },
  hosts: string[],
  work: (host: string, connection: Connection, target: Target) => Promise<void>,
): Promise<number> {
  const { settings, operator } = given
  rememberSecretsOf(settings)
  const emit: Emit = (event) => operator.emit(mask(event))
  const targets = hosts.map((host) => [host, targetOf(host, hostScope(given, host), settings)] as const)
  const recap = emptyRecap()
  await inParallel(targets, settings.forks, async ([host, target]) => {
    let connection: Connection | undefined
    try {
      connection = await connect(target, { emit, ask: operator.ask })
      await work(host, connection, target)
    } catch (thrown) {
      const error = toErrorData(thrown)
      recap[isLostHost(error) ? 'unreachable' : 'failed']++
      emit({ type: 'error', host, error })
    } finally {
      connection?.close()
    }
  })
  return exitStatus([recap])
}
