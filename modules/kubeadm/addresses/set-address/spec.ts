import { defaulted, defineSpec, defineStep, flag, number, oneOf, required } from '#protocol/spec.ts'
import { madeBy } from '../../arguments.ts'
import type { AddressMove } from '../move.ts'

export const setAddress = defineSpec({
  name: 'set_address',
  about:
    'Gives a host its new address, or takes the old one away. The host goes back by itself unless a new login ' +
    'confirms the change in time.',
  args: {
    move: required(madeBy<AddressMove>('address_move', 'interface'), 'The `move` from address_move.'),
    state: required(
      oneOf('added', 'moved'),
      "With `added` the host has both addresses. With `moved` it has only the new one, and so do its network manager's files.",
    ),
    confirm_timeout: defaulted(number, 120, 'Seconds until the host goes back.'),
    back: defaulted(flag, false, 'Undo that state, as a rollback does.'),
  },
  // The old address returns before the cluster is put back, and the new one goes when nothing uses it any more.
  guard: ({ state }) => ({ before: true, undoes: state === 'added' ? 'last' : 'in turn', args: { back: true } }),
})

interface Trying {
  move: AddressMove
  seconds: number
}

/** `endpoints` are the ways to the API that worked before the trial. */
export const tryNewAddress = defineStep<Trying, { onTrial?: boolean }>('try_new_address')
export const tryWithoutOldAddress = defineStep<
  Trying & { preview: boolean; back: boolean },
  { onTrial?: boolean; endpoints?: string[] }
>('try_without_old_address')
export const confirmTrial = defineStep<{ move: AddressMove; drops?: boolean; endpoints?: string[] }>('confirm_trial')
export const endTrial = defineStep<{}, { held: string[] }>('end_trial')
export const keepCloudInitOut = defineStep('keep_cloud_init_out')
export const reconnectKubelet = defineStep<{ move: AddressMove; preview: boolean }, { node?: string; since?: number }>(
  'reconnect_kubelet',
)
export const reconnectNetworkPods = defineStep<{ node: string; since: number }>('reconnect_network_pods')
