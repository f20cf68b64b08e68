// How many idle connections stay open, unless nodemend_max_connections says otherwise.
import { execFileSync } from 'node:child_process'
import { setFlagsFromString } from 'node:v8'
import { once } from '#lib/data.ts'

/** Each is a process here, or an open file of a bastion's sshd. */
const MOST_INDIRECT = 500
const MOST_DIRECT = 10_000

/** Half of the open files are left for all else. */
const mostDirect = once(() => {
  // V8 would let the heap grow to four times what they hold. It reads this number anew at each full collection.
  setFlagsFromString('--heap-growing-percent=50')
  const openFiles = Number(execFileSync('/bin/sh', ['-c', 'ulimit -n'], { encoding: 'utf8' })) || Infinity
  return Math.min(MOST_DIRECT, openFiles / 2)
})

export function areTooMany(open: number, isDirect: boolean): boolean {
  return open > MOST_INDIRECT && (!isDirect || open > mostDirect())
}
