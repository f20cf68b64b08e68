import type { Change } from '../../../protocol/change.ts'
import { clusterKinds } from './cluster.ts'
import { fileKinds } from './files.ts'
import { http } from './http.ts'
import type { Kind, Kinds } from './kind.ts'
import { systemKinds } from './system.ts'

const KINDS: Kinds<Change['kind']> = { ...fileKinds, ...systemKinds, ...clusterKinds, http }

export function kindOf(change: Change): Kind {
  return KINDS[change.kind] as Kind
}
