import type * as specs from '../../../../protocol/modules/cluster.ts'
import { refuseStrayManifests } from '../../../cluster/static-pods.ts'
import type { Module } from '../../module.ts'

export const checkManifests: Module<typeof specs.checkManifests> = (_args, host) => {
  refuseStrayManifests(host)
  return {}
}
