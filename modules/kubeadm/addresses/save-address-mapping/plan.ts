import type { Planner } from '#agent/api/plan.ts'
import { hasReached, isUnderWay, type AddressMapping } from '../mapping.ts'
import { loadSavedMapping, writeSavedMapping } from '../saved-mapping.ts'
import type * as specs from './spec.ts'

export const saveAddressMapping: Planner<typeof specs.saveAddressMapping> = (args, host) => {
  if (!isUnderWay(args.mapping)) return { result: { mapping: args.mapping } }
  const stage = hasReached(args.mapping, args.stage) ? args.mapping.stage : args.stage
  const objectsAt = args.mapping.objectsAt ?? (stage === 'objects' ? new Date().toISOString() : undefined)
  const mapping: AddressMapping = { ...args.mapping, stage, objectsAt }
  return { changes: writeSavedMapping(host, { ...loadSavedMapping(host, mapping), mapping }), result: { mapping } }
}
