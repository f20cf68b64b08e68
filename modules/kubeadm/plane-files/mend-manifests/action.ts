import type { Action } from '#controller/run/executor/action.ts'
import { unique } from '#lib/data.ts'
import { failure } from '#lib/errors.ts'
import { inSteps } from '../../in-steps.ts'
import * as specs from './spec.ts'

const MOST_ROUNDS = 12

/** A component names one bad flag at each start, so this goes on until a round finds none. */
export const mendManifests: Action<typeof specs.mendManifests> = async (args, context) => {
  let earlier: string[] = []
  const reply = await inSteps(context, async ({ onHost }) => {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const { mended } = await onHost(specs.mendManifests, { ...args, earlier })
      if (mended.length === 0) return
      earlier = unique([...earlier, ...mended])
    }
    throw failure(`${earlier.join(', ')} still rejects flags after ${MOST_ROUNDS} starts`, 'Run this again to go on.')
  })
  return { ...reply, result: { ...reply.result, mended: earlier } }
}
