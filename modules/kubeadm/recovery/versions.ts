import { refuse } from '#lib/errors.ts'

/** The minor versions of etcd 3 whose files nodemend can write. */
const [OLDEST, NEWEST] = [4, 6]

/** `ofData` is the version of the cluster that the snapshot was taken of. */
export function requireVersion(ofProgram: string, ofData?: string): void {
  const minor = minorOf(ofProgram)
  if (!(minor >= OLDEST && minor <= NEWEST))
    refuse(
      `nodemend restores etcd 3.${OLDEST} to 3.${NEWEST}, and this is ${ofProgram}`,
      'Use `etcdutl snapshot restore`.',
    )
  if (ofData && !(minorOf(ofData) <= minor))
    refuse(
      `The backup is of etcd ${ofData}, which etcd ${ofProgram} cannot read`,
      'Upgrade etcd, or use an older backup.',
    )
}

function minorOf(version: string): number {
  return Number(/^3\.(\d+)/.exec(version)?.[1])
}
