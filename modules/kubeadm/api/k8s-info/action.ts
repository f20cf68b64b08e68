import type { Action } from '#controller/run/executor/action.ts'
import { isDict } from '#lib/data.ts'
import { chooseCluster } from '../choose-cluster.ts'
import { previewedPaths } from '../previewed.ts'
import { rememberSecretValues } from '../secret-values.ts'
import * as specs from './spec.ts'

export const k8sInfo: Action<typeof specs.k8sInfo> = async (args, context) => {
  const { named, call } = await chooseCluster(args, context)
  const previewed = Object.keys(previewedPaths(context, named))
  const reply = await call(specs.k8sInfo, { ...args, previewed })
  for (const object of [reply.result.resources].flat()) if (isDict(object)) rememberSecretValues(object)
  return reply
}
