import type { Action } from '#controller/run/executor/action.ts'
import { isDict } from '#lib/data.ts'
import { previewedPaths } from '../previewed.ts'
import { rememberSecretValues } from '../secret-values.ts'
import * as specs from './spec.ts'

export const k8sInfo: Action<typeof specs.k8sInfo> = async (args, context) => {
  const previewed = Object.keys(previewedPaths(context))
  const reply = await context.call(specs.k8sInfo, { ...args, previewed }, { cluster: true })
  for (const object of [reply.result.resources].flat()) if (isDict(object)) rememberSecretValues(object)
  return reply
}
