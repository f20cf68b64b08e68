// The parts of the agent that a host asks for when a task first needs them.
import { readdirSync, readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { oncePerKey } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { packagePath } from '../model/paths.ts'

export const packedBundle = oncePerKey((name) => {
  // The name is a host's word, so it is looked up and never made into a path.
  const file = readdirSync(packagePath('dist')).find((each) => each === name && each.endsWith('.bundle'))
  if (!file) {
    throw new NodemendError('agent-start', 'The agent asked for a bundle that this nodemend does not have', {
      hint: 'If nodemend was upgraded during the run, resume the run.',
    })
  }
  return gzipSync(readFileSync(packagePath('dist', file))).toString('base64')
})
