import { serve } from '#agent/rpc/serve.ts'
import { NodemendError } from '#lib/errors.ts'
import { FIRST_REQUEST, readyMarker } from '#protocol/messages.ts'
import { findPlanner } from './planners.ts'

/** The controller pings far more often. Silence means a link that died without a word, and the lock must not stay. */
const SILENCE_LIMIT_MS = 90_000

const [nonce, stateDir, root] = process.argv.slice(2)
if (!nonce || !stateDir) {
  process.stderr.write('This is the agent of nodemend, which starts it when it is needed.\n')
  process.exit(2)
}

// Every task reads all of it, and a plain object is much faster to read.
const { [FIRST_REQUEST]: first, ...environment } = process.env
process.env = environment
if (first) process.stdin.unshift(Buffer.from(first, 'base64'))

const { controller, done } = serve(process.stdin, process.stdout, { stateDir, root }, findPlanner)
process.stdout.write(readyMarker(nonce))

/** For start-agent.ts, which loads the bundles. */
export async function fetchBundle(name: string): Promise<string> {
  const [packed, { gunzipSync }] = await Promise.all([controller.request('bundle', { name }), import('node:zlib')])
  return gunzipSync(Buffer.from(packed, 'base64')).toString()
}

const leave = () => controller.close(new NodemendError('unreachable', 'the controller is gone'))
process.on('SIGHUP', leave).on('SIGTERM', leave)
// With a local connection Ctrl-C reaches the agent too, and what follows from it is the controller's to decide.
process.on('SIGINT', () => {})
setInterval(() => Date.now() - controller.lastHeard > SILENCE_LIMIT_MS && leave(), 5000)
void done.then(() => process.exit(0))
