import { hasReached, isUnderWay, type AddressMapping } from '../../../../protocol/address-mapping.ts'
import type { saveAddressMapping as spec } from '../../../../protocol/modules/addresses.ts'
import type { Module } from '../../module.ts'
import { ledgerFor, writeLedger } from './ledger.ts'

export const saveAddressMapping: Module<typeof spec> = (args, host) => {
  if (!isUnderWay(args.mapping)) return { result: { mapping: args.mapping } }
  const stage = hasReached(args.mapping, args.stage) ? args.mapping.stage : args.stage
  const objectsAt = args.mapping.objectsAt ?? (stage === 'objects' ? new Date().toISOString() : undefined)
  const mapping: AddressMapping = { ...args.mapping, stage, objectsAt }
  return { changes: writeLedger(host, { ...ledgerFor(host, mapping), mapping }), result: { mapping } }
}
