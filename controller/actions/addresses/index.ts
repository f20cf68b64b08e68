import type { Actions } from '../action.ts'
import { addressMapping } from './mapping.ts'
import { signingActions } from './signing.ts'
import { trustHostKey } from './trust-host-key.ts'

export const actions: Actions = { address_mapping: addressMapping, trust_host_key: trustHostKey, ...signingActions }
