// Runs before each file of `npm test`.
import { statfsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import processOnSpawn from 'process-on-spawn'

// tap puts its loader into every Node that a test starts, whatever environment the test gives it. The product must run as
// it does for users, and the loader would double the time of each command.
processOnSpawn.removeAllListeners()
delete process.env.NODE_OPTIONS
// Node parses that whole file at each start, and no test dials a server that it vouches for.
delete process.env.NODE_EXTRA_CA_CERTS

// The tests make, sync and delete tens of thousands of files. A container's /dev/shm is often small, or runs no programs.
const MEMORY = '/dev/shm'
const mounts = await readFile('/proc/mounts', 'utf8').catch(() => '')
const mount = mounts.split('\n').findLast((line) => line.includes(` ${MEMORY} `))
if (!process.env.TMPDIR && mount && !/noexec| ro\b/.test(mount)) {
  const { bavail, bsize } = statfsSync(MEMORY)
  if (bavail * bsize > 2 ** 31) process.env.TMPDIR = MEMORY
}
