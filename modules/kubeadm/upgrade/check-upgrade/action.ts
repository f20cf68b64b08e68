import type { Action } from '#controller/run/executor/action.ts'
import * as specs from './spec.ts'

export const checkUpgrade: Action<typeof specs.checkUpgrade> = async (args, context) => {
  const reply = await context.call(specs.checkUpgrade, { ...args, host: context.host })
  const { kept = [] } = reply.result
  return { ...reply, message: kept.length > 0 ? `The upgrade keeps ${kept.join('; ')}.` : undefined }
}
