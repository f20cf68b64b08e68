import { defineSpec, integer, listOf, optional, required, signature, text } from '#protocol/spec.ts'
import type { AddressMove } from '../move.ts'

export const addressMove = defineSpec({
  name: 'address_move',
  about:
    'Works out how a host gets a new IPv4 address from its network manager, and fails if that cannot be done safely. ' +
    'It changes nothing.',
  args: {
    from: required(listOf(text), 'The address that the host is to give up, or one of each family.'),
    to: required(listOf(text), 'The address that it is to have, or one of each family.'),
    prefix: optional(integer, 'The length of the new prefix. By default it stays.'),
    gateway: optional(text, 'The new gateway. By default it stays.'),
  },
  returns: { move: 'What set_address takes. It is absent if the host has those addresses already.' },
  agent: signature<{}, { move?: AddressMove; about?: string }>(),
})
