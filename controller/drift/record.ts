import { randomUUID } from 'node:crypto'
import { NodemendError, toErrorData } from '../../protocol/errors.ts'
import type { Emit } from '../events.ts'
import { requireHosts, type Inventory } from '../inventory/index.ts'
import { Fleet, inParallel } from '../run/fleet.ts'
import type { Operator, RunSettings } from '../run/options.ts'
import { isLostHost } from '../run/perform.ts'
import { rememberSecretsOf } from '../run/masking.ts'
import { exitStatus } from '../run/proceedings.ts'
import { emptyRecap } from '../run/state.ts'
import { mask } from '../secrets.ts'
import { recordBaseline } from './baseline.ts'

/** Gives the exit status. A host that cannot be read keeps the baseline that it had. */
export async function recordBaselines({
  inventory,
  settings,
  operator,
}: {
  inventory: Inventory
  settings: RunSettings
  operator: Operator
}): Promise<number> {
  rememberSecretsOf(settings)
  const hosts = requireHosts(inventory, settings.limit ?? 'all')
  const emit: Emit = (event) => operator.emit(mask(event))
  const fleet = new Fleet({ id: randomUUID(), playbook: 'baseline' }, settings, { emit })
  const recap = emptyRecap()
  await inParallel(hosts, settings.forks, async (host) => {
    if (operator.interrupt.aborted) return
    try {
      emit({ type: 'baseline', host, ...(await recordBaseline(host, { inventory, settings, fleet })) })
    } catch (thrown) {
      const error = toErrorData(thrown)
      recap[isLostHost(error) ? 'unreachable' : 'failed']++
      emit({ type: 'error', host, error })
    }
  })
  fleet.close()
  if (operator.interrupt.aborted) throw new NodemendError('interrupted', 'the recording was interrupted')
  return exitStatus([recap])
}
