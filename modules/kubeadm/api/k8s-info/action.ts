import type { Action } from '#controller/run/executor/action.ts'
import { isDict } from '#lib/data.ts'
import { chooseCluster } from '../choose-cluster.ts'
import { previewedPaths } from '../previewed.ts'
import { rememberSecretValues } from '../secret-values.ts'
import * as specs from './spec.ts'

export const k8sInfo: Action<typeof specs.k8sInfo> = async (args, context) => {
  const { named, options } = await chooseCluster(args, context)
  const previewed = Object.keys(previewedPaths(context, named))
  const reply = await context.call(specs.k8sInfo, { ...args, named, previewed }, options)
  for (const object of [reply.result.resources].flat()) if (isDict(object)) rememberSecretValues(object)
  return reply
}
