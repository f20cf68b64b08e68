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
