import { listOf, required } from '#protocol/spec.ts'
import { madeBy } from '../arguments.ts'
import type { AddressMapping, NodeAddresses } from './mapping.ts'

export const mapping = required(madeBy<AddressMapping>('address_mapping', 'pairs'), 'The mapping from address_mapping.')
export const nodeAddressesResult = madeBy<NodeAddresses>('node_addresses', 'wanted')
export const nodes = required(listOf(nodeAddressesResult), "Every host's result of node_addresses.")
