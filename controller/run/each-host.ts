import { isLostHost, toErrorData } from '#lib/errors.ts'
import { inParallel } from '#lib/parallel.ts'
import { targetOf } from '../agents/pool.ts'
import type { Emit } from '../model/events.ts'
import { mask } from '../secrets/index.ts'
import type { Connection } from '../transport/connection.ts'
import { connect, type Target } from '../transport/index.ts'
import { emptyRecap, type RunInput } from './executor/state.ts'
import { hostScope } from './executor/variables.ts'
import { rememberSecretsOf } from './masking.ts'
import { exitStatus } from './session.ts'

/** Work on bare connections, with no agent and no stored run. Gives the exit status. */
export async function forEachHost(
  given: RunInput,
  hosts: string[],
  work: (host: string, connection: Connection, target: Target) => Promise<void>,
): Promise<number> {
  const { settings, io } = given
  rememberSecretsOf(settings)
  const emit: Emit = (event) => io.emit(mask(event))
  const targets = hosts.map((host) => [host, targetOf(host, hostScope(given, host), settings)] as const)
  const recap = emptyRecap()
  await inParallel(targets, settings.forks, async ([host, target]) => {
    let connection: Connection | undefined
    try {
      connection = await connect(target, { emit, ask: io.ask })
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
