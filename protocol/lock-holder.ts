// How the cluster's lock is named, and how it names its holder.

/** Of its Lease in kube-system. */
export const LOCK_NAME = 'nodemend-disruption'

/** The run's id alone would let a resumed run share the lock with a twin that still runs. */
export function holderName(pid: number, machine: string, run: string): string {
  return `nodemend ${pid} on ${machine} for run ${run}`
}

export function runOfHolder(holder: string): string | undefined {
  return /^nodemend .* for run (\S+)$/.exec(holder)?.[1]
}

/** One process at a time works on a run, so an earlier one of the same machine has ended. */
export function isSameRunAndMachine(one: string, other: string): boolean {
  const withoutPid = (holder: string) => holder.replace(/^nodemend \d+ /, '')
  return withoutPid(one) === withoutPid(other)
}
