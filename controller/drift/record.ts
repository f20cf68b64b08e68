import { isLostHost, NodemendError, toErrorData } from '#lib/errors.ts'
import { inParallel } from '#lib/parallel.ts'
import { requireHosts } from '../inventory/index.ts'
import type { UserIO } from '../model/options.ts'
import { emptyRecap } from '../run/executor/state.ts'
import { rememberSecretsOf } from '../run/masking.ts'
import { openAgents, type Reading } from '../run/read-hosts.ts'
import { exitStatus } from '../run/session.ts'
import { recordBaseline } from './baseline.ts'

/** Gives the exit status. A host that cannot be read keeps the baseline that it had. */
export async function recordBaselines({ inventory, settings, io }: Reading & { io: UserIO }): Promise<number> {
  rememberSecretsOf(settings)
  const hosts = requireHosts(inventory, settings.limit ?? 'all')
  const { emit, pool } = openAgents('baseline', { settings, io: { ...io, ask: undefined } })
  const recap = emptyRecap()
  await inParallel(hosts, settings.forks, async (host) => {
    if (io.interrupt.aborted) return
    try {
      emit({ type: 'baseline', host, ...(await recordBaseline(host, { inventory, settings, pool })) })
    } catch (thrown) {
      const error = toErrorData(thrown)
      recap[isLostHost(error) ? 'unreachable' : 'failed']++
      emit({ type: 'error', host, error })
    }
  })
  pool.close()
  if (io.interrupt.aborted) throw new NodemendError('interrupted', 'the recording was interrupted')
  return exitStatus([recap])
}
