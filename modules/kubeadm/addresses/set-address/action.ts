import { isIPv4 } from 'node:net'
import type { Action, ActionContext } from '#controller/run/executor/action.ts'
import { badArguments, failure, fromErrorData, NodemendError } from '#lib/errors.ts'
import { answerWithin, keepTrying } from '../../../builtin/keep-trying.ts'
import { inSteps } from '../../in-steps.ts'
import type { AddressMove } from '../move.ts'
import { prepareLogin } from './login.ts'
import * as specs from './spec.ts'

const LEAST_SECONDS = 10
const SECONDS_TO_RETURN = 180
const MOST_TRIES = 3
/** The host may have gone back since an earlier attempt. */
const AS_IT_IS_NOW = { afresh: true }
/** A trial that has cut the connection must not simply be sent again. */
const ONCE = { reconnect: false }

type Trial = { onTrial?: boolean; endpoints?: string[] }

export const setAddress: Action<typeof specs.setAddress> = (args, context) => {
  const { back, confirm_timeout: seconds } = args
  if (seconds < LEAST_SECONDS)
    throw badArguments(`confirm_timeout is ${seconds}`, `Allow at least ${LEAST_SECONDS} seconds.`)
  // They come from the host, and end up in ssh's arguments.
  if (![args.move.from?.address, args.move.to?.address].every((address) => isIPv4(String(address))))
    throw badArguments('`move` does not hold two IPv4 addresses', 'Give the result of address_move.')
  // Taking back the second half of a move is the first half of the move the other way.
  const state = (args.state === 'added') === back ? 'moved' : 'added'
  const move = back ? { ...args.move, from: args.move.to, to: args.move.from } : args.move
  const [preview, held] = [context.check, `address of ${context.host}`]
  return inSteps(
    context,
    async ({ onHost, onCluster }) => {
      await onHost(specs.endTrial, {})
      // This also takes the connection to the address that stays. A preview has shown it already.
      if (state === 'added' || !preview)
        await confirmed(() => onHost(specs.tryNewAddress, { move, seconds }, ONCE), { move, seconds }, context)
      if (state === 'added') {
        if (!preview) context.leaveBehind(held, `the address ${move.to.address}, beside ${move.from.address}`)
        return back || onHost(specs.keepCloudInitOut, {})
      }
      const drop = () => onHost(specs.tryWithoutOldAddress, { move, seconds, preview, back }, ONCE)
      await confirmed(drop, { move, seconds, drops: true }, context)
      context.leaveBehind(held)
      const { node, since } = await onHost(specs.reconnectKubelet, { move, preview })
      return node && since && onCluster(specs.reconnectNetworkPods, { node, since })
    },
    AS_IT_IS_NOW,
  )
}

/** Makes a trial, and confirms it over a new login. If it throws after the trial has begun, the host has gone back. */
async function confirmed(
  start: () => Promise<Trial>,
  { move, seconds, drops }: { move: AddressMove; seconds: number; drops?: boolean },
  context: ActionContext,
  tries = 1,
): Promise<void> {
  if (context.check) return void (await start())
  const logIn = await prepareLogin(move, context)
  const deadline = Date.now() + seconds * 1000
  const isBack = `The host has gone back to ${move.from.address}${drops ? `, and keeps ${move.to.address} beside it` : ''}.`
  const trial = await answerWithin(seconds + 30, start)
  if (typeof trial !== 'string' && !trial.onTrial && drops) return
  const answer = typeof trial === 'string' ? trial : await logIn(deadline)
  if (typeof trial === 'string' || answer !== true) {
    const fault =
      typeof trial === 'string'
        ? 'The change cut the connection'
        : `No new login at ${move.to.address} came within ${seconds} s`
    await awaitReturn(move, fault, context)
    // A host that answers before its timer has run out was not cut off by the change.
    if (Date.now() < deadline && tries < MOST_TRIES)
      return confirmed(start, { move, seconds, drops }, context, tries + 1)
    throw new NodemendError('timeout', `${fault}: ${answer}`, {
      hint: `${isBack} Check node_prefix and node_gateway, and the firewalls on the way.`,
    })
  }
  if (!trial.onTrial) return
  const args = { move, drops, endpoints: trial.endpoints }
  const { error } = await context.call(specs.confirmTrial, args, AS_IT_IS_NOW)
  if (!error) return
  await awaitReturn(move, error.message, context)
  throw fromErrorData({ ...error, hint: `${isBack} ${error.hint ?? ''}` })
}

async function awaitReturn({ from }: AddressMove, fault: string, context: ActionContext): Promise<void> {
  const limits = { what: `the host to go back to ${from.address}`, timeout: SECONDS_TO_RETURN, each: 90, pause: 0.5 }
  context.disconnect()
  await keepTrying(context, limits, async () => {
    const { error, result } = await context.call(specs.endTrial, {}, AS_IT_IS_NOW)
    if (!error && result.held!.includes(from.address)) return true
    throw failure(
      `${fault}, and the host could not go back to ${from.address}`,
      error?.message ?? 'See `journalctl -u nodemend-address-back` there.',
    )
  })
}
