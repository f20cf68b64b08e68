import { once } from 'node:events'
import { startNodemend } from './cli.ts'

/** `nodemend serve` on a free port, for the state folder of this process. */
export async function startServing(...flags: string[]) {
  const { child, output, ended } = startNodemend(['serve', '--port=0', ...flags], {
    env: { XDG_STATE_HOME: process.env.XDG_STATE_HOME },
  })
  await Promise.race([once(child.stdout, 'data'), ended])
  const url = /http:\S+/.exec(output.stdout)?.[0]
  if (!url) throw new Error(`nodemend serve did not start: ${output.stderr}`)
  return { url, stop: () => (child.kill(), ended) }
}
