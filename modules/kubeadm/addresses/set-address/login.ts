// The new login that confirms a change of address.
import type { ActionContext } from '#controller/run/executor/action.ts'
import type { Connection } from '#controller/transport/connection.ts'
import { connect } from '#controller/transport/index.ts'
import { targetAt } from '#controller/transport/other-addresses.ts'
import { isError } from '#lib/errors.ts'
import { unlessAborted } from '#lib/stopping.ts'
import { answerWithin, pause } from '../../../builtin/keep-trying.ts'
import { BOOT_ID_PATH } from '../../../builtin/system/boot-id.ts'
import type { AddressMove } from '../move.ts'

const SECONDS_A_TRY = 10

/** Gives true once the task's connection goes that way, or else why the last try before the deadline failed. */
export type LogIn = (deadline: number) => Promise<true | string>

/** Looks at the present connection, so it comes before the change. */
export async function prepareLogin({ from, to }: AddressMove, context: ActionContext): Promise<LogIn> {
  const client = context.clientFor(context.worker)
  const before = await whereIs(await context.connection())
  // Over a management network the moved address may be out of the controller's reach, and no login depends on it.
  const address = [from.address, to.address].includes(before.address) ? to.address : undefined
  const target = address ? targetAt(client.target, address) : client.target

  async function attempt(): Promise<true | string> {
    try {
      const connection = await connect(target, { emit: context.run.emit })
      const { bootId } = await whereIs(connection).finally(connection.close)
      // Cloned machines share a host key.
      return bootId === before.bootId || 'another machine answers there, or the host has rebooted'
    } catch (error) {
      if (isError(error, 'host-key')) return 'a machine with another host key answers there'
      throw error
    }
  }
  return async (deadline) => {
    for (;;) {
      context.progress(`waiting for a new login${address ? ` at ${address}` : ''}`, deadline)
      const seconds = Math.max(1, Math.min(SECONDS_A_TRY, (deadline - Date.now()) / 1000))
      const answer = await unlessAborted(context.signal, () => answerWithin(seconds, attempt))
      if (answer === true && address) client.moveTo(address)
      if (answer === true || Date.now() >= deadline) return answer
      await pause(0.5, context)
    }
  }
}

async function whereIs(connection: Connection): Promise<{ bootId: string; address: string }> {
  const { stdout } = await connection.exec(`cat ${BOOT_ID_PATH}; echo "$SSH_CONNECTION"`)
  const [bootId = '', , , address = ''] = stdout.trim().split(/\s+/)
  return { bootId, address }
}
